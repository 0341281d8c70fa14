import { GiB, MiB } from '@tare/schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findLargest } from './largest.ts';
import { limitsOf } from './limits.ts';
import { sumOf } from './memory.ts';
import { segmentsOf, slowBytesOf } from './speed-map.ts';
import { summarizeTimes } from './timing.ts';

const bytes = fc.integer({ min: 0, max: 200_000 }).map((count) => count * MiB);

test('the search finds the largest size that works, in few tries', async () => {
  await fc.assert(
    fc.asyncProperty(bytes, bytes, async (mostBytes, limitBytes) => {
      let tries = 0;
      const found = await findLargest(mostBytes + 5, MiB, async (tried) => ++tries > 0 && tried <= limitBytes + 5);
      expect(found).toBe(Math.min(mostBytes, limitBytes));
      expect(tries).toBeLessThanOrEqual(2 * Math.log2(2 + Math.max(0, mostBytes - limitBytes) / MiB) + 2);
    }),
  );
});

test('no limit lets a probe pass its budget, eat the margin of a display, or take most of the host', () => {
  const circumstances = fc.record({
    kind: fc.constantFrom('discrete', 'integrated', 'software', null),
    roomBytes: fc.option(bytes),
    mayDriveDisplay: fc.boolean(),
    budgetBytes: fc.option(bytes, { nil: undefined }),
    hostAvailableBytes: bytes,
  });
  fc.assert(
    fc.property(circumstances, (given) => {
      const { holdBytes, ceilingBytes } = limitsOf(given);
      const ownBytes = given.kind === 'discrete' ? (given.roomBytes ?? 0) : 0;
      expect(holdBytes).toBeLessThanOrEqual(ceilingBytes);
      expect(ceilingBytes).toBeLessThanOrEqual(given.budgetBytes ?? (given.kind === 'software' ? 256 * MiB : Infinity));
      expect(ceilingBytes - ownBytes).toBeLessThanOrEqual(given.hostAvailableBytes / 2);
      if (given.mayDriveDisplay && given.roomBytes > 64 * MiB)
        expect(ceilingBytes).toBeLessThanOrEqual(given.roomBytes - 64 * MiB);
    }),
    { numRuns: 500 },
  );
});

test('chunks within a factor of two of each other are never slow, and the curve covers all of them', () => {
  const paces = fc.array(fc.double({ min: 1, max: 2, noNaN: true }), { minLength: 1, maxLength: 300 });
  fc.assert(
    fc.property(paces, (factors) => {
      const chunks = [
        ...factors.map((factor) => ({ bytes: GiB, seconds: factor * 3e-4 })),
        { bytes: MiB, seconds: 9e-6 },
      ];
      const segments = segmentsOf(chunks);
      expect(slowBytesOf(chunks)).toBe(0);
      expect(segments.length).toBeLessThanOrEqual(33);
      expect(sumOf(segments.map(({ sizeBytes }) => sizeBytes))).toBe(factors.length * GiB + MiB);
    }),
  );
});

test.each([32, 80, 316, 557, 1200])('a card of %i chunks has a curve of 16 to 32 segments', (count) => {
  const { length } = segmentsOf(Array(count).fill({ bytes: 256 * MiB, seconds: 1e-4 }));
  expect(length).toBeGreaterThanOrEqual(16);
  expect(length).toBeLessThanOrEqual(32);
});

test('a timing holds the median, best, mean and spread of its samples', () => {
  expect(summarizeTimes([1, 2, 4, 5, 10], 20)).toMatchObject({
    median: 5,
    best: 20,
    mean: 4.5455,
    spread: 1.2,
    samples: 5,
  });
  expect(summarizeTimes([3, 1, 2])).toMatchObject({ median: 2, best: 1, mean: 2 });
  expect(() => summarizeTimes([1, 0], 20)).toThrow('timer');
});
