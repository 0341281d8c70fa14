import { exceptionOf, type FigureSet, isCutShort, isTimed, stampOf, type Timeline } from '@tare/analysis';
import { METRIC_NAMES, type MetricName } from '@tare/schema';
import { and, eq, gte, lt, sql } from 'drizzle-orm';
import { placeholders } from '../statements.ts';
import { perStore, type Store } from '../store.ts';
import { days, type FigureTallies, type FigureTally } from '../tables/derived.ts';
import { reports, setups } from '../tables/reports.ts';
import { FIGURE_SET_COLUMNS, figureSetOf, type StoredRun } from './runs.ts';

export const DAY_MS = 86_400_000;

export interface Day {
  setupId: number;
  dayStartMs: number;
}

export function dayStartOf(ms: number): number {
  return Math.floor(ms / DAY_MS) * DAY_MS;
}

export function addTallies(a: FigureTally | undefined, b: FigureTally): FigureTally {
  return a ? [a[0] + b[0], a[1] + b[1], Math.min(a[2], b[2]), Math.max(a[3], b[3])] : b;
}

const { placeholder } = sql;

const statements = perStore(({ db }) => {
  const isDay = and(eq(days.setupId, placeholder('setupId')), eq(days.dayStartMs, placeholder('dayStartMs')));
  return {
    find: db.select({ tallies: days.tallies }).from(days).where(isDay).prepare(),
    remove: db.delete(days).where(isDay).prepare(),
    save: db
      .insert(days)
      .values(placeholders(['setupId', 'dayStartMs', 'tallies']))
      .onConflictDoUpdate({ target: [days.setupId, days.dayStartMs], set: { tallies: sql`excluded.tallies` } })
      .prepare(),
    reports: db
      .select({ seriesId: reports.seriesId, display: setups.display, ...FIGURE_SET_COLUMNS })
      .from(reports)
      .innerJoin(setups, eq(setups.id, reports.setupId))
      .where(
        and(
          eq(reports.setupId, placeholder('setupId')),
          gte(reports.measuredAtMs, placeholder('dayStartMs')),
          lt(reports.measuredAtMs, placeholder('dayEndMs')),
          eq(reports.clean, true),
        ),
      )
      .orderBy(reports.measuredAtMs, reports.seq)
      .prepare(),
  };
});

/** Null for a figure that does not count. Under a display all sizes are lower bounds, and so are alike. */
export function tallyKeyOf(set: FigureSet, metric: MetricName, display: boolean): string | null {
  if (set.figures[metric] === null || (isCutShort(set, metric) && !display)) return null;
  const { methodVersion, isLowerBound } = exceptionOf(set, metric);
  if (isLowerBound && isTimed(metric)) return `${metric}@${methodVersion}@lower-bound`;
  return methodVersion === 1 ? metric : `${metric}@${methodVersion}`;
}

export function parseTallyKey(key: string): { metric: string; methodVersion: number; isLowerBound: boolean } {
  const [metric = '', methodVersion = 1, bound] = key.split('@');
  return { metric, methodVersion: Number(methodVersion), isLowerBound: bound !== undefined };
}

/** `counted` holds the keys that this device has already given that day. */
function addFigures(tallies: FigureTallies, set: FigureSet, display: boolean, counted?: Set<string>): void {
  for (const metric of METRIC_NAMES) {
    const key = tallyKeyOf(set, metric, display);
    if (key === null || counted?.has(key)) continue;
    const value = set.figures[metric] as number;
    tallies[key] = addTallies(tallies[key], [1, value, value, value]);
    counted?.add(key);
  }
}

/** A day as its reports give it. */
export function talliesOf(store: Store, day: Day): FigureTallies {
  const tallies: FigureTallies = {};
  const counted = new Map<unknown, Set<string>>();
  const rows = statements(store).reports.values({ ...day, dayEndMs: day.dayStartMs + DAY_MS });
  for (const [seriesId, display, ...figures] of rows) {
    if (!counted.has(seriesId)) counted.set(seriesId, new Set());
    addFigures(tallies, figureSetOf(figures), display === 1, counted.get(seriesId));
  }
  return tallies;
}

export function storedTallies(store: Store, day: Day): FigureTallies {
  return statements(store).find.get({ ...day })?.tallies ?? {};
}

/** Gathers what one transaction changes in `days`, so that each row is written once. */
export class DayUpdates {
  readonly #store: Store;
  /** Tallies are null where the day must be counted again from its reports. */
  readonly #days = new Map<string, { day: Day; tallies: FigureTallies | null }>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Takes a clean run that is about to be added to the end of its timeline. */
  append(run: StoredRun, { periods }: Timeline): void {
    const { setupId, setup, measuredAtMs } = run;
    const dayStartMs = dayStartOf(measuredAtMs);
    const period = periods.at(-1);
    if (!period || period.last.measuredAtMs < dayStartMs) {
      const key = `${setupId} ${dayStartMs}`;
      const day = { setupId, dayStartMs };
      const update = this.#days.get(key) ?? { day, tallies: storedTallies(this.#store, day) };
      this.#days.set(key, update);
      if (update.tallies) addFigures(update.tallies, run, setup.display);
      return;
    }
    const isCounted = (metric: MetricName): boolean => {
      const key = tallyKeyOf(run, metric, setup.display);
      if (key === null) return true;
      const isSameKind = key === tallyKeyOf(period.last, metric, setup.display);
      return isSameKind && stampOf(period.last, metric).measuredAtMs >= dayStartMs;
    };
    if (period.setupId !== setupId || !METRIC_NAMES.every(isCounted)) this.recount(run);
  }

  /** For the day of a report that came late, has gone, or has turned out to be another card's. */
  recount({ setupId, measuredAtMs }: { setupId: number; measuredAtMs: number }): void {
    const dayStartMs = dayStartOf(measuredAtMs);
    this.#days.set(`${setupId} ${dayStartMs}`, { day: { setupId, dayStartMs }, tallies: null });
  }

  save(): void {
    const { save, remove } = statements(this.#store);
    for (const update of this.#days.values()) {
      const tallies = update.tallies ?? talliesOf(this.#store, update.day);
      if (Object.keys(tallies).length > 0) save.run({ ...update.day, tallies });
      else remove.run({ ...update.day });
    }
  }
}
