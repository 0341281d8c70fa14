import { and, asc, desc, gte, lte, sql } from 'drizzle-orm';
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

/** Reads only an index, and of each setup or series no more of it than can be on the page. */
export function listPositions(
  store: Store,
  selection: ReportSelection,
  { order, after, limit }: ReportPage,
): Position[] {
  const { setupIds, seriesIds } = selection;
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
        seriesIds ? among(reports.seriesId, seriesIds) : undefined,
        // A plus keeps SQLite from the index on setups where the one on series is narrower.
        among(seriesIds ? sql`+${reports.setupId}` : reports.setupId, setupIds),
        gte(measuredAtMs, sinceMs),
        lte(measuredAtMs, untilMs),
        after && sql`(${measuredAtMs} <> ${after[0]} or ${seq} ${sql.raw(forward ? '>' : '<')} ${after[1]})`,
      ),
    )
    .orderBy(direction(measuredAtMs), direction(seq))
    .limit(limit)
    .values() as Position[];
}
