import { eq, type SQL } from 'drizzle-orm';
import { DayUpdates } from '../derived/days.ts';
import { deriveAgain } from '../derived/derive.ts';
import { removeUnusedSetups } from '../derived/row-ids.ts';
import { among } from '../statements.ts';
import type { Store } from '../store.ts';
import { series } from '../tables/derived.ts';
import { importReports, reportBodies, reports } from '../tables/reports.ts';

/** Leaves the store as if these reports had never come. Returns how many there were. */
export function removeReports(store: Store, which: SQL): number {
  const { db } = store;
  return store.transaction(() => {
    const { seq, setupId, measuredAtMs } = reports;
    const rows = db
      .select({ seq, setupId, measuredAtMs, idDigest: series.idDigest })
      .from(reports)
      .leftJoin(series, eq(series.id, reports.seriesId))
      .where(which)
      .all();
    const seqs = rows.map((row) => row.seq);
    for (const table of [importReports, reportBodies, reports]) db.delete(table).where(among(table.seq, seqs)).run();
    const days = new DayUpdates(store);
    for (const row of rows) days.recount(row);
    deriveAgain(store, [...new Set(rows.flatMap(({ idDigest }) => idDigest ?? []))], days);
    removeUnusedSetups(store);
    return rows.length;
  });
}
