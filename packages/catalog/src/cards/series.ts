import type { Segment } from '../card.ts';
import type { SourceName } from './sources.ts';

export interface ColumnSources {
  size: SourceName;
  type: SourceName;
  bandwidth: SourceName;
  power: SourceName;
  price: SourceName;
}

export type CardRow = [
  name: string,
  sizeGiB: number,
  memoryType: string | null,
  gigabytesPerSecond: number | null,
  powerWatts: number | null,
  launchPriceUsd: number | null,
  otherSources?: Partial<ColumnSources>,
];

/** Cards whose figures come from the same sources, but for those that a row names itself. */
export interface CardSeries {
  /** Starts every card's name. */
  brand: string;
  segment: Segment;
  sources: ColumnSources;
  rows: CardRow[];
}

export function allFrom(source: SourceName): ColumnSources {
  return { size: source, type: source, bandwidth: source, power: source, price: source };
}
