import type { FigureSet } from '@tare/analysis';
import type { MetricName } from '@tare/schema';
import { and, between, eq, isNotNull, sql } from 'drizzle-orm';
import type { ReportSelection } from '../facts/selection.ts';
import { among } from '../statements.ts';
import { perStore, type Store } from '../store.ts';
import { days, type FigureTally } from '../tables/derived.ts';
import { reports, setups } from '../tables/reports.ts';
import { addTallies, DAY_MS, dayStartOf, parseTallyKey, tallyKeyOf } from './days.ts';

export interface DayTally {
  dayStartMs: number;
  methodVersion: number;
  isLowerBound: boolean;
  tally: FigureTally;
}

/** A day holds every figure, so SQLite picks this one out, unless the day has it by several methods. */
const selectDays = perStore(({ db }) => {
  const metric = sql.placeholder('metric');
  const hasMethods = sql`instr(${days.tallies}, ${metric} || '@')`;
  const tallies = sql`iif(${hasMethods}, ${days.tallies}, json_object(${metric}, ${days.tallies} -> ${metric}))`;
  return db
    .select({ dayStartMs: days.dayStartMs, tallies })
    .from(days)
    .where(
      and(
        sql`${days.setupId} in (select value from json_each(${sql.placeholder('setupIds')}))`,
        between(days.dayStartMs, sql.placeholder('sinceMs'), sql.placeholder('untilMs')),
      ),
    )
    .prepare();
});

function talliedDays(store: Store, { setupIds, sinceMs, untilMs }: ReportSelection, metric: MetricName): DayTally[] {
  const asked = { metric, setupIds: JSON.stringify(setupIds), sinceMs: dayStartOf(sinceMs), untilMs };
  const found: DayTally[] = [];
  for (const [dayStartMs, json] of selectDays(store).values(asked) as [number, string][]) {
    for (const [key, tally] of Object.entries<FigureTally | null>(JSON.parse(json))) {
      const { metric: name, ...method } = parseTallyKey(key);
      if (tally && name === metric) found.push({ dayStartMs, ...method, tally });
    }
  }
  return found;
}

/** The tallies are of whole setups, so the days of some of their cards are counted from the reports. */
function countedDays({ db }: Store, selection: ReportSelection, metric: MetricName): DayTally[] {
  const { seriesId, setupId, measuredAtMs, seq, exceptions } = reports;
  const rows = db
    .select({ seriesId, setupId, measuredAtMs, exceptions, value: reports[metric], display: setups.display })
    .from(reports)
    .innerJoin(setups, eq(setups.id, setupId))
    .where(
      and(
        among(seriesId, selection.seriesIds ?? []),
        among(setupId, selection.setupIds),
        between(measuredAtMs, dayStartOf(selection.sinceMs), dayStartOf(selection.untilMs) + DAY_MS - 1),
        eq(reports.clean, true),
        isNotNull(reports[metric]),
      ),
    )
    .orderBy(measuredAtMs, seq)
    .all();
  const firsts = new Map<string, DayTally>();
  for (const row of rows) {
    const value = row.value as number;
    const dayStartMs = dayStartOf(row.measuredAtMs);
    const set = { figures: { [metric]: value }, exceptions: JSON.parse(row.exceptions ?? 'null') } as FigureSet;
    const key = tallyKeyOf(set, metric, row.display);
    const name = `${row.seriesId} ${row.setupId} ${dayStartMs} ${key}`;
    if (key === null || firsts.has(name)) continue;
    const { methodVersion, isLowerBound } = parseTallyKey(key);
    firsts.set(name, { dayStartMs, methodVersion, isLowerBound, tally: [1, value, value, value] });
  }
  return [...firsts.values()];
}

/** Two tallies of one day as one. Of two methods, the later one counts. */
export function joinDayTallies(known: DayTally | undefined, day: DayTally): DayTally {
  if (!known || known.methodVersion < day.methodVersion) return day;
  if (known.methodVersion > day.methodVersion) return known;
  return { ...day, isLowerBound: known.isLowerBound || day.isLowerBound, tally: addTallies(known.tally, day.tally) };
}

/** One figure's tally, for each UTC day that has one. */
export function readDays(store: Store, selection: ReportSelection, metric: MetricName): DayTally[] {
  const parts = selection.seriesIds ? countedDays(store, selection, metric) : talliedDays(store, selection, metric);
  const byDay = new Map<number, DayTally>();
  for (const day of parts) byDay.set(day.dayStartMs, joinDayTallies(byDay.get(day.dayStartMs), day));
  return [...byDay.values()].sort((a, b) => a.dayStartMs - b.dayStartMs);
}
