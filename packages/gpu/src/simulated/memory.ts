import type { SimulatedCard } from './card.ts';

/** Unified memory grants whatever is asked, until the host dies. */
const ENDLESS_BYTES = 2 ** 48;
const SLOW_FACTOR = 7;

export interface Extent {
  start: number;
  end: number;
}

export const overlapBytes = (a: Extent, b: Extent): number =>
  Math.max(0, Math.min(a.end, b.end) - Math.max(a.start, b.start));

/** The card's pages: the fast part, then the slow part, then host RAM. Like a GPU's, they need not be contiguous. */
export class SimulatedMemory {
  readonly hostLinkBytesPerSecond: number;
  private readonly onCard: Extent;
  private readonly zones: (Extent & { bytesPerSecond: number })[];
  private freeExtents: Extent[];

  constructor(card: SimulatedCard) {
    const end = (card.totalBytes ?? ENDLESS_BYTES) - card.reservedBytes - card.otherProcessBytes;
    const slowStart = Math.max(0, end - card.slowBytes);
    this.hostLinkBytesPerSecond = Math.min(25e9, card.bandwidthBytesPerSecond / 20);
    this.onCard = { start: 0, end };
    this.zones = [
      { start: 0, end: slowStart, bytesPerSecond: card.bandwidthBytesPerSecond },
      { start: slowStart, end, bytesPerSecond: card.bandwidthBytesPerSecond / SLOW_FACTOR },
      { start: end, end: end + card.spillBytes, bytesPerSecond: this.hostLinkBytesPerSecond },
    ];
    this.freeExtents = [{ start: 0, end: end + card.spillBytes }];
  }

  get usedBytes(): number {
    return this.freeExtents.reduce((used, extent) => used - overlapBytes(extent, this.onCard), this.onCard.end);
  }

  /** Takes the lowest free pages. */
  take(bytes: number): Extent[] | null {
    if (bytes > this.freeExtents.reduce((free, { start, end }) => free + end - start, 0)) return null;
    const taken: Extent[] = [];
    for (let missingBytes = bytes; missingBytes > 0; ) {
      const first = this.freeExtents[0] as Extent;
      const end = Math.min(first.end, first.start + missingBytes);
      taken.push({ start: first.start, end });
      missingBytes -= end - first.start;
      first.start = end;
      if (first.start === first.end) this.freeExtents.shift();
    }
    return taken;
  }

  release(extents: Extent[]): void {
    const merged: Extent[] = [];
    for (const extent of [...this.freeExtents, ...extents].sort((a, b) => a.start - b.start)) {
      const last = merged.at(-1);
      if (last?.end === extent.start) last.end = extent.end;
      else merged.push({ ...extent });
    }
    this.freeExtents = merged;
  }

  /** The time to move a span of the buffer that these extents make up. */
  secondsFor(extents: Extent[], span: Extent): number {
    let [offset, seconds] = [0, 0];
    for (const { start, end } of extents) {
      const part = {
        start: Math.max(start, start + span.start - offset),
        end: Math.min(end, start + span.end - offset),
      };
      for (const zone of this.zones) seconds += overlapBytes(part, zone) / zone.bytesPerSecond;
      offset += end - start;
    }
    return seconds;
  }
}
