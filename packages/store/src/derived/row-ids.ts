import type { Setup } from '@tare/analysis';
import { and, eq, notExists, sql } from 'drizzle-orm';
import { deviceKeyOf } from '../facts/identity.ts';
import { placeholders } from '../statements.ts';
import { perStore, type Store } from '../store.ts';
import { series } from '../tables/derived.ts';
import { reports, setups } from '../tables/reports.ts';
import type { IndexedReport } from './runs.ts';

const { placeholder } = sql;

const statements = perStore(({ db }) => ({
  findSetup: db
    .select({ id: setups.id })
    .from(setups)
    .where(eq(setups.fingerprint, placeholder('fingerprint')))
    .prepare(),
  findSeries: db
    .select({ id: series.id })
    .from(series)
    .where(
      and(
        eq(series.idDigest, placeholder('idDigest')),
        eq(series.api, placeholder('api')),
        eq(series.source, placeholder('source')),
      ),
    )
    .prepare(),
  addSeries: db
    .insert(series)
    .values(placeholders(['idDigest', 'deviceKey', 'api', 'source', 'deviceId']))
    .prepare(),
}));

const SETUP_COLUMNS = [
  ...['source', 'api', 'name', 'vendor', 'kind', 'pciId', 'pciRevision', 'boardName', 'totalBytes', 'partitionKind'],
  ...['partitionProfile', 'migEnabled', 'ecc', 'driver', 'firmware', 'kernelModule', 'os', 'kernel', 'display'],
] as (keyof Omit<Setup, 'id'>)[];

export function fingerprintOf(setup: Omit<Setup, 'id'>): string {
  return JSON.stringify(SETUP_COLUMNS.map((name) => setup[name]));
}

export function setupIdOf(store: Store, setup: Omit<Setup, 'id'>): number {
  const fingerprint = fingerprintOf(setup);
  const found = statements(store).findSetup.get({ fingerprint });
  if (found) return found.id;
  return Number(
    store.db
      .insert(setups)
      .values({ ...setup, fingerprint })
      .run().lastInsertRowid,
  );
}

export function addSeries(
  store: Store,
  indexed: Pick<IndexedReport, 'idDigest' | 'deviceId' | 'setup'>,
  deviceKey: string,
): number {
  const { idDigest, deviceId, setup } = indexed;
  const row = { idDigest, deviceKey, deviceId, api: setup.api ?? '', source: setup.source };
  return Number(statements(store).addSeries.run(row).lastInsertRowid);
}

/** A series of the report's id. If several cards go by that id, deriving them moves the report to its own. */
export function seriesIdOf(store: Store, indexed: IndexedReport): number {
  const { idDigest, deviceId, host, setup } = indexed;
  const found = statements(store).findSeries.get({ idDigest, api: setup.api ?? '', source: setup.source });
  return found?.id ?? addSeries(store, indexed, deviceKeyOf(deviceId, host, setup.source));
}

export function removeUnusedSetups({ db }: Store): void {
  db.delete(setups)
    .where(notExists(db.select({ seq: reports.seq }).from(reports).where(eq(reports.setupId, setups.id))))
    .run();
}
