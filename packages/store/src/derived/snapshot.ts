import {
  type Change,
  changesOf,
  compareValues,
  type FigureSet,
  groupBy,
  type Reading,
  type Series,
  type Setup,
  type StandingFinding,
} from '@tare/analysis';
import { OperationError } from '@tare/schema';
import { count, eq, gt, max } from 'drizzle-orm';
import { REPAIR_ADVICE } from '../facts/bodies.ts';
import { among } from '../statements.ts';
import { perStore, type Store } from '../store.ts';
import { derivation, series } from '../tables/derived.ts';
import { reports, setups } from '../tables/reports.ts';
import { FIGURE_SET_COLUMNS, figureSetOf } from './runs.ts';
import { readLastPeriod, readPeriods, type SeriesRow } from './series.ts';

export const DUPLICATE_ID = 'duplicate-id';

/** Where one device stands, through one API. */
export interface SeriesState extends Series {
  /** The latest run's figures if it was not clean, and else the same as `latestClean`. */
  latest: Reading;
  /** The latest clean value of each figure, under the setup of the latest clean run. */
  latestClean: Reading | null;
  /** The first and the latest value of each figure under each setup, the oldest first. */
  periods: { first: Reading; last: Reading }[];
  changes: Change[];
  findings: StandingFinding[];
  /** The codes of those findings, and `duplicate-id` if another present card goes by the same id. */
  flags: string[];
}

/** The tables `setups`, `series` and `periods`. It is shared between callers, who must not change it. */
export interface FleetSnapshot {
  revision: number;
  /** The last report that it has taken in. */
  seq: number;
  setups: Map<number, Setup>;
  /** By setup, the last revision that touched a series which is or was under it. */
  setupRevisions: Map<number, number>;
  series: Map<number, SeriesState>;
  /** The same series, by device key. */
  devices: Map<string, SeriesState[]>;
}

const copyOf = perStore(
  (): FleetSnapshot => ({
    revision: -1,
    seq: 0,
    setups: new Map(),
    setupRevisions: new Map(),
    series: new Map(),
    devices: new Map(),
  }),
);

const selectRevision = perStore(({ db }) => db.select({ revision: derivation.revision }).from(derivation).prepare());

/**
 * Nearly every answer needs all of these rows, and reading them takes a second for 10,000 cards. So each process keeps
 * one copy, and reads again only the series that any process has changed since.
 */
export function readSnapshot(store: Store): FleetSnapshot {
  const snapshot = copyOf(store);
  try {
    store.sqlite.transaction(() => {
      const revision = selectRevision(store).get()?.revision ?? 0;
      if (revision !== snapshot.revision) catchUp(store, snapshot, revision);
    })();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new OperationError(`the store is damaged (${error.message}). ${REPAIR_ADVICE}`);
  }
  return snapshot;
}

function catchUp(store: Store, snapshot: FleetSnapshot, revision: number): void {
  const { db } = store;
  catchUpSetups(store, snapshot);
  const rows = db
    .select()
    .from(series)
    .where(gt(series.revision, Math.max(0, snapshot.revision)))
    .all()
    .sort((a, b) => a.id - b.id);
  const changed = statesOf(store, snapshot, rows);
  const touch = (state: SeriesState | undefined): void => {
    const readings = state ? [state.latest, ...state.periods.map(({ first }) => first)] : [];
    const setupIds = [
      ...readings.map(({ setup }) => setup.id),
      ...(state?.findings.map(({ setupId }) => setupId) ?? []),
    ];
    for (const id of setupIds) snapshot.setupRevisions.set(id, revision);
  };
  for (const state of changed) {
    // What one API shows can settle what another left open, so the device's other series count too.
    for (const one of [state, ...(snapshot.devices.get(state.deviceKey) ?? [])]) touch(one);
    snapshot.series.set(state.id, state);
  }

  const isDerived = gt(series.revision, 0);
  if (db.select({ total: count() }).from(series).where(isDerived).get()?.total === snapshot.series.size) {
    for (const state of changed) {
      const others = snapshot.devices.get(state.deviceKey)?.filter(({ id }) => id !== state.id) ?? [];
      snapshot.devices.set(state.deviceKey, [...others, state].sort(byApi));
    }
  } else {
    const ids = new Set(db.select({ id: series.id }).from(series).values().flat());
    for (const state of [...snapshot.series.values()].filter(({ id }) => !ids.has(id))) {
      touch(state);
      snapshot.series.delete(state.id);
    }
    snapshot.devices = groupBy([...snapshot.series.values()].sort(byApi), ({ deviceKey }) => deviceKey);
  }
  snapshot.seq =
    db
      .select({ seq: max(reports.seq) })
      .from(reports)
      .get()?.seq ?? 0;
  snapshot.revision = revision;
}

