import { type FigureSet, filledIn, type Reading, stampOf } from '@tare/analysis';
import { METRIC_NAMES, type MetricName } from '@tare/schema';
import { and, between, desc, eq, isNotNull, sql } from 'drizzle-orm';
import type { TimeSpan } from '../facts/selection.ts';
import type { Store } from '../store.ts';
import { reports } from '../tables/reports.ts';
import { FIGURE_SET_COLUMNS, figureSetOf } from './runs.ts';
import { type FleetSnapshot, readingOf, type SeriesState } from './snapshot.ts';

/** For each of these series, its last report up to a moment: of the clean ones, or of all. */
function lastReports({ db }: Store, series: SeriesState[], atMs: number, cleanOnly: boolean): Map<number, unknown[]> {
  const last = sql`select seq from reports as earlier
    where series_id = value and measured_at_ms <= ${atMs} and clean >= ${Number(cleanOnly)}
    order by measured_at_ms desc, seq desc limit 1`;
  const rows = db
    .select({ seriesId: reports.seriesId, setupId: reports.setupId, clean: reports.clean, ...FIGURE_SET_COLUMNS })
    .from(reports)
    .where(sql`${reports.seq} in (select (${last}) from json_each(${JSON.stringify(series.map(({ id }) => id))}))`)
    .values();
  return new Map(rows.map((row) => [row[0] as number, row]));
}

/** Whether a figure that the period had by then is missing from the set, or only a lower bound in it. */
function lacksFigures(set: FigureSet, first: FigureSet, atMs: number): boolean {
  const filled = filledIn(set, first);
  const isFromFirst = (name: MetricName): boolean => stampOf(filled, name).seq !== stampOf(set, name).seq;
  return filled !== set && METRIC_NAMES.some((name) => isFromFirst(name) && stampOf(first, name).measuredAtMs <= atMs);
}

/** Goes through all of a period's reports up to a moment. */
function figuresAsOf({ db }: Store, { series, setup, measuredAtMs }: Reading, atMs: number): FigureSet {
  const isOfPeriod = and(
    eq(reports.seriesId, series.id),
    between(reports.measuredAtMs, measuredAtMs, atMs),
    eq(reports.clean, true),
    eq(sql`+${reports.setupId}`, setup.id),
  );
  const rows = db
    .select(FIGURE_SET_COLUMNS)
    .from(reports)
    .where(isOfPeriod)
    .orderBy(desc(reports.measuredAtMs), desc(reports.seq))
    .values();
  return rows.map((row) => figureSetOf(row)).reduce(filledIn);
}

/** Each of these series as it stood at a moment. */
export function readAsOf(
  store: Store,
  snapshot: FleetSnapshot,
  series: SeriesState[],
  atMs: number,
  cleanOnly: boolean,
): Reading[] {
  return store.sqlite.transaction(() => {
    const rows = lastReports(store, series, atMs, cleanOnly);
    const readings = series.map((one) => {
      const row = rows.get(one.id);
      // Another process may have added a report, under a new setup, since the present was read.
      if (!row || !snapshot.setups.has(row[1] as number)) return null;
      const reading = readingOf(snapshot, one, row[1] as number, figureSetOf(row, 3), row[2] === 1);
      // Nearly always that one report has every figure. They are the end of its row.
      const isWhole = reading.exceptions === null && !row.includes(null, -METRIC_NAMES.length);
      if (isWhole || !reading.clean) return reading;
      const first = one.periods.findLast((period) => period.first.measuredAtMs <= atMs)?.first;
      if (first?.setup.id !== reading.setup.id || !lacksFigures(reading, first, atMs)) return reading;
      return readingOf(snapshot, one, first.setup.id, figuresAsOf(store, first, atMs));
    });
    return readings.filter((reading) => reading !== null);
  })();
}

/** The latest clean reports of a series within a span that have a figure, the oldest first. */
export function readSeries(
  store: Store,
  snapshot: FleetSnapshot,
  series: SeriesState,
  { metric, limit, sinceMs, untilMs }: TimeSpan & { metric: MetricName; limit: number },
): Reading[] {
  return store.db
    .select({ setupId: reports.setupId, ...FIGURE_SET_COLUMNS })
    .from(reports)
    .where(
      and(
        eq(reports.seriesId, series.id),
        eq(reports.clean, true),
        between(reports.measuredAtMs, sinceMs, untilMs),
        isNotNull(reports[metric]),
      ),
    )
    .orderBy(desc(reports.measuredAtMs), desc(reports.seq))
    .limit(limit)
    .values()
    .filter(([setupId]) => snapshot.setups.has(setupId as number))
    .reverse()
    .map((row) => readingOf(snapshot, series, row[0] as number, figureSetOf(row, 1)));
}
