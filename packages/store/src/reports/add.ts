import { brotliCompressSync, constants } from 'node:zlib';
import { fileUnder, type Report } from '@tare/schema';
import { and, eq, sql } from 'drizzle-orm';
import { derive } from '../derived/derive.ts';
import { seriesIdOf, setupIdOf } from '../derived/row-ids.ts';
import { columnsOf, DERIVED_COLUMNS, indexReport, type ReportSender, type StoredRun } from '../derived/runs.ts';
import { placeholders } from '../statements.ts';
import { perStore, type Store } from '../store.ts';
import { reportBodies, reports } from '../tables/reports.ts';
import { noteClaims } from './claims.ts';

export type { ReportSender };

export interface Arrival {
  sender: ReportSender;
  report: Report;
  /** The report's JSON, if it is at hand on one line and under the sender's name. It is then not written out again. */
  json?: Uint8Array | null;
}

export interface AddedReports {
  added: number;
  duplicates: number;
}

/** As small as zlib's fastest level, in half the time. The chunk fits most bodies, and comes from Node's pool. */
const FAST_BROTLI = {
  chunkSize: 4000,
  params: { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 14 },
};

const statements = perStore(({ db }) => ({
  findSeq: db
    .select({ seq: reports.seq })
    .from(reports)
    .where(and(eq(reports.id, sql.placeholder('id')), eq(reports.agent, sql.placeholder('agent'))))
    .prepare(),
  insertReport: db
    .insert(reports)
    .values(placeholders(['id', 'agent', 'origin', 'receivedAtMs', ...DERIVED_COLUMNS]))
    .prepare(),
  insertBody: db
    .insert(reportBodies)
    .values(placeholders(['seq', 'body']))
    .prepare(),
}));

export function seqOf(store: Store, id: string, agent: string): number | null {
  return statements(store).findSeq.get({ id, agent })?.seq ?? null;
}

/** The one way in. Stores all of the reports or none, in any order of dates, once for each agent and report id. */
export function addArrivals(store: Store, arrivals: Iterable<Arrival>): AddedReports {
  return store.transaction(() => {
    const newRuns = new Map<string, StoredRun[]>();
    const counts = { added: 0, duplicates: 0 };
    for (const arrival of arrivals) {
      const isKnown = seqOf(store, arrival.report.id, arrival.sender.agent) !== null;
      counts[isKnown ? 'duplicates' : 'added'] += 1;
      if (isKnown) continue;
      const run = insertReport(store, arrival);
      const runsOfId = newRuns.get(run.idDigest) ?? [];
      runsOfId.push(run);
      newRuns.set(run.idDigest, runsOfId);
    }
    for (const [idDigest, runs] of newRuns) noteClaims(store, idDigest, runs);
    derive(store, newRuns);
    return counts;
  });
}

export function addReports(store: Store, sender: ReportSender, batch: Report[]): AddedReports {
  return addArrivals(
    store,
    batch.map((report) => ({ sender, report })),
  );
}

function insertReport(store: Store, { sender, report, json }: Arrival): StoredRun & { idDigest: string } {
  const { insertReport, insertBody } = statements(store);
  const indexed = indexReport(sender, report);
  const seriesId = seriesIdOf(store, indexed);
  const setupId = setupIdOf(store, indexed.setup);
  const row = { id: report.id, ...sender, receivedAtMs: Date.now(), ...columnsOf(indexed, seriesId, setupId) };
  const seq = Number(insertReport.run(row).lastInsertRowid);
  // An export holds only the body, and must keep two hosts apart that give themselves one name.
  const body = json ?? JSON.stringify(sender.origin === 'agent' ? fileUnder(sender.agent, report) : report);
  insertBody.run({ seq, body: brotliCompressSync(body, FAST_BROTLI) });
  return { ...indexed, seq, seriesId, setupId };
}
