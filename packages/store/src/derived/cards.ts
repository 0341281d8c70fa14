// Works out, from the facts alone, what the derived tables should hold for the cards that go by one id.
import { addRun, type Claim, groupBy, intoCards, stampOf, type Timeline } from '@tare/analysis';
import { isAlias } from '@tare/importers';
import { and, eq, sql } from 'drizzle-orm';
import { deviceKeyOf, shortDigest } from '../facts/identity.ts';
import { perStore, type Store } from '../store.ts';
import { retirements } from '../tables/decisions.ts';
import type { series } from '../tables/derived.ts';
import { claims, sightings } from '../tables/fleet.ts';
import { readStoredRuns, type StoredRun } from './runs.ts';

type SeriesRow = typeof series.$inferSelect;
type DeviceColumns = Pick<SeriesRow, 'deviceKey' | 'deviceId' | 'host' | 'state'>;

export interface DerivedSeries {
  columns: Omit<SeriesRow, 'id' | 'revision'>;
  timeline: Timeline;
  /** In the order of time. */
  runs: StoredRun[];
}

const { placeholder } = sql;

const statements = perStore(({ db }) => ({
  claims: db
    .select()
    .from(claims)
    .where(eq(claims.idDigest, placeholder('idDigest')))
    .orderBy(claims.sinceMs)
    .prepare(),
  sighting: db
    .select()
    .from(sightings)
    .where(eq(sightings.deviceKey, placeholder('deviceKey')))
    .prepare(),
  retirement: db
    .select()
    .from(retirements)
    .where(and(eq(retirements.kind, placeholder('kind')), eq(retirements.name, placeholder('name'))))
    .prepare(),
}));

export function readSighting(store: Store, deviceKey: string): typeof sightings.$inferSelect | undefined {
  return statements(store).sighting.get({ deviceKey });
}

/** The columns that follow from where a timeline ends. */
export function endOf(
  { periods, findings }: Timeline,
  latest: StoredRun,
): Pick<SeriesRow, 'latestSeq' | 'latestAtMs' | 'latestCleanSeq' | 'findings'> {
  const present = periods.at(-1)?.last;
  const latestCleanSeq = present ? stampOf(present, 'usableBytes').seq : null;
  return { latestSeq: latest.seq, latestAtMs: latest.measuredAtMs, latestCleanSeq, findings };
}

/** A card is where it was last known to be: by a report, or by a heartbeat since. */
function deviceOf(store: Store, deviceKey: string, runs: StoredRun[]): DeviceColumns {
  const { retirement } = statements(store);
  const placed = runs.findLast(({ host }) => host !== null);
  const seen = readSighting(store, deviceKey);
  const sighting = seen && seen.atMs >= (placed?.measuredAtMs ?? -Infinity) ? seen : undefined;
  const host = sighting?.host ?? placed?.host ?? null;
  const isRetired =
    retirement.get({ kind: 'device', name: deviceKey }) ||
    (runs[0]?.setup.source !== 'reference' && retirement.get({ kind: 'host', name: host }));
  const { deviceId } = runs.findLast((run) => !isAlias(run.deviceId)) ?? (runs[0] as StoredRun);
  const seenState = sighting?.isMissing ? 'missing' : 'present';
  return { deviceKey, deviceId, host, state: isRetired ? 'retired' : seenState };
}

export function deriveSeries(store: Store, idDigest: string): DerivedSeries[] {
  const all = readStoredRuns(store, idDigest);
  if (all.length === 0) return [];
  const first = all.reduce((a, b) => (a.seq < b.seq ? a : b));
  const usualKey = deviceKeyOf(first.deviceId, first.host, first.setup.source);
  const cards = intoCards(all, statements(store).claims.all({ idDigest }) satisfies Claim[]).map(
    ({ distinction, reports: runs }) => {
      const deviceKey = distinction === '' ? usualKey : shortDigest([usualKey, distinction]);
      return { device: deviceOf(store, deviceKey, runs), runs };
    },
  );
  const presentCards = cards.filter(({ device }) => device.state === 'present').length;
  return cards.flatMap(({ device, runs }) =>
    [...groupBy(runs, ({ setup }) => JSON.stringify([setup.api, setup.source])).values()].map((own) => {
      const timeline: Timeline = { periods: [], findings: [] };
      for (const run of own) addRun(timeline, run);
      const latest = own.at(-1) as StoredRun;
      const { api, source } = latest.setup;
      const sharesId = presentCards > 1 && device.state === 'present';
      const columns = { idDigest, ...device, api: api ?? '', source, sharesId, ...endOf(timeline, latest) };
      return { columns, timeline, runs: own };
    }),
  );
}
