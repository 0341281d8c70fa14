// Derives everything again from the facts, in short transactions. Each records how far it came, so a rebuild that is
// killed goes on from there, and other processes can go on writing meanwhile.
import { METRIC_NAMES } from '@tare/schema';
import { eq, gt, max, notInArray, sql } from 'drizzle-orm';
import { DamagedReportError, decodeBody } from '../facts/bodies.ts';
import { placeholders } from '../statements.ts';
import { perStore, type Store } from '../store.ts';
import { days, derivation, periods, series } from '../tables/derived.ts';
import { damagedReports, importReports, reportBodies, reports, setups } from '../tables/reports.ts';
import { DAY_MS, DayUpdates } from './days.ts';
import { deriveAgain } from './derive.ts';
import { fingerprintOf, removeUnusedSetups, seriesIdOf, setupIdOf } from './row-ids.ts';
import { columnsOf, DERIVED_COLUMNS, indexReport } from './runs.ts';
import { nextRevision } from './series.ts';

/** Raise the number when a rule changes what is derived. A store is then rebuilt once, as it is for a new figure. */
const RULES = `4 ${METRIC_NAMES}`;

const REPORTS_PER_STEP = 1000;
const SERIES_PER_STEP = 50;

export interface StepProgress {
  /** As in "reading the reports". */
  stage: string;
  /** Of this stage, from 0 to 1. */
  share: number;
}

const statements = perStore(({ db }) => ({
  updateReport: db
    .update(reports)
    .set(placeholders(DERIVED_COLUMNS))
    .where(eq(reports.seq, sql.placeholder('seq')))
    .prepare(),
}));

/** The next reports after `seq`, with what was stored of them as facts. */
export function readFacts(
  { db }: Store,
  afterSeq: number,
): (Pick<typeof reports.$inferSelect, 'seq' | 'id' | 'agent' | 'origin'> & { body: Buffer | null })[] {
  const { seq, id, agent, origin } = reports;
  return db
    .select({ seq, id, agent, origin, body: reportBodies.body })
    .from(reports)
    .leftJoin(reportBodies, eq(reportBodies.seq, seq))
    .where(gt(seq, afterSeq))
    .orderBy(seq)
    .limit(REPORTS_PER_STEP)
    .all();
}

/** Takes away what no report could be filed under any more. */
function clearUnsound(store: Store): null {
  const { db } = store;
  for (const setup of db.select().from(setups).all()) {
    if (setup.fingerprint !== fingerprintOf(setup)) db.delete(setups).where(eq(setups.id, setup.id)).run();
  }
  db.update(series).set({ findings: [] }).where(sql`not json_valid(findings)`).run();
  db.delete(periods)
    .where(notInArray(periods.seriesId, db.select({ id: series.id }).from(series)))
    .run();
  return null;
}

function refileReports(store: Store, afterSeq: number): number | null {
  const { db } = store;
  const rows = readFacts(store, afterSeq);
  for (const { seq, id, agent, origin, body } of rows) {
    try {
      const indexed = indexReport({ origin, agent }, decodeBody(id, body).report);
      const columns = columnsOf(indexed, seriesIdOf(store, indexed), setupIdOf(store, indexed.setup));
      statements(store).updateReport.run({ ...columns, seq });
    } catch (error) {
      if (!(error instanceof DamagedReportError)) throw error;
      db.insert(damagedReports).values({ seq, id, agent, body, reason: error.reason }).run();
      for (const table of [importReports, reportBodies, reports]) db.delete(table).where(eq(table.seq, seq)).run();
    }
  }
  return rows.at(-1)?.seq ?? null;
}

function deriveCards(store: Store, afterId: number): number | null {
  const rows = store.db
    .select({ id: series.id, idDigest: series.idDigest })
    .from(series)
    .where(gt(series.id, afterId))
    .orderBy(series.id)
    .limit(SERIES_PER_STEP)
    .all();
  deriveAgain(
    store,
    rows.map(({ idDigest }) => idDigest),
  );
  return rows.at(-1)?.id ?? null;
}

