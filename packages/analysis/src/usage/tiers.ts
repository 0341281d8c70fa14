import { roundDown, roundUp } from '@tare/schema';

/** The length of a row in each tier of usage. Each divides the next, and rows start at multiples of it since 1970. */
export const TIER_MS = { sample: 300_000, hour: 3_600_000, day: 86_400_000, week: 604_800_000 } as const;
export type Tier = keyof typeof TIER_MS;

/** From `fromMs` up to, and without, `toMs`. */
export interface TimeRange {
  fromMs: number;
  toMs: number;
}

export function overlapMs(a: TimeRange, b: TimeRange): number {
  return Math.max(0, Math.min(a.toMs, b.toMs) - Math.max(a.fromMs, b.fromMs));
}

/** The starts of a tier's rows that a range touches. */
export function startsIn({ fromMs, toMs }: TimeRange, tier: Tier): number[] {
  const starts: number[] = [];
  for (let atMs = roundDown(fromMs, TIER_MS[tier]); atMs < toMs; atMs += TIER_MS[tier]) starts.push(atMs);
  return starts;
}

/** Covers a range of whole hours with the fewest rows: weeks in the middle, then days, and hours at the ends. */
export function coverWithTiers(
  range: TimeRange,
  [tier, ...finer]: Tier[] = ['week', 'day', 'hour'],
): (TimeRange & { tier: Tier })[] {
  if (!tier || range.fromMs >= range.toMs) return [];
  const fromMs = roundUp(range.fromMs, TIER_MS[tier]);
  const toMs = roundDown(range.toMs, TIER_MS[tier]);
  if (fromMs >= toMs) return coverWithTiers(range, finer);
  return [
    ...coverWithTiers({ fromMs: range.fromMs, toMs: fromMs }, finer),
    { tier, fromMs, toMs },
    ...coverWithTiers({ fromMs: toMs, toMs: range.toMs }, finer),
  ];
}
