import { KiB, MiB, roundUp } from '@tare/schema';
import type { CardMemory } from './card-memory.ts';
import { type ByteRange, between, exactly, sum, times, totalOf } from './range.ts';

export interface Buffers {
  bytes: number;
  count: number;
}

/** CUDA's rule on current cards, and the cautious guess for a card whose own is unknown. */
const USUAL_GRANULARITY = { stepBytes: 2 * MiB, sharedUpToBytes: MiB, sharedBlockBytes: 2 * MiB };
const SHARED_ALIGNMENT_BYTES = 512;

export function stepBytesOf(cardMemory: CardMemory): number {
  return (cardMemory.costs.granularity ?? USUAL_GRANULARITY).stepBytes || 1;
}

/** What one process's buffers take beyond their sizes. */
export function roundingCost(buffers: Buffers[], cardMemory: CardMemory): ByteRange {
  const { sharedUpToBytes, sharedBlockBytes } = cardMemory.costs.granularity ?? USUAL_GRANULARITY;
  const stepBytes = stepBytesOf(cardMemory);
  const blockBytes = sharedBlockBytes ?? 0;
  let sureBytes = 0;
  let possibleBytes = 0;
  let sharedBytes = 0;
  let sharedBlocks = 0;
  for (const { bytes, count } of buffers) {
    if (bytes === 0) continue;
    const perBlock = Math.floor(blockBytes / roundUp(bytes, SHARED_ALIGNMENT_BYTES));
    const extraBytes = count * (roundUp(bytes, stepBytes) - bytes);
    if (bytes <= (sharedUpToBytes ?? 0) && perBlock > 0) {
      sharedBlocks += count / perBlock;
      sharedBytes += count * bytes;
    } else if (sharedBlockBytes === null && bytes < stepBytes) {
      // The probe did not find how this card packs small buffers.
      possibleBytes += extraBytes;
    } else {
      sureBytes += extraBytes;
    }
  }
  sureBytes += Math.max(0, Math.ceil(sharedBlocks) * blockBytes - sharedBytes);
  return between(cardMemory.costs.granularity ? sureBytes : 0, sureBytes + possibleBytes);
}

/** The contexts of every process but the first, whose own is already out of the usable figure. */
export function contextCost(processes: number, cardMemory: CardMemory): ByteRange {
  if (processes === 1) return exactly(0);
  const measured = (cardMemory.costs.extraContextBytes ?? []).slice(0, processes - 1);
  const further = processes - 1 - measured.length;
  const lastBytes = measured.at(-1);
  return totalOf([
    exactly(sum(measured)),
    times(lastBytes === undefined ? cardMemory.context : exactly(lastBytes), further),
  ]);
}

/** CUDA's programming guide: no kernel launches with more. */
export const CUDA_MAX_LOCAL_BYTES = 512 * KiB;
const CUDA_DEFAULT_STACK_BYTES = KiB;
const FRAME_ALIGNMENT_BYTES = 16;
const THREADS_PER_UNIT = { cuda: { least: 768, most: 2048 }, other: { least: 0, most: 2560 } };
const COMPUTE_UNITS = { cuda: { least: 1, most: 192 }, other: { least: 1, most: 304 } };

/** Local memory is reserved for every thread that the card can hold, however few the kernel starts. */
export function localMemoryCost(bytesPerThread: number, cardMemory: CardMemory): ByteRange {
  if (bytesPerThread === 0) return exactly(0);
  const frameBytes = roundUp(bytesPerThread, FRAME_ALIGNMENT_BYTES);
  const rule = cardMemory.costs.localMemory;
  if (rule) {
    const beyondBytes = Math.max(0, frameBytes - rule.includedBytesPerThread);
    return exactly(roundUp(beyondBytes * rule.residentThreads, stepBytesOf(cardMemory)));
  }
  const family = cardMemory.api === 'cuda' ? 'cuda' : 'other';
  const beyondBytes = Math.max(0, frameBytes - (family === 'cuda' ? CUDA_DEFAULT_STACK_BYTES : 0));
  const threads = (end: 'least' | 'most'): number =>
    THREADS_PER_UNIT[family][end] * (cardMemory.computeUnits ?? COMPUTE_UNITS[family][end]);
  return between(beyondBytes * threads('least'), roundUp(beyondBytes * threads('most'), stepBytesOf(cardMemory)));
}