/** The days on which a setup has reports, or tallies. */
export function daysOfSetup({ db }: Store, setupId: number): number[] {
  const day = sql<number>`floor(cast(${reports.measuredAtMs} as real) / ${DAY_MS}) * ${DAY_MS}`;
  const reported = db.selectDistinct({ day }).from(reports).where(eq(reports.setupId, setupId)).values();
  const tallied = db.select({ day: days.dayStartMs }).from(days).where(eq(days.setupId, setupId)).values();
  return [...new Set([...reported, ...tallied].flat() as number[])];
}

function countDays(store: Store, afterId: number): number | null {
  const { db } = store;
  const setup = db.select({ id: setups.id }).from(setups).where(gt(setups.id, afterId)).orderBy(setups.id).get();
  if (!setup) {
    removeUnusedSetups(store);
    db.delete(days)
      .where(notInArray(days.setupId, db.select({ id: setups.id }).from(setups)))
      .run();
    nextRevision(store);
    return null;
  }
  const updates = new DayUpdates(store);
  for (const measuredAtMs of daysOfSetup(store, setup.id)) updates.recount({ setupId: setup.id, measuredAtMs });
  updates.save();
  return setup.id;
}

/** A step takes the cursor that the one before it gave, and gives null at the end of its stage. */
const STAGES = [
  { name: 'clearing', step: clearUnsound, key: setups.id },
  { name: 'reading the reports', step: refileReports, key: reports.seq },
  { name: "following each card's history", step: deriveCards, key: series.id },
  { name: 'adding up the days', step: countDays, key: setups.id },
];

/** Null once nothing is left to do. */
function takeStep(store: Store): StepProgress | null {
  const { db } = store;
  const { rebuildStage, rebuildCursor } = db.select().from(derivation).get() ?? { rebuildStage: null };
  const stage = rebuildStage === null ? undefined : STAGES[rebuildStage];
  if (rebuildStage === null || !stage) return null;
  const cursor = stage.step(store, rebuildCursor);
  const nextStage = rebuildStage + 1 < STAGES.length ? rebuildStage + 1 : null;
  db.update(derivation)
    .set(cursor === null ? { rebuildStage: nextStage, rebuildCursor: 0 } : { rebuildCursor: cursor })
    .run();
  const end = db
    .select({ end: max(stage.key) })
    .from(stage.key.table)
    .get()?.end;
  return { stage: stage.name, share: cursor === null ? 1 : Math.min(1, cursor / (end || 1)) };
}

function start({ db }: Store): void {
  const row = { rules: RULES, rebuildStage: 0, rebuildCursor: 0 };
  if (db.update(derivation).set(row).run().changes > 0) return;
  const last = db
    .select({ revision: max(series.revision) })
    .from(series)
    .get();
  db.insert(derivation)
    .values({ ...row, revision: last?.revision ?? 0 })
    .run();
}

/** Work that can be watched, and paused, between its steps. */
export type Steps<Result = void> = Generator<StepProgress, Result>;

export function runSteps<Result>(
  steps: Steps<Result>,
  onProgress: (progress: StepProgress) => void = () => {},
): Result {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    onProgress(step.value);
  }
}

function* finish(store: Store): Steps {
  for (;;) {
    const progress = store.transaction(() => takeStep(store));
    if (!progress) return;
    yield progress;
  }
}

/** A report that cannot be read is moved to `damaged_reports`. */
export function* rebuild(store: Store): Steps {
  store.transaction(() => start(store));
  yield* finish(store);
}

/** Rebuilds a store that was derived by other rules, and finishes a rebuild that was cut off. */
export function* bringUpToDate(store: Store): Steps {
  const read = (): typeof derivation.$inferSelect | undefined => store.db.select().from(derivation).get();
  const state = read();
  if (state?.rules === RULES && state.rebuildStage === null) return;
  // Another process may have begun since.
  store.transaction(() => {
    if (read()?.rules !== RULES) start(store);
  });
  yield* finish(store);
}
