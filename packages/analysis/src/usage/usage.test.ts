import { GiB, MiB } from '@tare/schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { usageSpan } from '../../../../test/support/usage-records.ts';
import { allTakenRanges, histogramOf, peakQuantileBytes, samplesOfSpan, TIER_MS, takesFixedShare } from './mod.ts';

test('a span keeps its time and its peak wherever the samples cut it, and no part exceeds its whole', () => {
  fc.assert(
    fc.property(fc.nat(1e9), fc.integer({ min: 1, max: 3_600_000 }), fc.nat(100), (startMs, toMs, busyPercent) => {
      const busyMs = Math.floor((toMs * busyPercent) / 100);
      const samples = samplesOfSpan(usageSpan({ toMs, busyMs, heldIdleMs: toMs - busyMs }), startMs);
      expect(samples.reduce((sum, { watchedMs }) => sum + watchedMs, 0)).toBe(toMs);
      expect(Math.abs(samples.reduce((sum, one) => sum + one.busyMs, 0) - busyMs)).toBeLessThanOrEqual(samples.length);
      for (const one of samples) {
        expect(one).toMatchObject({ peakBytes: 40 * GiB, watchedMs: one.busyMs + one.heldIdleMs });
        expect(one.lastMs - one.firstMs).toBe(one.watchedMs);
      }
    }),
  );
});

test('all cards are taken where each one in service has its bit', () => {
  const slots = 40;
  const card = fc.record({
    from: fc.nat(slots + 5),
    taken: fc.array(fc.boolean(), { minLength: slots, maxLength: slots }),
  });
  fc.assert(
    fc.property(fc.array(card, { maxLength: 3 }), (cards) => {
      const pool = cards.map(({ from, taken }) => ({
        watched: { fromMs: from * TIER_MS.sample, toMs: Infinity },
        readTakenBits: () => BigInt(`0b1${taken.map(Number).reverse().join('')}`),
      }));
      const ranges = allTakenRanges(pool, { fromMs: 0, toMs: slots * TIER_MS.sample });
      for (let slot = 0; slot <= slots; slot++) {
        const inService = cards.filter(({ from }) => from <= slot);
        const isListed = ranges.some(
          ({ fromMs, toMs }) => fromMs <= slot * TIER_MS.sample && slot * TIER_MS.sample < toMs,
        );
        expect(isListed).toBe(inService.length > 0 && inService.every(({ taken }) => taken[slot]));
      }
    }),
  );
});

test('a quantile is the size that so many hours stayed within', () => {
  const counts = histogramOf(
    [
      [16, 90, 640, 5],
      [16, 5],
    ],
    40 * GiB,
  );
  expect([0.95, 0.96].map((share) => peakQuantileBytes(counts, share))).toEqual([GiB, 40 * GiB]);
  expect(peakQuantileBytes(histogramOf([], null), 0.5)).toBeNull();
});

test.each([
  ['JAX as it comes', { framework: 'jax' }, 61_400, null, true],
  ['JAX without preallocation', { framework: 'jax' }, 20_000, 8000, false],
  ['JAX that says it grows', { framework: 'jax', fixedShare: false }, 70_000, 8000, false],
  ['TensorFlow as it comes', { framework: 'tensorflow' }, 79_000, null, true],
  ["vLLM by its process's name", { process: 'VLLM::EngineCore' }, 73_000, 50_000, true],
  ['three quarters at once', {}, 61_400, 60_809, true],
  ['nearly all at once', {}, 79_500, 78_900, true],
  ['three quarters, step by step', {}, 61_400, 30_000, false],
  ['five sixths at once', {}, 68_000, 67_500, false],
  ['PyTorch that fills the card at once', { framework: 'pytorch' }, 79_500, 78_900, false],
])('a fixed share: %s', (_, job, peakMiB, riseMiB, expected) => {
  const memory = { peakBytes: peakMiB * MiB, largestRiseBytes: riseMiB && riseMiB * MiB, cardBytes: 81_079 * MiB };
  expect(takesFixedShare({ fixedShare: null, framework: null, process: 'python', ...job }, [memory])).toBe(expected);
});