/** Unlike the series' ids, this order does not depend on which report came first. */
function byApi({ latest: a }: SeriesState, { latest: b }: SeriesState): number {
  return compareValues(b.setup.source, a.setup.source) || compareValues(a.setup.api, b.setup.api);
}

/** A setup never changes, and its id is never used again. */
function catchUpSetups({ db }: Store, snapshot: FleetSnapshot): void {
  const ids = new Set(db.select({ id: setups.id }).from(setups).values().flat() as number[]);
  for (const id of snapshot.setups.keys()) if (!ids.has(id)) snapshot.setups.delete(id);
  const unread = [...ids].filter((id) => !snapshot.setups.has(id));
  if (unread.length === 0) return;
  for (const { fingerprint: _, ...setup } of db.select().from(setups).where(among(setups.id, unread)).all()) {
    snapshot.setups.set(setup.id, setup);
  }
}

export function readingOf(
  snapshot: FleetSnapshot,
  series: Series,
  setupId: number,
  set: FigureSet,
  clean = true,
): Reading {
  const setup = snapshot.setups.get(setupId);
  if (!setup) throw new OperationError(`the store is damaged: a setup is missing. ${REPAIR_ADVICE}`);
  const { seq, measuredAtMs, figures, exceptions } = set;
  return { seq, measuredAtMs, figures, exceptions, series, setup, clean };
}

function statesOf(store: Store, snapshot: FleetSnapshot, rows: SeriesRow[]): SeriesState[] {
  const states = rows.flatMap(({ id, deviceKey, deviceId, host, state, sharesId, latestSeq, findings }) => {
    const identity = { id, deviceKey, deviceId, host, state };
    const period = readLastPeriod(store, id);
    const latestClean = period ? readingOf(snapshot, identity, period.setupId, period.last) : null;
    const latest = latestClean?.seq === latestSeq ? latestClean : readUnclean(store, snapshot, identity, latestSeq);
    if (!latest) return [];
    const flags = [...new Set(findings.map(({ code }) => code)), ...(sharesId ? [DUPLICATE_ID] : [])];
    return {
      id,
      deviceKey,
      deviceId,
      host,
      state,
      latest,
      latestClean,
      findings,
      flags,
      periods: [],
      changes: [],
    } as SeriesState;
  });
  // The past is read last, so that what every answer walks through lies together in memory. That halves their time.
  for (const state of states) {
    const { series } = state.latest;
    state.periods = readPeriods(store, state.id).map(({ setupId, first, last }) => ({
      first: readingOf(snapshot, series, setupId, first),
      last: readingOf(snapshot, series, setupId, last),
    }));
  }
  for (const state of states) state.changes = changesOf(state.periods);
  return states;
}

function readUnclean({ db }: Store, snapshot: FleetSnapshot, identity: Series, seq: number): Reading | null {
  const columns = { setupId: reports.setupId, ...FIGURE_SET_COLUMNS };
  const [[setupId, ...figures] = []] = db.select(columns).from(reports).where(eq(reports.seq, seq)).values();
  return setupId === undefined ? null : readingOf(snapshot, identity, setupId as number, figureSetOf(figures), false);
}
