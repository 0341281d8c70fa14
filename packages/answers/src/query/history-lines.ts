import {
  type Change,
  compareValues,
  exceptionOf,
  groupBy,
  isCutShort,
  isTimed,
  type MetricName,
  type Setup,
} from '@tare/analysis';
import { METRICS } from '@tare/schema';
import {
  type DayTally,
  joinDayTallies,
  readDays,
  readSeries,
  type SeriesState,
  type Store,
  type TimeSpan,
} from '@tare/store';
import { changesIn } from './changes.ts';
import { type Scope, setupsIn } from './filter.ts';
import type { HistoryLine, HistoryPoint, HistoryQuery } from './history.ts';
import { type FoundLine, withChanges } from './history-marks.ts';
import { type Page, pageOf } from './parameters.ts';
import { deviceNameOf, iso } from './shapes.ts';

const LINES_PER_PAGE = 20;
/** Of a device with more reports in the period, the latest. */
export const MAX_DEVICE_POINTS = 2000;

/** A point leaves out what is usual, since a line can have thousands. */
function withMethod(point: HistoryPoint, methodVersion: number, isLowerBound: boolean): HistoryPoint {
  if (methodVersion !== 1) point.methodVersion = methodVersion;
  if (isLowerBound) point.isLowerBound = true;
  return point;
}

/** The last digits of a sum of speeds depend on the order in which the reports came. */
function meanOf(metric: MetricName, sum: number, count: number): number {
  return METRICS[metric].unit === 'bytes' || count === 1 ? sum / count : Number((sum / count).toPrecision(10));
}

/** A day of two methods has the later one's figures. */
function dayPoints(
  store: Store,
  scope: Scope,
  setups: Setup[],
  metric: MetricName,
  span: TimeSpan,
  isJoined: boolean,
): HistoryPoint[] {
  const seriesIds = scope.isNarrowed ? scope.series.map(({ id }) => id) : null;
  const days = new Map<number, { day: DayTally; drivers: string[] }>();
  const byDriver = [...groupBy(setups, ({ driver }) => driver)].sort(([a], [b]) => compareValues(a, b));
  for (const [driver, own] of byDriver) {
    const selection = { setupIds: own.map(({ id }) => id), seriesIds, ...span };
    for (const day of readDays(store, selection, metric)) {
      const known = days.get(day.dayStartMs);
      if (known && known.day.methodVersion > day.methodVersion) continue;
      const drivers = known?.day.methodVersion === day.methodVersion ? known.drivers : [];
      days.set(day.dayStartMs, { day: joinDayTallies(known?.day, day), drivers: [...drivers, driver ?? 'unknown'] });
    }
  }
  return [...days.values()]
    .sort((a, b) => a.day.dayStartMs - b.day.dayStartMs)
    .map(({ day, drivers }) => {
      const [devices, sum, min, max] = day.tally;
      const point: HistoryPoint = { at: iso(day.dayStartMs), value: meanOf(metric, sum, devices), min, max, devices };
      if (isJoined) point.drivers = drivers;
      return withMethod(point, day.methodVersion, day.isLowerBound);
    });
}

/** A line with no point in the period takes no place on a page, although `total` counts it. */
export function modelLines(
  store: Store,
  scope: Scope,
  metric: MetricName,
  span: TimeSpan,
  query: HistoryQuery,
): Page<FoundLine> {
  const { cohortOf } = scope;
  const isJoined = query.drivers === 'joined';
  const keyOf = (setup: Setup): string => {
    const { key, cohort, sizeBytes } = cohortOf(setup);
    return isJoined ? JSON.stringify([...Object.values({ ...cohort, driver: null }), sizeBytes]) : key;
  };
  const { cursor = 0, limit = LINES_PER_PAGE } = query;
  const all = [...groupBy(setupsIn(scope), keyOf)].sort(([a], [b]) => compareValues(a, b));
  const lines: { setups: Setup[]; points: HistoryPoint[] }[] = [];
  let next: string | null = null;
  for (const [index, [, setups]] of all.slice(cursor).entries()) {
    const points = dayPoints(store, scope, setups, metric, span, isJoined);
    if (points.length === 0) continue;
    if (lines.length === limit) {
      next = `${cursor + index}`;
      break;
    }
    lines.push({ setups, points });
  }
  const shown = new Set(lines.flatMap(({ setups }) => setups.map(({ id }) => id)));
  const changes = groupBy(changesIn(scope.series, shown, span), ([change]) => (change as Change).after.setup.id);
  const items = lines.map(({ setups, points }) => {
    const { cohort } = cohortOf(setups[0] as Setup);
    const line = { ...cohort, driver: isJoined ? null : cohort.driver, device: null, points };
    return withChanges({ line, changes: setups.flatMap(({ id }) => changes.get(id) ?? []) });
  });
  return { items, total: all.length, next };
}

export function deviceLines(
  store: Store,
  scope: Scope,
  metric: MetricName,
  span: TimeSpan,
  query: HistoryQuery,
): Page<FoundLine> {
  const { snapshot, setupIds, cohortOf } = scope;
  const mayHavePoints = ({ periods }: SeriesState): boolean =>
    periods.some(
      ({ first, last }) =>
        setupIds.has(last.setup.id) &&
        last.figures[metric] !== null &&
        last.measuredAtMs >= span.sinceMs &&
        first.measuredAtMs <= span.untilMs,
    );
  // A device that was asked for by name shows its time under a driver that it has since left.
  const series = scope.series.filter(
    (one) => one.latestClean && (scope.isNarrowed || setupIds.has(one.latestClean.setup.id)) && mayHavePoints(one),
  );
  const page = pageOf(series, query, LINES_PER_PAGE);
  const lineOf = (one: SeriesState): HistoryLine => {
    const readings = readSeries(store, snapshot, one, { ...span, metric, limit: MAX_DEVICE_POINTS }).filter(
      (reading) => setupIds.has(reading.setup.id) && (reading.setup.display || !isCutShort(reading, metric)),
    );
    const points = readings.map((reading) => {
      const value = reading.figures[metric] as number;
      const { driver, os, ecc, display } = reading.setup;
      const { methodVersion, isLowerBound } = exceptionOf(reading, metric);
      const point = { at: iso(reading.measuredAtMs), value, min: value, max: value, devices: 1 };
      return withMethod(
        { ...point, setup: { driver, os, ecc, display } },
        methodVersion,
        isLowerBound && isTimed(metric),
      );
    });
    return { ...cohortOf((readings.at(-1) ?? one.latest).setup).cohort, device: deviceNameOf(one), points };
  };
  const items = page.items.map((one) => withChanges({ line: lineOf(one), changes: changesIn([one], setupIds, span) }));
  return { ...page, items: items.filter(({ line }) => line.points.length > 0) };
}
