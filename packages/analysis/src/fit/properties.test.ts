import { GiB, MiB } from '@tare/schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyWorkload, cardReport } from '../../../../test/support/workloads.ts';
import { largestPassing } from './bisect.ts';
import { isSmooth, smoothAtMost } from './fft.ts';
import { cardMemoryFromEstimate, cardMemoryFromReport, fitCard, holds, judge, TERM_NAMES, VERDICTS } from './mod.ts';

const RUNS = { numRuns: 1000 };
const NO_COSTS = { localMemory: null, granularity: null, extraContextBytes: null, fft: null };
const anySize = fc.integer({ min: 256, max: 48 * 1024 }).map((size) => size * MiB);

const measuredRoom = fc
  .tuple(anySize, fc.constantFrom(1, 0.25), fc.constantFrom({}, NO_COSTS))
  .map(([usableBytes, share, costs]) =>
    cardMemoryFromReport(cardReport(usableBytes, { memory: { largestAllocationBytes: usableBytes * share }, costs })),
  );
const estimatedCardMemory = fc.tuple(anySize, fc.constantFrom('cuda', 'opencl', 'webgpu')).map(([lowBytes, api]) => {
  const contextBytes = { low: 100 * MiB, high: 600 * MiB };
  return cardMemoryFromEstimate({ basis: 'estimated', api, lowBytes, highBytes: lowBytes * 1.5, contextBytes });
});
const anyCardMemory = fc.oneof(measuredRoom, estimatedCardMemory);

const GROWTHS = [
  (job, by) => ({ ...job, processes: job.processes + (by % 4) }),
  (job, by) => ({ ...job, localBytesPerThread: job.localBytesPerThread + by * 64 }),
  (job, by) => ({ ...job, arrays: [...job.arrays, { size: by * by * 4096, count: 1 }] }),
  (job, by) => ({ ...job, arrays: job.arrays.map((array) => ({ ...array, count: array.count + (by % 3) })) }),
  (job, by) => ({
    ...job,
    arrays: job.arrays.map((array) => (array.size ? { ...array, size: array.size + by * by } : array)),
  }),
  (job) => ({ ...job, fft: job.fft ?? { type: 'complex128' } }),
  (job, by) => (job.model ? { ...job, model: { ...job.model, contextLength: job.model.contextLength + by } } : job),
  // The FFT keeps its shape, since a larger transform can truly need less: 7168 points a side against 7001.
  (job, by) => ({ ...job, grid: job.grid.map((side) => side + by), fft: job.fft && { ...job.fft, shape: job.grid } }),
];

test('more need never improves a verdict or the headroom', () => {
  const seen = new Set();
  fc.assert(
    fc.property(
      anyWorkload,
      anyCardMemory,
      fc.constantFrom(...GROWTHS),
      fc.integer({ min: 1, max: 1000 }),
      (job, cardMemory, grow, by) => {
        const [before, after] = [judge(job, cardMemory), judge(grow(job, by), cardMemory)];
        seen.add(before.verdict);
        expect(VERDICTS.indexOf(after.verdict)).toBeGreaterThanOrEqual(VERDICTS.indexOf(before.verdict));
        expect(after.total.highBytes).toBeGreaterThanOrEqual(before.total.highBytes);
      },
    ),
    { numRuns: 3000 },
  );
  expect(seen).toEqual(new Set(VERDICTS));
});

test('the terms come in their order and add up to the need, and need and headroom to the usable memory', () => {
  fc.assert(
    fc.property(anyWorkload, anyCardMemory, (job, cardMemory) => {
      const { terms, needBytes, needLowBytes, headroomBytes, usableBytes } = fitCard(job, cardMemory);
      expect(terms.reduce((total, term) => total + term.highBytes, 0)).toBe(needBytes);
      expect(terms.reduce((total, term) => total + term.lowBytes, 0)).toBe(needLowBytes);
      expect(terms.every(({ lowBytes, highBytes }) => Number.isInteger(lowBytes) && lowBytes <= highBytes)).toBe(true);
      expect(needBytes + headroomBytes).toBe(usableBytes);
      const names = terms.map(({ name }) => name);
      expect(names).toEqual(TERM_NAMES.filter((name) => names.includes(name)));
    }),
    RUNS,
  );
});

test('an estimate gives no confident verdict inside its own range', () => {
  fc.assert(
    fc.property(estimatedCardMemory, fc.double({ min: 0.01, max: 0.99, noNaN: true }), (cardMemory, share) => {
      const { lowBytes, highBytes } = cardMemory.usable;
      const size = Math.round(lowBytes + share * (highBytes - lowBytes));
      const job = { arrays: [{ size, count: 1, split: true }], localBytesPerThread: 0, processes: 1 };
      expect(judge(job, cardMemory).verdict).toBe('unknown');
    }),
  );
});

test('the largest grid holds and, without an FFT, the next larger cube does not', () => {
  const cardMemory = cardMemoryFromReport(cardReport(40 * GiB));
  fc.assert(
    fc.property(anyWorkload, (drawn) => {
      const job = { ...drawn, grid: drawn.grid.map(() => 64) };
      const { largestGrid } = fitCard(job, cardMemory);
      fc.pre(largestGrid !== null);
      expect(holds(judge({ ...job, grid: largestGrid }, cardMemory).verdict)).toBe(true);
      const next = { ...job, grid: largestGrid.map((side) => side + 1) };
      if (!job.fft) expect(holds(judge(next, cardMemory).verdict)).toBe(false);
    }),
  );
});

test('the smooth side at or below a length is the one that counting down finds', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 1e6 }), (limit) => {
      let side = limit;
      while (!isSmooth(side)) side -= 1;
      expect(smoothAtMost(limit)).toBe(side);
    }),
  );
});

test('the search ends on the last whole number that passes, whatever its limit', () => {
  fc.assert(
    fc.property(fc.nat(200), fc.nat(2000), (last, tenths) => {
      let calls = 0;
      const passes = (value) => {
        expect(++calls).toBeLessThan(30);
        return value <= last;
      };
      expect(largestPassing(passes, tenths / 10)).toBe(Math.min(last, Math.floor(tenths / 10)));
    }),
  );
});
