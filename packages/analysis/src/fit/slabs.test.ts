import { GiB, MiB, parseWorkload } from '@tare/schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyWorkload, cardReport } from '../../../../test/support/workloads.ts';
import { allocationsOf, cardMemoryFromReport, fewestCards, fitCard, holds, judge } from './mod.ts';

const cardMemory = cardMemoryFromReport(cardReport(8 * GiB));
const termsOf = (yaml) =>
  Object.fromEntries(
    fitCard(parseWorkload(yaml), cardMemory).terms.map(({ name, lowBytes, highBytes }) => [
      name,
      [lowBytes / MiB, highBytes / MiB],
    ]),
  );

test('a slab is the thickest share of the longest side, with a halo on each face', () => {
  const terms = termsOf(
    'grid: [512, 1024, 512]\narrays: [float64, { size: 100MiB, repeated: true }, 30MiB]\nhalo: 2\ncards: 3',
  );
  expect([terms.arrays, terms.halos]).toEqual([
    [342 * 2 + 110, 342 * 2 + 110],
    [8, 8],
  ]);
});

test('an FFT over slabs transposes, and needs a plane for each card on both sides of that', () => {
  expect(termsOf('grid: 512^3\narrays: [complex128]\nfft: complex128\ncards: 4')['fft-transpose']).toEqual([512, 1024]);
  expect(() => parseWorkload('grid: [4096, 4]\narrays: [complex64]\nfft: complex64\ncards: 8')).toThrow('4 at most');
});

// cuFFT 12's work areas for D2Z on an H100.
test.each([
  ['600x600x600', 1_733_760_000],
  ['509x509x509', 4_219_911_760],
  ['500x500x375', 3_000_000_256],
  ['8192x8192', 537_001_984],
  ['7001x7001', 4_010_510_096],
  ['134217728', 1_073_741_840],
  ['43046721', 1_377_496_080],
  ['134217757', 10_747_120_080],
])('the bound of a real transform of %s holds its work area', (grid, workAreaBytes) => {
  const [, highMiB] = termsOf(`grid: ${grid}\narrays: [float64]\nfft: float64`)['fft-workspace'];
  expect(highMiB * MiB).toBeGreaterThanOrEqual(workAreaBytes);
});

test('a real transform of an even, smooth size is bounded by half the complex one, and is rehearsed at that', () => {
  expect(allocationsOf(parseWorkload('grid: 512^3\narrays: [float64]\nfft: float64'), null)).toEqual([
    GiB,
    512 * 512 * 257 * 16,
  ]);
});

test('the fewest cards hold a job, and one card does not where they are more', () => {
  fc.assert(
    fc.property(anyWorkload, (job) => {
      const cards = fewestCards(job, cardMemory);
      expect(holds(judge(job, cardMemory).verdict)).toBe(cards === 1);
      if (cards !== null) expect(holds(judge({ ...job, cards }, cardMemory).verdict)).toBe(true);
    }),
    { numRuns: 300 },
  );
});
