import {
  addUsageSums,
  histogramOf,
  hoursOf,
  NO_USAGE,
  overlapMs,
  PEAK_STEP_BYTES,
  type PeakCounts,
  peakQuantileBytes,
  TIER_MS,
  type TimeRange,
  type UsageSums,
  type UsageTotal,
} from '@tare/analysis';
import { BASES, type Basis, MiB } from '@tare/schema';
import type { UserUsage } from '@tare/store';
import * as z from 'zod';
import { bytesOrNull, textOrNull, time } from '../query/shapes.ts';
import { basisOfCards, dueRangeOf, type KnownCard } from './scope.ts';

const SPREAD_BANDS = 10;
const numberOrNull = z.number().nullable();

export const loadShape = z.object({
  busyHours: z.number(),
  heldIdleHours: z.number().describe('A job held the card, and it did no work.'),
  idleHours: z.number(),
  peakBytes: bytesOrNull.describe('The most that one card held.'),
  meanBytes: bytesOrNull,
  peakUtilizationPercent: numberOrNull,
  meanUtilizationPercent: numberOrNull,
  peakPowerWatts: numberOrNull,
  meanPowerWatts: numberOrNull,
});

export const usageItemShape = z.object({
  key: textOrNull.describe("The card's id, model, host, user or label value. Null for no user, or no such label."),
  model: textOrNull.describe('Where all its cards are of one.'),
  host: textOrNull.describe('Where all its cards are on one.'),
  deviceKey: textOrNull.describe('By card: names its page.'),
  basis: z.enum(BASES),
  cards: z.int().nullable(),
  jobs: z.int().nullable().describe('By user.'),
  cardHours: z
    .number()
    .describe("Watched: busy, held but idle, and idle. A user's are those in which a job held a card."),
  ...loadShape.shape,
  unwatchedHours: z.number().describe("The gaps since each card's first sample, while it was in its host."),
  fixedShareHours: z.number().describe('Held by a job that takes a fixed share of any card.'),
  medianBytes: bytesOrNull,
  p95Bytes: bytesOrNull.describe('Of the peaks of the hours in which a card was held, and by no fixed share.'),
  limitBytes: bytesOrNull.describe('What its largest card can give, contexts included.'),
  spreadHours: z.array(z.number()).describe("Those hours, by the tenth of its own card's limit in which the peak lay."),
  energyKilowattHours: numberOrNull,
  cardsWithoutProcesses: z.int().describe('Their driver lists no processes, so their usage has no jobs or users.'),
  allTakenHours: numberOrNull.describe('By model: for how long every card was taken.'),
  allTakenTimes: z.int().nullable(),
  allTaken: z.array(z.object({ from: time, to: time })).describe('The latest of those times, the latest first.'),
});
export type UsageItem = z.output<typeof usageItemShape>;

export interface UsageOfCard {
  card: KnownCard;
  parts: UsageTotal[];
}

export function loadOf(sums: UsageSums): z.output<typeof loadShape> {
  const { watchedMs, busyMs, heldIdleMs, peakBytes, peakUtilizationPercent, peakPowerWatts } = sums;
  // The sums are rounded, which could lift the mean of a short or steady load above its peak.
  const meanOf = (sum: number | null, factor: number, peak: number | null): number | null =>
    sum === null || watchedMs === 0 ? null : Math.min(Math.round((sum * factor) / watchedMs), peak ?? Infinity);
  return {
    busyHours: hoursOf(busyMs),
    heldIdleHours: hoursOf(heldIdleMs),
    idleHours: hoursOf(Math.max(0, watchedMs - busyMs - heldIdleMs)),
    peakBytes,
    meanBytes: meanOf(sums.memoryMibSeconds, 1000 * MiB, peakBytes),
    peakUtilizationPercent,
    meanUtilizationPercent: meanOf(sums.utilizedMs, 100, peakUtilizationPercent),
    peakPowerWatts,
    meanPowerWatts: meanOf(sums.energyJoules, 1000, peakPowerWatts),
  };
}

