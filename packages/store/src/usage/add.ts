import {
  emptyHour,
  groupBy,
  hourAfterChange,
  joinSamples,
  samplesOfSpan,
  TIER_MS,
  type TimeRange,
  type UsageHour,
  type UsageSample,
} from '@tare/analysis';
import { roundDown, type UsageCard, type UsageRecord } from '@tare/schema';
import { and, eq, sql } from 'drizzle-orm';
import { perStore, type Store } from '../store.ts';
import { prepareUpsert } from '../upsert.ts';
import { addJob } from './add-job.ts';
import { noteCard, type WatchedCard } from './cards.ts';
import { readUsageHorizon } from './prune.ts';
import { noteFirstArrival } from './receipts.ts';
import { usageHours, usageSamples } from './tables.ts';
import { TotalUpdates } from './totals.ts';

export interface UsageArrival {
  agent: string;
  /** Its `measuredAt` is taken as true. */
  record: UsageRecord;
}

const statements = perStore((store) => {
  const isRowOf = (table: typeof usageSamples | typeof usageHours): ReturnType<typeof and> =>
    and(eq(table.startMs, sql.placeholder('startMs')), eq(table.cardId, sql.placeholder('cardId')));
  return {
    sample: store.db.select().from(usageSamples).where(isRowOf(usageSamples)).prepare(),
    hour: store.db.select().from(usageHours).where(isRowOf(usageHours)).prepare(),
    writeSample: prepareUpsert(store, usageSamples, [usageSamples.startMs, usageSamples.cardId]),
    writeHour: prepareUpsert(store, usageHours, [usageHours.startMs, usageHours.cardId]),
  };
});

/** Adds some samples of one card and hour. Those that come too late to be kept count only in the hour. */
function addToHour(store: Store, cardId: number, startMs: number, added: UsageSample[], keepsSamples: boolean): void {
  const { sample, hour, writeSample, writeHour } = statements(store);
  let sums: UsageHour = hour.get({ cardId, startMs }) ?? emptyHour(startMs);
  for (const alike of groupBy(added, (one) => one.startMs).values()) {
    const own = alike.reduce(joinSamples);
    const before = keepsSamples ? sample.get({ cardId, startMs: own.startMs }) : undefined;
    const after = before ? joinSamples(before, own) : own;
    if (keepsSamples) writeSample({ ...after, cardId });
    sums = hourAfterChange(sums, before, after);
  }
  writeHour({ ...sums, cardId });
}

/** A card with no span is there for its jobs, and was watched at the period's start for all that is known. */
function watchedRange({ spans }: UsageCard, period: TimeRange): TimeRange {
  if (spans.length === 0) return { fromMs: period.fromMs, toMs: period.fromMs };
  return {
    fromMs: period.fromMs + Math.min(...spans.map(({ fromMs }) => fromMs)),
    toMs: period.fromMs + Math.max(...spans.map(({ toMs }) => toMs)),
  };
}

function addRecord(store: Store, { agent, record }: UsageArrival, totals: TotalUpdates, samplesFromMs: number): void {
  const toMs = Date.parse(record.measuredAt);
  const period = { fromMs: toMs - record.durationMs, toMs };
  const cards = new Map<string, WatchedCard>();
  for (const card of record.cards) {
    const watched = watchedRange(card, period);
    const stored = noteCard(store, agent, record, card, watched);
    cards.set(card.device.id, stored);
    const samples = card.spans.flatMap((span) => samplesOfSpan(span, period.fromMs));
    for (const [hourMs, own] of groupBy(samples, ({ startMs }) => roundDown(startMs, TIER_MS.hour))) {
      addToHour(store, stored.id, hourMs, own, hourMs >= samplesFromMs);
    }
    totals.mark(stored.id, watched);
  }
  for (const job of record.jobs) addJob(store, job, { host: agent, period, cards, totals });
}

/** Counts each record once, however often it comes. Returns how many were new. */
export function addUsage(store: Store, arrivals: Iterable<UsageArrival>): number {
  return store.transaction(() => {
    const totals = new TotalUpdates(store);
    const { samplesFromMs } = readUsageHorizon(store);
    let added = 0;
    for (const arrival of arrivals) {
      if (!noteFirstArrival(store, arrival.agent, arrival.record.id)) continue;
      addRecord(store, arrival, totals, samplesFromMs);
      added += 1;
    }
    totals.apply();
    return added;
  });
}
