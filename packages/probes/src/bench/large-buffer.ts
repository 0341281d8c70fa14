import { roundDown } from '@tare/schema';
import type { Bench } from './bench.ts';
import type { PieceSize, Written } from './memory.ts';

/** Page tables take a thousandth of the card at most, so the answer is within this share of the top. */
const SEARCHED_SHARE = 0.001;
/** A driver whose refusals are slow too would cost more than the buffer saves. */
const SEARCH_MS = 500;
/** Granted memory may come from blocks that the counter shows as taken already. */
const ON_CARD_SHARE = 0.99;

/**
 * On an empty card, holds one written and verified buffer of `mostBytes`, or as little less as is granted. Gives nothing
 * unless the counter shows it on the card. It goes down by single steps, since only the granted try is slow.
 */
export async function claimLargeBuffer(bench: Bench, mostBytes: number, pieceBytes: PieceSize): Promise<Written[]> {
  const { memory, device } = bench;
  const stepBytes = device.traits.smallestStepBytes;
  const freeBeforeBytes = await bench.freeBytes();
  if (freeBeforeBytes === null) return [];
  const leastBytes = mostBytes * (1 - SEARCHED_SHARE) - stepBytes;
  const deadlineMs = performance.now() + SEARCH_MS;
  for (let bytes = roundDown(mostBytes, stepBytes); bytes > Math.max(0, leastBytes); bytes -= stepBytes) {
    const pieces = await memory.claim(bytes, { pieceBytes });
    if (!pieces) {
      memory.refusedWhenEmptyBytes = bytes;
      if (performance.now() > deadlineMs) break;
      continue;
    }
    const takenBytes = freeBeforeBytes - ((await bench.freeBytes()) ?? freeBeforeBytes);
    if (takenBytes >= bytes * ON_CARD_SHARE && (await memory.verifyBuffer(pieces)) === 'sound') return pieces;
    await memory.free(pieces);
    break;
  }
  return [];
}
