import { and, asc, count, desc, gte, lte, type SQL, sql } from 'drizzle-orm';
import type { ReportSelection } from '../facts/selection.ts';
import { among } from '../statements.ts';
import type { Store } from '../store.ts';
import { reports } from '../tables/reports.ts';

/** A report's place in the order of measurement. */
export type Position = [measuredAtMs: number, seq: number];

export interface ReportPage {
  order: 'latest-first' | 'oldest-first';
  after?: Position;
  limit: number;
}

function isSelected({ setupIds, seriesIds, sinceMs, untilMs }: ReportSelection): SQL | undefined {
  return and(
    seriesIds ? among(reports.seriesId, seriesIds) : undefined,
    // A plus keeps SQLite from the index on setups where the one on series is narrower.
    among(seriesIds ? sql`+${reports.setupId}` : reports.setupId, setupIds),
    gte(reports.measuredAtMs, sinceMs),
    lte(reports.measuredAtMs, untilMs),
  );
}

/** Of those up to the one numbered `lastSeq`. */
export function countSelectedReports({ db }: Store, selection: ReportSelection, lastSeq: number): number {
  // The plus keeps SQLite on the index, and off the table's wide rows.
  const condition = and(isSelected(selection), lte(sql`+${reports.seq}`, lastSeq));
  return db.select({ total: count() }).from(reports).where(condition).get()?.total ?? 0;
}

/** Reads only an index, and of each setup or series no more of it than can be on the page. */
export function listPositions(
  store: Store,
  selection: ReportSelection,
  { order, after, limit }: ReportPage,
): Position[] {
  const { measuredAtMs, seq } = reports;
  const forward = order === 'oldest-first';
  const direction = forward ? asc : desc;
  // One bound on each side, so that SQLite starts its walk at the tighter one.
  const sinceMs = Math.max(selection.sinceMs, forward && after ? after[0] : -Infinity);
  const untilMs = Math.min(selection.untilMs, !forward && after ? after[0] : Infinity);
  return store.db
    .select({ measuredAtMs, seq })
    .from(reports)
    .where(
      and(
        isSelected({ ...selection, sinceMs, untilMs }),
        after && sql`(${measuredAtMs} <> ${after[0]} or ${seq} ${sql.raw(forward ? '>' : '<')} ${after[1]})`,
      ),
    )
    .orderBy(direction(measuredAtMs), direction(seq))
    .limit(limit)
    .values() as Position[];
}
