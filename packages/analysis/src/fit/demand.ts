import { type FftType, formatNumber, GiB, InputError, MiB, roundDown, type Workload } from '@tare/schema';
import { unmeasuredWorkAreaBytes } from './fft.ts';
import { modelNeed } from './model/need.ts';
import { fftOf } from './need.ts';
import { sum, totalOf } from './range.ts';
import { sizedArrays } from './slabs.ts';

const MAX_ALLOCATIONS = 100_000;
/** Each is a process on the host as well. */
const MAX_PROCESSES = 32;
const USUAL_PIECE_BYTES = GiB;

function refusePast(count: number, limit: number, what: string): void {
  if (count <= limit) return;
  throw new InputError(
    `a job can be verified with up to ${formatNumber(limit)} ${what}, and this has ${formatNumber(count)}.`,
  );
}

/** The transform to plan for real. Tare plans only complex ones. */
export function plannedFftOf(workload: Workload): { shape: number[]; type: FftType } | null {
  const fft = fftOf(workload);
  return fft?.type === 'complex64' || fft?.type === 'complex128' ? { shape: fft.shape, type: fft.type } : null;
}

/** One process's allocations, for making them for real. A model and a real FFT are taken at the top of their ranges. */
export function allocationsOf(workload: Workload, largestAllocationBytes: number | null): number[] {
  // Whole steps, so that the pieces of a total round up by no more than the total would.
  const pieceBytes = roundDown(Math.min(USUAL_PIECE_BYTES, largestAllocationBytes ?? Infinity), 2 * MiB) || MiB;
  const modelBytes = workload.model ? totalOf(Object.values(modelNeed(workload.model))).highBytes : 0;
  const fft = plannedFftOf(workload) ? null : fftOf(workload);
  const workArea = { bytes: fft ? unmeasuredWorkAreaBytes(fft) : 0, count: 1, split: false };
  const buffers = [...sizedArrays(workload), workArea, { bytes: modelBytes, count: 1, split: true }]
    .flatMap(({ bytes, count, split }) =>
      split
        ? [
            { bytes: pieceBytes, count: count * Math.floor(bytes / pieceBytes) },
            { bytes: bytes % pieceBytes, count },
          ]
        : [{ bytes: Math.min(bytes, Number.MAX_SAFE_INTEGER), count }],
    )
    .filter(({ bytes }) => bytes > 0);
  refusePast(workload.processes, MAX_PROCESSES, 'processes');
  refusePast(sum(buffers.map(({ count }) => count)), MAX_ALLOCATIONS, 'allocations a process');
  return buffers.flatMap(({ bytes, count }) => Array<number>(count).fill(bytes));
}

/** The probes whose figures a verdict on this job rests on. */
export function probesNeededBy({ localBytesPerThread, processes, fft }: Workload): string[] {
  const probes = ['context', 'capacity', 'largest-allocation', 'granularity'];
  if (localBytesPerThread > 0) probes.push('local-memory');
  if (processes > 1) probes.push('extra-contexts');
  if (fft) probes.push('fft');
  return probes;
}
