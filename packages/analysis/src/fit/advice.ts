import { formatBytes, formatNumber, KiB, splitOf, type Workload } from '@tare/schema';
import { largestPassing } from './bisect.ts';
import type { CardMemory } from './card-memory.ts';
import { formatGrid } from './describe.ts';
import { isSmooth, smoothAtMost } from './fft.ts';
import { holdsOn } from './largest.ts';
import { lighterModelAdvice } from './model/advice.ts';
import { ALLOCATOR_SETTING } from './model/allocator.ts';
import { fftOf } from './need.ts';
import { CUDA_MAX_LOCAL_BYTES } from './overheads.ts';
import { type ByteRange, between } from './range.ts';
import { fewestCards, holds, type Judgement, judge } from './verdict.ts';

/** Each remedy is offered only if the changed job is then sure to hold on this card. */
type Remedy = (workload: Workload, cardMemory: CardMemory) => string | null;

const smootherFft: Remedy = (workload, cardMemory) => {
  const fft = fftOf(workload);
  if (!fft || fft.shape.every(isSmooth)) return null;
  const shape = fft.shape.map(smoothAtMost);
  const changed = workload.fft?.shape ? { ...workload, fft: { ...fft, shape } } : { ...workload, grid: shape };
  if (!holdsOn(changed, cardMemory)) return null;
  return `Use a smoother FFT size: ${formatGrid(shape)} has no prime factor above 7, needs a smaller work area, and fits.`;
};

const smallerStack: Remedy = (workload, cardMemory) => {
  const withStack = (localBytesPerThread: number): boolean => holdsOn({ ...workload, localBytesPerThread }, cardMemory);
  if (workload.localBytesPerThread === 0 || !withStack(0)) return null;
  const stackKiB = largestPassing((size) => withStack(size * KiB), workload.localBytesPerThread / KiB);
  const size = stackKiB > 0 ? `${formatNumber(stackKiB)} KiB a thread fits` : 'it fits without local arrays';
  return `Use a smaller stack: ${size}. Local memory is reserved for every thread that the card can hold, however few you launch.`;
};

const splitBuffers: Remedy = (workload, cardMemory) => {
  if (!holdsOn({ ...workload, arrays: workload.arrays.map((array) => ({ ...array, split: true })) }, cardMemory))
    return null;
  return `Split the buffers: there is room, but keep each allocation within ${formatBytes(cardMemory.largestAllocation.lowBytes)}.`;
};

const fewerProcesses: Remedy = (workload, cardMemory) => {
  const most = largestPassing((processes) => holdsOn({ ...workload, processes }, cardMemory), workload.processes - 1);
  if (most === 0) return null;
  return `Run at most ${formatNumber(most)} on a card, or use threads: every process pays for a context of its own.`;
};

const mergeBuffers: Remedy = (workload, cardMemory) => {
  const granularity = { stepBytes: 1, sharedUpToBytes: null, sharedBlockBytes: null };
  const hasMany = workload.arrays.length > 1 || workload.arrays.some(({ count }) => count > 1);
  if (!hasMany || !holdsOn(workload, { ...cardMemory, costs: { ...cardMemory.costs, granularity } })) return null;
  return 'Carve the arrays out of fewer allocations: each one is rounded up, and the rounding is what is short.';
};

const lighterModel: Remedy = (workload, cardMemory) => {
  const { model } = workload;
  if (!model) return null;
  return lighterModelAdvice(model, (change) => holdsOn({ ...workload, model: { ...model, ...change } }, cardMemory));
};

/** Where the live peak fits and only the allocator's cache may not. */
function allocatorAdvice({ vendor }: CardMemory, { terms, verdict }: Judgement): string[] {
  if (vendor === 'apple' || vendor === 'intel') return [];
  if (verdict !== 'unknown' || !terms.some(({ name }) => name === 'model-allocator')) return [];
  return [`${ALLOCATOR_SETTING} cuts the allocator's share.`];
}

/** A task's usual split can repeat so much on each card that one by layers takes fewer. */
const splitByLayers: Remedy = (workload, cardMemory) => {
  const { model } = workload;
  if (!model || splitOf(model) === 'layers') return null;
  const cards = fewestCards({ ...workload, model: { ...model, split: 'layers' } }, cardMemory);
  if (cards === null || cards === 1 || cards >= (fewestCards(workload, cardMemory) ?? Infinity)) return null;
  return `Split by layers, it takes ${formatNumber(cards)} such cards.`;
};

const REMEDIES = [splitBuffers, smootherFft, smallerStack, fewerProcesses, mergeBuffers, lighterModel, splitByLayers];

/** Whether the job would get another verdict with ECC switched, which is worth knowing either way. */
function eccAdvice(workload: Workload, cardMemory: CardMemory, { verdict }: Judgement): string[] {
  if (!cardMemory.eccSwitch) return [];
  const { to, bytes } = cardMemory.eccSwitch;
  const shifted = ({ lowBytes, highBytes }: ByteRange): ByteRange => between(lowBytes + bytes, highBytes + bytes);
  const other = judge(workload, {
    ...cardMemory,
    usable: shifted(cardMemory.usable),
    largestAllocation: shifted(cardMemory.largestAllocation),
  }).verdict;
  if (other === verdict || (holds(other) && holds(verdict))) return [];
  const change = `${formatBytes(Math.abs(bytes))} ${bytes > 0 ? 'more' : 'less'}`;
  return [`ECC decides this: with ECC ${to}, the card gives ${change}, and the verdict is \`${other}\`.`];
}

function hostShareAdvice({ hostShare }: CardMemory, { total }: Judgement): string[] {
  return hostShare && total.lowBytes < (hostShare.ramBytes ?? Infinity) ? [hostShare.advice] : [];
}

/** What would help, in plain words. */
export function adviceOnFit(
  workload: Workload,
  cardMemory: CardMemory,
  judgement: Judgement,
  largestGrid: number[] | null,
): string[] {
  if (cardMemory.isSliced) return ['Import `nvidia-smi -q -x`, or run `tare probe`, to have its MIG slices judged.'];
  const ecc = eccAdvice(workload, cardMemory, judgement);
  if (holds(judgement.verdict)) return ecc;
  const advice = [
    ...ecc,
    ...hostShareAdvice(cardMemory, judgement),
    ...REMEDIES.flatMap((remedy) => remedy(workload, cardMemory) ?? []),
  ];
  if (cardMemory.api === 'cuda' && workload.localBytesPerThread > CUDA_MAX_LOCAL_BYTES) {
    advice.unshift(
      `CUDA launches no kernel with more than ${formatBytes(CUDA_MAX_LOCAL_BYTES)} of local memory a thread.`,
    );
  }
  if (largestGrid) advice.push(`A grid of ${formatGrid(largestGrid)} fits.`);
  advice.push(...allocatorAdvice(cardMemory, judgement));
  if (judgement.verdict === 'unknown') {
    advice.push(
      workload.model
        ? '`tare try --as CARD` runs the real job in that much memory, on a larger card.'
        : 'Run `tare fit --verify` on such a card to settle it.',
    );
  }
  return advice.length > 0 ? advice : ['The job needs less data, more cards, or a card that gives more.'];
}