function quantilesOf(lists: PeakCounts[], peakBytes: number | null): Pick<UsageItem, 'medianBytes' | 'p95Bytes'> {
  const peaks = histogramOf(lists, peakBytes);
  // The peaks were rounded up.
  const atMostPeak = (bytes: number | null): number | null => bytes && Math.min(bytes, peakBytes ?? bytes);
  return {
    medianBytes: atMostPeak(peakQuantileBytes(peaks, 0.5)),
    p95Bytes: atMostPeak(peakQuantileBytes(peaks, 0.95)),
  };
}

function spreadOf(usages: UsageOfCard[]): number[] {
  const bands = new Array<number>(SPREAD_BANDS).fill(0);
  for (const { card, parts } of usages) {
    if (!card.limitBytes) continue;
    const bandsPerStep = (SPREAD_BANDS * PEAK_STEP_BYTES) / card.limitBytes;
    for (const { peaks } of parts) {
      for (let at = 0; at < peaks.length; at += 2) {
        const band = Math.min(SPREAD_BANDS, Math.ceil((peaks[at] as number) * bandsPerStep)) - 1;
        bands[band] = (bands[band] as number) + (peaks[at + 1] as number);
      }
    }
  }
  return bands;
}

function commonValue(values: string[]): string | null {
  return new Set(values).size === 1 ? (values[0] as string) : null;
}

export function itemOfCards(key: string | null, usages: UsageOfCard[], hours: TimeRange): UsageItem {
  const cards = usages.map(({ card }) => card);
  const parts = usages.flatMap((usage) => usage.parts);
  const total = parts.reduce(addUsageSums, NO_USAGE);
  const inServiceMs = cards.reduce((sum, card) => sum + overlapMs(dueRangeOf(card), hours), 0);
  const countOf = (some: KnownCard[]): number => new Set(some.map(({ deviceKey }) => deviceKey)).size;
  return {
    key,
    model: commonValue(cards.map(({ model }) => model.name)),
    host: commonValue(cards.map(({ stored }) => stored.host)),
    deviceKey: null,
    basis: basisOfCards(cards),
    cards: countOf(cards),
    jobs: null,
    cardHours: hoursOf(total.watchedMs),
    ...loadOf(total),
    unwatchedHours: hoursOf(Math.max(0, inServiceMs - total.watchedMs)),
    fixedShareHours: hoursOf(parts.reduce((sum, { fixedShareMs }) => sum + fixedShareMs, 0)),
    ...quantilesOf(
      parts.map(({ peaks }) => peaks),
      total.peakBytes,
    ),
    limitBytes: cards.reduce((most, { limitBytes }) => Math.max(most, limitBytes ?? 0), 0) || null,
    spreadHours: spreadOf(usages),
    energyKilowattHours: total.energyJoules && total.energyJoules / TIER_MS.hour,
    cardsWithoutProcesses: countOf(cards.filter(({ stored }) => !stored.listsProcesses)),
    allTakenHours: null,
    allTakenTimes: null,
    allTaken: [],
  };
}

/** A user's hours are those of their jobs, so two users on one card both have its time. */
export function itemOfUser(usage: UserUsage, basis: Basis): UsageItem {
  return {
    ...itemOfCards(usage.user, [], { fromMs: 0, toMs: 0 }),
    basis,
    cards: null,
    jobs: usage.jobs,
    cardHours: hoursOf(usage.heldMs),
    busyHours: hoursOf(usage.busyMs),
    heldIdleHours: hoursOf(usage.heldMs - usage.busyMs),
    fixedShareHours: hoursOf(usage.fixedShareMs),
    peakBytes: usage.peakBytes,
    ...quantilesOf([usage.peaks], usage.peakBytes),
    spreadHours: [],
  };
}
