import { addRun, byTime, groupBy, locationKeyOf, type Timeline } from '@tare/analysis';
import { among } from '../statements.ts';
import type { Store } from '../store.ts';
import { reports } from '../tables/reports.ts';
import { deriveSeries, endOf } from './cards.ts';
import { DayUpdates } from './days.ts';
import { addSeries } from './row-ids.ts';
import type { StoredRun } from './runs.ts';
import { nextRevision, readLastPeriod, removeSeries, type StoredSeries, saveSeries, seriesOfId } from './series.ts';

interface Derivation {
  store: Store;
  revision: number;
  days: DayUpdates;
}

/**
 * Brings the derived tables in line with the facts, for the cards that go by these ids. Ingest, an undone import,
 * a retirement, a migration and a repair all end here. Each id comes with its new reports, if that is all that changed.
 */
export function derive(store: Store, newRuns: Map<string, StoredRun[]>, days = new DayUpdates(store)): void {
  if (newRuns.size > 0) {
    const derivation = { store, revision: nextRevision(store), days };
    for (const [idDigest, runs] of newRuns) {
      const stored = seriesOfId(store, idDigest);
      if (continues(stored, runs.sort(byTime))) append(derivation, stored, runs);
      else deriveWhole(derivation, idDigest, stored, runs);
    }
  }
  days.save();
}

/** After any other change to the facts than new reports. */
export function deriveAgain(store: Store, idDigests: string[], days?: DayUpdates): void {
  derive(store, new Map(idDigests.map((idDigest) => [idDigest, []])), days);
}

/** Whether these are just the next reports of one card, which is where and what it was. */
function continues(stored: StoredSeries[], runs: StoredRun[]): boolean {
  const last = stored
    .toSorted((a, b) => a.row.latestAtMs - b.row.latestAtMs || a.row.latestSeq - b.row.latestSeq)
    .at(-1);
  const { row, latest, setup } = last ?? {};
  if (!row || !latest || !setup || runs.length === 0) return false;
  const isOneCard = stored.every((one) => one.latest !== null && one.row.deviceKey === row.deviceKey);
  const place = locationKeyOf({ ...latest, isFromAgent: latest.origin === 'agent' });
  const isNext = (run: StoredRun): boolean =>
    run.measuredAtMs >= row.latestAtMs &&
    run.host === row.host &&
    run.deviceId === row.deviceId &&
    locationKeyOf(run) === place &&
    (['name', 'pciId', 'totalBytes', 'os'] as const).every((key) => run.setup[key] === setup[key]);
  return isOneCard && row.state === 'present' && runs.every(isNext);
}

/** Takes the same steps as `deriveWhole` would, from where the last one ended. */
function append({ store, revision, days }: Derivation, stored: StoredSeries[], runs: StoredRun[]): void {
  for (const [seriesId, own] of groupBy(runs, (run) => run.seriesId)) {
    const { row } = stored.find((one) => one.row.id === seriesId) as StoredSeries;
    const period = readLastPeriod(store, seriesId);
    const timeline: Timeline = { periods: period ? [period] : [], findings: row.findings };
    for (const run of own) {
      if (run.clean) days.append(run, timeline);
      addRun(timeline, run);
    }
    saveSeries(
      store,
      { ...row, ...endOf(timeline, own.at(-1) as StoredRun), revision },
      timeline.periods,
      period?.number,
    );
  }
}

function deriveWhole(derivation: Derivation, idDigest: string, stored: StoredSeries[], newRuns: StoredRun[]): void {
  const { store, revision, days } = derivation;
  const unused = new Set(stored.map(({ row }) => row.id));
  for (const { columns, timeline, runs } of deriveSeries(store, idDigest)) {
    const { deviceKey, api, source } = columns;
    const known = stored.find(({ row }) => row.deviceKey === deviceKey && row.api === api && row.source === source);
    const id = known?.row.id ?? addSeries(store, { ...(runs[0] as StoredRun), idDigest }, deviceKey);
    unused.delete(id);
    saveSeries(store, { ...columns, id, revision }, timeline.periods);

    const moved = runs.filter(({ seriesId }) => seriesId !== id);
    if (moved.length === 0) continue;
    const seqs = moved.map(({ seq }) => seq);
    store.db.update(reports).set({ seriesId: id }).where(among(reports.seq, seqs)).run();
    for (const run of moved) days.recount(run);
  }
  for (const id of unused) removeSeries(store, id);
  for (const run of newRuns) days.recount(run);
}
