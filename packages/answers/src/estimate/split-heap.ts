import type { Card } from '@tare/catalog';
import { MiB } from '@tare/schema';

/** Without resizable BAR, AMD's Vulkan drivers make a second heap of the part that the host can address. */
const WINDOW_BYTES = 256 * MiB;
/** A Radeon's firmware keeps less than this out of every tool's total. */
const MOST_HIDDEN_BYTES = 160 * MiB;

/** The size of the heap that a Vulkan dump's total leaves out, where the total is short by just that. Otherwise 0. */
export function secondHeapBytes(card: Card | null, totalBytes: number): number {
  if (card?.vendor !== 'amd' || card.segment === 'system' || card.segment === 'datacenter') return 0;
  const hiddenBytes = card.advertisedBytes - totalBytes - WINDOW_BYTES;
  return hiddenBytes >= 0 && hiddenBytes <= MOST_HIDDEN_BYTES ? WINDOW_BYTES : 0;
}
