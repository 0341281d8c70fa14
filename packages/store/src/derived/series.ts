// Reads and writes the rows of `series` and `periods`.
import type { SetupPeriod } from '@tare/analysis';
import { and, desc, eq, gte, sql } from 'drizzle-orm';
import { placeholders } from '../statements.ts';
import { perStore, type Store } from '../store.ts';
import { derivation, periods, series } from '../tables/derived.ts';
import { reports, setups } from '../tables/reports.ts';

export type SeriesRow = typeof series.$inferSelect;

const { placeholder } = sql;

const statements = perStore(({ db }) => {
  const ofSeries = eq(periods.seriesId, placeholder('seriesId'));
  const { origin, host, machine, pciAddress } = reports;
  const { name, pciId, totalBytes, os } = setups;
  return {
    ofId: db
      .select({
        row: series,
        latest: { origin, host, machine, pciAddress },
        setup: { id: setups.id, name, pciId, totalBytes, os },
      })
      .from(series)
      .leftJoin(reports, eq(reports.seq, series.latestSeq))
      .leftJoin(setups, eq(setups.id, reports.setupId))
      .where(eq(series.idDigest, placeholder('idDigest')))
      .prepare(),
    update: db
      .update(series)
      .set(
        placeholders([
          ...(['deviceId', 'host', 'state', 'sharesId', 'findings', 'revision'] as const),
          ...(['latestSeq', 'latestAtMs', 'latestCleanSeq'] as const),
        ]),
      )
      .where(eq(series.id, placeholder('id')))
      .prepare(),
    periods: db.select().from(periods).where(ofSeries).orderBy(periods.number).prepare(),
    lastPeriod: db.select().from(periods).where(ofSeries).orderBy(desc(periods.number)).prepare(),
    removePeriods: db
      .delete(periods)
      .where(and(ofSeries, gte(periods.number, placeholder('number'))))
      .prepare(),
    addPeriod: db
      .insert(periods)
      .values(placeholders(['seriesId', 'number', 'setupId', 'first', 'last']))
      .prepare(),
    nextRevision: db
      .update(derivation)
      .set({ revision: sql`revision + 1` })
      .returning({ revision: derivation.revision })
      .prepare(),
  };
});

/** A series with the place and the model that its latest report gives, which a series that is new lacks. */
export type StoredSeries = ReturnType<ReturnType<typeof statements>['ofId']['all']>[number];

export function seriesOfId(store: Store, idDigest: string): StoredSeries[] {
  return statements(store).ofId.all({ idDigest });
}

export function readPeriods(store: Store, seriesId: number): SetupPeriod[] {
  return statements(store)
    .periods.all({ seriesId })
    .map(({ setupId, first, last }) => ({ setupId, first, last }));
}

export function readLastPeriod(store: Store, seriesId: number): (SetupPeriod & { number: number }) | undefined {
  return statements(store).lastPeriod.get({ seriesId });
}

export function nextRevision(store: Store): number {
  return (statements(store).nextRevision.get() as { revision: number }).revision;
}

/** These periods take the place of those from `firstNumber` on. */
export function saveSeries(store: Store, row: SeriesRow, own: SetupPeriod[], firstNumber = 0): void {
  const { update, removePeriods, addPeriod } = statements(store);
  update.run(row);
  removePeriods.run({ seriesId: row.id, number: firstNumber });
  for (const [index, period] of own.entries())
    addPeriod.run({ ...period, seriesId: row.id, number: firstNumber + index });
}

export function removeSeries(store: Store, seriesId: number): void {
  statements(store).removePeriods.run({ seriesId, number: 0 });
  store.db.delete(series).where(eq(series.id, seriesId)).run();
}
