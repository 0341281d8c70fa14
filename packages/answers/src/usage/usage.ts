import { allTakenRanges, compareValues, groupBy, hoursOf, TIER_MS, type TimeRange } from '@tare/analysis';
import { InputError, roundDown, roundUp } from '@tare/schema';
import { readLabels, readTakenBits, readUsageByUser, readUsageParts, type Store } from '@tare/store';
import * as z from 'zod';
import { toCsv } from '../query/csv.ts';
import { declareQuery, type Reader } from '../query/declaration.ts';
import { checkLabel } from '../query/labels.ts';
import { PAGING, pageOf, parameter, sortParameter } from '../query/parameters.ts';
import { iso, pageShape, time } from '../query/shapes.ts';
import { ANONYMIZE, aliasOfCard, requireSignIn } from './names.ts';
import { basisOfCards, type KnownCard, USAGE_FILTER, type UsageScope, usageScopeOf, watchedRangeOf } from './scope.ts';
import { itemOfCards, itemOfUser, type UsageItem, type UsageOfCard, usageItemShape } from './usage-item.ts';

const GROUPINGS = ['card', 'model', 'host', 'user'] as const;
export type UsageGrouping = (typeof GROUPINGS)[number] | `label:${string}`;

const ALL_TAKEN_LISTED = 20;

function parseGrouping(text: string): UsageGrouping {
  const typed = text.trim().toLowerCase();
  if (/^label:./.test(typed)) return `label:${checkLabel([typed.slice('label:'.length), ''])[0]}`;
  const grouping = GROUPINGS.find((name) => name === typed);
  if (grouping) return grouping;
  throw new InputError(`${JSON.stringify(text)} is not one of ${GROUPINGS.join(', ')}, or label:KEY as in label:team`);
}

export const usageQuerySchema = z.strictObject({
  by: parameter('a row for each: card, model (the default), host, user or label:KEY', parseGrouping),
  ...USAGE_FILTER,
  sort: sortParameter(['key', 'cardHours', 'busyHours', 'heldIdleHours', 'idleHours', 'peakBytes', 'p95Bytes']),
  ...ANONYMIZE,
  ...PAGING,
});
export type UsageQuery = z.output<typeof usageQuerySchema>;

const usageShape = pageShape(usageItemShape).extend({
  by: z.string(),
  since: time.describe('The period is in whole hours, and starts no earlier than the watching.'),
  until: time,
  fleet: usageItemShape.describe('All the cards that the filters leave.'),
});
export type Usage = z.output<typeof usageShape>;

/** What each card in scope did. One reading serves any number of groupings. */
export interface UsageReading extends UsageScope {
  usages: UsageOfCard[];
}

export function readUsage(store: Store, scope: UsageScope): UsageReading {
  const { cards, hours } = scope;
  // Where no card has anything later, whole weeks say the same in fewer rows.
  const isOpenEnded = cards.every(({ stored }) => stored.lastWatchedMs <= hours.toMs);
  const range = isOpenEnded ? { ...hours, toMs: roundUp(hours.toMs, TIER_MS.week) } : hours;
  const ids = cards.map(({ stored }) => stored.id);
  const parts = readUsageParts(store, ids, range);
  return { ...scope, usages: cards.map((card) => ({ card, parts: parts.get(card.stored.id) ?? [] })) };
}

function sinceWatched(hours: TimeRange, cards: KnownCard[]): TimeRange {
  if (cards.length === 0) return hours;
  const firstMs = cards.reduce((first, { stored }) => Math.min(first, stored.firstWatchedMs), hours.toMs);
  return { ...hours, fromMs: Math.max(hours.fromMs, roundDown(firstMs, TIER_MS.hour)) };
}

/** Every time within the period at which all of these cards were taken, the earliest first. */
export function whenAllTaken(store: Store, cards: KnownCard[], { hours }: UsageScope): TimeRange[] {
  const range = sinceWatched(hours, cards);
  // A card that has moved is one card, with a row for each of its hosts.
  const pool = [...groupBy(cards, ({ deviceKey }) => deviceKey).values()].map((rows) => ({
    watched: {
      fromMs: Math.min(...rows.map((row) => watchedRangeOf(row).fromMs)),
      toMs: Math.max(...rows.map((row) => watchedRangeOf(row).toMs)),
    },
    readTakenBits: () => rows.reduce((bits, { stored }) => bits | readTakenBits(store, stored.id, range), 0n),
  }));
  return allTakenRanges(pool, range);
}

