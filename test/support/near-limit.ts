import { cardMemoryFromReport, judge } from '@tare/analysis';
import { KiB, MiB, type Report, roundDown, type Workload } from '@tare/schema';
import fc from 'fast-check';

/** Shapes that no probe measures, whose work area is a bound. */
const UNMEASURED_SHAPES = [
  [6000, 6000],
  [4099, 4099],
];

/**
 * Seeded jobs of grid arrays, small buffers, stacks, processes and FFTs, each filled up to within 2% of the card's
 * limit. They fall on alternate sides, and half of them lie within 64 MiB of it.
 */
export function workloadsNearLimit(report: Report, count: number, seed: number): Workload[] {
  const room = cardMemoryFromReport(report);
  const usableBytes = room.usable.lowBytes;
  const draws = fc.sample(fc.noBias(fc.integer({ min: 0, max: 2 ** 30 - 1 })), { seed, numRuns: count * 20 });
  const between = (min, max) => min + Math.floor((draws.pop() / 2 ** 30) * (max - min + 1));
  const pick = (choices) => choices[between(0, choices.length - 1)];
  const plans = (report.costs.fft?.plans ?? []).filter(
    ({ workAreaBytes, planBytes }) => workAreaBytes + planBytes < usableBytes / 3,
  );

  // A first plan takes seconds to make, so only some of the jobs have one.
  const fftOf = (index) => {
    if (plans.length === 0) return undefined;
    if (index % 20 === 16) return { type: 'complex128', shape: UNMEASURED_SHAPES[Math.floor(index / 20) % 2] };
    if (index % 7 !== 0) return undefined;
    const { type, shape } = pick(plans);
    return { type, shape };
  };

  return Array.from({ length: count }, (_, index) => {
    const processes = index % 13 === 12 ? 3 : index % 5 === 4 ? 2 : 1;
    const side = Math.floor(Math.cbrt(usableBytes / 800));
    const job = {
      grid: [0, 1, 2].map(() => between(side >> 1, side)),
      arrays: [
        { type: pick(['float32', 'float64', 'complex128']), count: between(1, 5) },
        { size: between(1, 1024 * KiB), count: between(1, 60) },
        { size: between(MiB, 9 * MiB), count: between(1, 20) },
      ],
      fft: fftOf(index),
      localBytesPerThread: index % 3 === 0 ? 0 : between(1, 24 * KiB),
      processes,
    };
    const isShort = index % 2 === 1;
    const reachBytes = index % 4 < 2 ? 64 * MiB : 0.019 * usableBytes;
    const headroomBytes = index < 4 && !isShort ? 0 : between(isShort ? 23 * MiB : 0, reachBytes) * (isShort ? -1 : 1);
    const leftBytes = usableBytes - judge(job, room).total[isShort ? 'lowBytes' : 'highBytes'] - headroomBytes;
    const size = roundDown(leftBytes / processes, 2 * MiB) - between(0, 2 * MiB - 1);
    return { ...job, arrays: [...job.arrays, { size, count: 1 }] };
  });
}
