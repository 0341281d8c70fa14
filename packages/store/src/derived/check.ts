// Checks that the derived tables hold what follows from the facts.
import { isDeepStrictEqual } from 'node:util';
import { countOf } from '@tare/analysis';
import { eq, max, sql } from 'drizzle-orm';
import { DamagedReportError, decodeBody } from '../facts/bodies.ts';
import { perStore, type Store } from '../store.ts';
import { type FigureTallies, series } from '../tables/derived.ts';
import { reports, setups } from '../tables/reports.ts';
import { deriveSeries } from './cards.ts';
import { storedTallies, talliesOf } from './days.ts';
import { daysOfSetup, readFacts, type Steps } from './rebuild.ts';
import { fingerprintOf } from './row-ids.ts';
import { columnsOf, DERIVED_COLUMNS, indexReport } from './runs.ts';
import { readPeriods, seriesOfId } from './series.ts';

export interface Damage {
  /** `file` is SQLite's own finding, `report` one that cannot be read, and `derived` what a repair makes again. */
  kind: 'file' | 'report' | 'derived';
  message: string;
}

const statements = perStore(({ db }) => ({
  row: db
    .select({ row: reports, fingerprint: setups.fingerprint, idDigest: series.idDigest })
    .from(reports)
    .leftJoin(setups, eq(setups.id, reports.setupId))
    .leftJoin(series, eq(series.id, reports.seriesId))
    .where(eq(reports.seq, sql.placeholder('seq')))
    .prepare(),
}));

/** Reads one consistent state, and takes no lock. What cannot even be read is not as it should be. */
function holds(store: Store, test: () => boolean): boolean {
  try {
    return store.sqlite.transaction(test)();
  } catch (error) {
    if (error instanceof DamagedReportError) throw error;
    return false;
  }
}

const derivedDamage = (wrong: number, noun: string): Damage[] =>
  wrong === 0
    ? []
    : [{ kind: 'derived', message: `what is stored of ${countOf(wrong, noun)} does not follow from the reports` }];

export function* checkReports(store: Store): Steps<Damage[]> {
  const { db } = store;
  const lastSeq = db
    .select({ seq: max(reports.seq) })
    .from(reports)
    .get()?.seq;
  const damage: Damage[] = [];
  let wrong = 0;
  for (let facts = readFacts(store, 0); facts.length > 0; facts = readFacts(store, facts.at(-1)?.seq ?? 0)) {
    for (const { seq, id, agent, origin, body } of facts) {
      try {
        const indexed = indexReport({ origin, agent }, decodeBody(id, body).report);
        const isFiledRight = (): boolean => {
          const stored = statements(store).row.get({ seq });
          // An import may have been undone meanwhile.
          if (!stored) return true;
          const expected = columnsOf(indexed, stored.row.seriesId, stored.row.setupId);
          const isInPlace = stored.fingerprint === fingerprintOf(indexed.setup) && stored.idDigest === indexed.idDigest;
          return isInPlace && DERIVED_COLUMNS.every((name) => isDeepStrictEqual(stored.row[name], expected[name]));
        };
        if (!holds(store, isFiledRight)) wrong += 1;
      } catch (error) {
        if (!(error instanceof DamagedReportError)) throw error;
        damage.push({ kind: 'report', message: `report ${id} from ${agent} cannot be read: ${error.reason}` });
      }
    }
    yield { stage: 'reading the reports', share: (facts.at(-1)?.seq ?? 0) / (lastSeq ?? 1) };
  }
  return [...damage, ...derivedDamage(wrong, 'report')];
}

export function* checkCards(store: Store): Steps<Damage[]> {
  const isDerivedRight = (idDigest: string): boolean => {
    const stored = seriesOfId(store, idDigest);
    const expected = deriveSeries(store, idDigest);
    const isStored = ({ columns, timeline, runs }: (typeof expected)[number]): boolean =>
      stored.some(
        ({ row: { id, revision, ...own } }) =>
          revision > 0 &&
          isDeepStrictEqual(own, columns) &&
          runs.every(({ seriesId }) => seriesId === id) &&
          isDeepStrictEqual(readPeriods(store, id), timeline.periods),
      );
    return stored.length === expected.length && expected.every(isStored);
  };
  const ids = store.db.selectDistinct({ idDigest: series.idDigest }).from(series).all();
  let wrong = 0;
  for (const [index, { idDigest }] of ids.entries()) {
    if (!holds(store, () => isDerivedRight(idDigest))) wrong += 1;
    yield { stage: "following each card's history", share: index / ids.length };
  }
  return derivedDamage(wrong, 'card');
}

/** A sum of speeds depends a little on the order of its terms. */
function areAlike(a: FigureTallies, b: FigureTallies): boolean {
  const isClose = (x: number, y = Number.NaN): boolean => Math.abs(x - y) <= 1e-11 * Math.abs(x);
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => a[key]?.every((x, at) => isClose(x, b[key]?.[at])))
  );
}

export function* checkSetups(store: Store): Steps<Damage[]> {
  const all = store.db.select().from(setups).all();
  let wrongDays = 0;
  for (const [index, { id: setupId }] of all.entries()) {
    for (const dayStartMs of daysOfSetup(store, setupId)) {
      const day = { setupId, dayStartMs };
      if (!holds(store, () => areAlike(talliesOf(store, day), storedTallies(store, day)))) wrongDays += 1;
      yield { stage: 'adding up the days', share: index / all.length };
    }
  }
  const wrongSetups = all.filter((setup) => setup.fingerprint !== fingerprintOf(setup));
  return [...derivedDamage(wrongSetups.length, 'setup'), ...derivedDamage(wrongDays, 'day')];
}
