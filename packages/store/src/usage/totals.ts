import {
  type DatedTotal,
  groupBy,
  joinDatedTotals,
  startsIn,
  TIER_MS,
  type TimeRange,
  totalOfHour,
} from '@tare/analysis';
import { roundDown } from '@tare/schema';
import { and, eq, gt, gte, lt, sql } from 'drizzle-orm';
import { perStore, type Store } from '../store.ts';
import { prepareUpsert } from '../upsert.ts';
import { jobCards, usageHours, usageTotals } from './tables.ts';

type TotalTier = (typeof usageTotals.$inferSelect)['tier'];

const statements = perStore((store) => {
  const cardId = sql.placeholder('cardId');
  const fromMs = sql.placeholder('fromMs');
  const toMs = sql.placeholder('toMs');
  const isInRange = and(
    eq(usageTotals.tier, sql.placeholder('tier')),
    eq(usageTotals.cardId, cardId),
    gte(usageTotals.startMs, fromMs),
    lt(usageTotals.startMs, toMs),
  );
  // Naming each hour has SQLite look one card's rows up, where a range would have it read every card's.
  const isAmongStarts = sql`${usageHours.startMs} in (select value from json_each(${sql.placeholder('starts')}))`;
  return {
    hours: store.db
      .select()
      .from(usageHours)
      .where(and(isAmongStarts, eq(usageHours.cardId, cardId)))
      .orderBy(usageHours.startMs)
      .prepare(),
    fixedShares: store.db
      .select({ fromMs: jobCards.fromMs, toMs: jobCards.toMs })
      .from(jobCards)
      .where(
        and(sql`is_fixed_share = 1`, eq(jobCards.cardId, cardId), gt(jobCards.toMs, fromMs), lt(jobCards.fromMs, toMs)),
      )
      .prepare(),
    totals: store.db.select().from(usageTotals).where(isInRange).orderBy(usageTotals.startMs).prepare(),
    remove: store.db.delete(usageTotals).where(isInRange).prepare(),
    write: prepareUpsert(store, usageTotals, [usageTotals.tier, usageTotals.cardId, usageTotals.startMs]),
  };
});

export function rangeOfRow(tier: TotalTier, startMs: number): TimeRange {
  return { fromMs: startMs, toMs: startMs + TIER_MS[tier] };
}

/** One card's rows of a tier that start in a range, the oldest first. */
export function readTotals(store: Store, cardId: number, tier: TotalTier | 'hour', range: TimeRange): DatedTotal[] {
  const { hours, fixedShares, totals } = statements(store);
  if (tier !== 'hour') return totals.all({ tier, cardId, ...range });
  const shares = fixedShares.all({ cardId, ...range });
  const starts = JSON.stringify(startsIn(range, 'hour'));
  return hours.all({ cardId, starts }).map((hour) => totalOfHour(hour, shares));
}

/** A day as its hours give it, or a week as its days do. Null where nothing was watched. */
export function deriveTotal(store: Store, cardId: number, tier: TotalTier, startMs: number): DatedTotal | null {
  const parts = readTotals(store, cardId, tier === 'day' ? 'hour' : 'day', rangeOfRow(tier, startMs));
  return parts.length > 0 ? joinDatedTotals(parts, startMs) : null;
}

/** Collects the days that a change touches, so that each is derived once, and then its week. */
export class TotalUpdates {
  private readonly daysOfCard = new Map<number, Set<number>>();

  constructor(private readonly store: Store) {}

  mark(cardId: number, range: TimeRange): void {
    const days = this.daysOfCard.get(cardId) ?? new Set();
    for (const startMs of startsIn(range, 'day')) days.add(startMs);
    this.daysOfCard.set(cardId, days);
  }

  apply(): void {
    for (const [cardId, days] of this.daysOfCard) {
      for (const [weekStartMs, own] of groupBy(days, (startMs) => roundDown(startMs, TIER_MS.week))) {
        for (const startMs of own) this.derive(cardId, 'day', startMs);
        this.derive(cardId, 'week', weekStartMs);
      }
    }
    this.daysOfCard.clear();
  }

  private derive(cardId: number, tier: TotalTier, startMs: number): void {
    const { write, remove } = statements(this.store);
    const total = deriveTotal(this.store, cardId, tier, startMs);
    if (total) write({ ...total, tier, cardId });
    else remove.run({ tier, cardId, ...rangeOfRow(tier, startMs) });
  }
}