function allTakenOf(ranges: TimeRange[]): Pick<UsageItem, 'allTakenHours' | 'allTakenTimes' | 'allTaken'> {
  return {
    allTakenHours: hoursOf(ranges.reduce((sum, { fromMs, toMs }) => sum + toMs - fromMs, 0)),
    allTakenTimes: ranges.length,
    allTaken: ranges
      .slice(-ALL_TAKEN_LISTED)
      .reverse()
      .map(({ fromMs, toMs }) => ({ from: iso(fromMs), to: iso(toMs) })),
  };
}

function keyOfCard(store: Store, by: UsageGrouping): (card: KnownCard) => string | null {
  if (by === 'card') return ({ deviceKey }) => deviceKey;
  if (by === 'model') return ({ model }) => model.name;
  if (by === 'host') return ({ stored }) => stored.host;
  const labels = readLabels(store);
  const key = by.slice('label:'.length);
  return ({ hostNow }) => new Map(Object.entries(labels.get(hostNow) ?? {})).get(key) ?? null;
}

/** Simulated and measured cards never share an item. The caller sees to who may group by user. */
export function groupUsage(store: Store, reading: UsageReading, by: UsageGrouping): UsageItem[] {
  return [...groupBy(reading.usages, ({ card }) => card.basis).values()].flatMap((alike) => {
    if (by === 'user') {
      const cards = alike.map(({ card }) => card);
      const ids = cards.map(({ stored }) => stored.id);
      return readUsageByUser(store, ids, reading.hours).map((usage) => itemOfUser(usage, basisOfCards(cards)));
    }
    const keyOf = keyOfCard(store, by);
    return [...groupBy(alike, ({ card }) => keyOf(card))].map(([key, usages]) => {
      const item = itemOfCards(key, usages, reading.hours);
      const cards = usages.map(({ card }) => card);
      if (by === 'model') return { ...item, ...allTakenOf(whenAllTaken(store, cards, reading)) };
      const { deviceId, host } = (cards.at(-1) as KnownCard).stored;
      return by === 'card' ? { ...item, key: deviceId, host, deviceKey: key } : item;
    });
  });
}

/** A digest of a name can be guessed back, so names become ranks. A card keeps the alias that an export gives it. */
function anonymized(busiestFirst: UsageItem[], by: UsageGrouping): UsageItem[] {
  const aliasOfKey = ({ key, host }: UsageItem, index: number): string | null => {
    if (key === null || by === 'model') return key;
    return by === 'card' ? aliasOfCard(key, host) : `${by.replace(/^label:/, '')}-${index + 1}`;
  };
  return busiestFirst.map((item, index) => ({ ...item, key: aliasOfKey(item, index), host: null, deviceKey: null }));
}

export function usageAnswer(store: Store, reading: UsageReading, query: UsageQuery, reader?: Reader): Usage {
  const { by = 'model', sort, anonymize } = query;
  if (by === 'user') requireSignIn(reader, 'usage by user');
  const named = groupUsage(store, reading, by).sort((a, b) => b.busyHours - a.busyHours || compareValues(a.key, b.key));
  const items = anonymize ? anonymized(named, by) : named;
  if (sort) items.sort((a, b) => compareValues(a[sort.key], b[sort.key], sort.direction));
  const fleet = itemOfCards(null, reading.usages, reading.hours);
  return {
    by,
    since: iso(sinceWatched(reading.hours, reading.cards).fromMs),
    until: iso(reading.hours.toMs),
    fleet: anonymize ? { ...fleet, host: null } : fleet,
    ...pageOf(items, query),
  };
}

export function usage(store: Store, query: UsageQuery, reader?: Reader): Usage {
  return usageAnswer(store, readUsage(store, usageScopeOf(store, query)), query, reader);
}

function usageCsv({ items, since, until }: Usage): string {
  const columns = Object.keys(usageItemShape.shape).filter((name) => name !== 'allTaken');
  const rows = items.map((item) => ({ ...item, spreadHours: item.spreadHours.join(' '), since, until }));
  return toCsv([...columns, 'since', 'until'], rows);
}

export const usageQuery = declareQuery({
  name: 'usage',
  summary: 'Hours busy, held and idle, and how much memory the jobs took',
  parameters: usageQuerySchema,
  answer: usageShape,
  run: usage,
  csv: usageCsv,
});
