import { brotliDecompressSync } from 'node:zlib';
import type { StoredSource } from '@tare/analysis';
import { messageOf, OperationError, parseReportQuickly, type Report } from '@tare/schema';
import { eq, sql } from 'drizzle-orm';
import { perStore, type Store } from '../store.ts';
import { series } from '../tables/derived.ts';
import { type Origin, reportBodies, reports } from '../tables/reports.ts';

export interface StoredReport {
  /** The report's number in the store, in the order of arrival. */
  seq: number;
  agent: string;
  origin: Origin;
  source: StoredSource;
  /** The agent's name, or for a file the name that the report gives. */
  host: string | null;
  /** Names the device's page, /devices/KEY. */
  deviceKey: string;
  report: Report;
}

export const REPAIR_ADVICE = '`tare check` looks for damage, and `tare check --repair` mends what it can';

export class DamagedReportError extends OperationError {
  constructor(
    readonly reportId: string,
    readonly reason: string,
  ) {
    super(`report ${reportId} is damaged in the store (${reason}). ${REPAIR_ADVICE}`);
  }
}

const statements = perStore(({ db }) => {
  const { seq, id, agent, origin, source, host, setupId } = reports;
  return {
    bySeq: db
      .select({ id, agent, origin, source, host, setupId, deviceKey: series.deviceKey, body: reportBodies.body })
      .from(reports)
      .leftJoin(series, eq(series.id, reports.seriesId))
      .leftJoin(reportBodies, eq(reportBodies.seq, seq))
      .where(eq(seq, sql.placeholder('seq')))
      .prepare(),
    byId: db
      .select({ seq, agent, origin, machine: reports.machine })
      .from(reports)
      .where(eq(id, sql.placeholder('id')))
      .orderBy(seq)
      .prepare(),
  };
});

/** Throws a DamagedReportError unless the body is the valid report of that id. */
export function decodeBody(id: string, body: Buffer | null): { json: string; report: Report } {
  try {
    if (!body) throw new Error('its body is missing');
    const json = brotliDecompressSync(body).toString();
    // Parsing gives a report from an older release the fields that it lacks.
    const report = parseReportQuickly(JSON.parse(json));
    if (report.id !== id) throw new Error("its body is another report's");
    return { json, report };
  } catch (error) {
    throw new DamagedReportError(id, messageOf(error).slice(0, 200));
  }
}

/** With its JSON as it was stored. Null if it has gone, as with an undone import. */
export function readReportJson(store: Store, seq: number): (StoredReport & { json: string; setupId: number }) | null {
  const row = statements(store).bySeq.get({ seq });
  if (!row) return null;
  const { id, body, deviceKey, ...filing } = row;
  return { seq, ...filing, deviceKey: deviceKey ?? '', ...decodeBody(id, body) };
}

export function readReport(store: Store, seq: number): StoredReport {
  const stored = readReportJson(store, seq);
  if (!stored) throw new DamagedReportError(`number ${seq}`, 'it is no longer there');
  return stored;
}

/** Null for a damaged report, so that it costs only itself. */
export function readSoundReport(store: Store, seq: number): StoredReport | null {
  try {
    return readReport(store, seq);
  } catch (error) {
    if (error instanceof DamagedReportError) return null;
    throw error;
  }
}

/** Ids are unique for each agent, so several reports can have one. The first to arrive comes first. */
export function findSenders(
  store: Store,
  id: string,
): Pick<typeof reports.$inferSelect, 'seq' | 'agent' | 'origin' | 'machine'>[] {
  return statements(store).byId.all({ id });
}

/** With no agent named, the first to arrive is meant. */
export function findReport(store: Store, id: string, agent?: string): StoredReport | null {
  const match = findSenders(store, id).find((row) => agent === undefined || row.agent === agent);
  return match ? readReport(store, match.seq) : null;
}
