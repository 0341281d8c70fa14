import { MiB, roundDown } from '@tare/schema';
import { type Bench, type Meter, tryStartMeter } from './bench.ts';
import type { PieceSize, Written } from './memory.ts';

/** Page tables take a thousandth of what they map, at most. */
const PAGE_TABLE_SHARE = 0.001;
/** A driver whose refusals are slow too would cost more than the buffer saves. */
const SEARCH_MS = 500;
/** Granted memory may come from blocks that the counter shows as taken already. */
const ON_CARD_SHARE = 0.99;
/** Large enough to have page tables of its own. */
const TRIMMING_BYTES = 64 * MiB;

/** Whether the buffer is on the card, and has taken no more of it than small chunks would. */
async function costsItsSize(bench: Bench, bytes: number, takenBytes: Meter): Promise<boolean> {
  const mostBytes = bytes * (1 + PAGE_TABLE_SHARE) + bench.device.traits.smallestStepBytes;
  // Under Vulkan, NVIDIA's driver sets 0.2% aside for page tables, and gives back what is unused when it next frees one.
  if ((await takenBytes()) > mostBytes) await bench.memory.tryBuffer(TRIMMING_BYTES);
  const costBytes = await takenBytes();
  return costBytes >= bytes * ON_CARD_SHARE && costBytes <= mostBytes;
}

/**
 * On an empty card, holds one written and verified buffer of `mostBytes`, or as little less as is granted. Gives nothing
 * unless the counter bears its size out. It goes down by single steps, since only the granted try is slow.
 */
export async function claimLargeBuffer(bench: Bench, mostBytes: number, pieceBytes: PieceSize): Promise<Written[]> {
  const { memory, device } = bench;
  const stepBytes = device.traits.smallestStepBytes;
  const takenBytes = await tryStartMeter(bench);
  if (!takenBytes) return [];
  const leastBytes = mostBytes * (1 - PAGE_TABLE_SHARE) - stepBytes;
  const deadlineMs = performance.now() + SEARCH_MS;
  for (let bytes = roundDown(mostBytes, stepBytes); bytes > Math.max(0, leastBytes); bytes -= stepBytes) {
    const pieces = await memory.claim(bytes, { pieceBytes });
    if (!pieces) {
      memory.refusedWhenEmptyBytes = bytes;
      if (performance.now() > deadlineMs) break;
      continue;
    }
    const isAtCost = await costsItsSize(bench, bytes, takenBytes);
    if (isAtCost && (await memory.verifyBuffer(pieces)) === 'sound') return pieces;
    await memory.free(pieces);
    break;
  }
  return [];
}
