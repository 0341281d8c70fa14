import { randomUUID } from 'node:crypto';
import { countOf } from '@tare/analysis';
import { type Heartbeat, InputError, type ProbeRequest } from '@tare/schema';
import { and, count, eq, gte } from 'drizzle-orm';
import { perStore, type Store } from '../store.ts';
import { series } from '../tables/derived.ts';
import { endedRequests, probeRequests } from '../tables/fleet.ts';
import { reports } from '../tables/reports.ts';
import { listAgents } from './agents.ts';

export type EndedRequest = typeof endedRequests.$inferSelect;

function requireAgent(store: Store, agent: string): void {
  if (listAgents(store).some(({ name }) => name === agent)) return;
  throw new InputError(`no enrolled agent is named ${agent}: \`tare hosts\` lists them`);
}

/** Asks an agent to measure its cards once they are idle. A request that still waits is merged into this one. */
export function requestProbe(store: Store, agent: string, probes?: string[]): void {
  store.transaction(() => {
    requireAgent(store, agent);
    const waiting = store.db.select().from(probeRequests).where(eq(probeRequests.agent, agent)).get();
    const earlier = waiting ? waiting.probes : [];
    const merged = probes && earlier ? [...new Set([...earlier, ...probes])] : null;
    const request = { agent, id: randomUUID(), probes: merged, requestedAtMs: Date.now() };
    store.db
      .insert(probeRequests)
      .values(request)
      .onConflictDoUpdate({ target: probeRequests.agent, set: request })
      .run();
  });
}

function keepEnded({ db }: Store, row: EndedRequest): void {
  db.insert(endedRequests).values(row).onConflictDoUpdate({ target: endedRequests.agent, set: row }).run();
}

/** False where none was waiting. A run that has begun goes on to its end. */
export function cancelRequest(store: Store, agent: string): boolean {
  return store.transaction(() => {
    requireAgent(store, agent);
    const request = store.db.delete(probeRequests).where(eq(probeRequests.agent, agent)).returning().get();
    if (request)
      keepEnded(store, { ...request, endedAtMs: Date.now(), state: 'cancelled', outcome: null, isAgentTold: false });
    return request !== undefined;
  });
}

/** A 0.1.0 agent does not say how a request ended. */
function countReports({ db }: Store, agent: string, sinceMs: number): string {
  const isSince = and(eq(series.host, agent), gte(reports.measuredAtMs, sinceMs));
  const total = db
    .select({ total: count() })
    .from(series)
    .innerJoin(reports, eq(reports.seriesId, series.id))
    .where(isSince)
    .get()?.total;
  return total
    ? `${countOf(total, 'report')} came.`
    : 'No report had come by then: `tare doctor` on the host says what it finds.';
}

export function noteFinishedRequest(store: Store, agent: string, heartbeat: Heartbeat, atMs: number): void {
  const { db } = store;
  const id = heartbeat.finishedRequestId;
  if (id === null) return;
  const isFinished = and(eq(probeRequests.agent, agent), eq(probeRequests.id, id));
  const request = db.delete(probeRequests).where(isFinished).returning().get();
  if (request) {
    const outcome = heartbeat.requestOutcome ?? countReports(store, agent, request.requestedAtMs);
    keepEnded(store, { ...request, endedAtMs: atMs, state: 'finished', outcome, isAgentTold: true });
  } else {
    const isCancelled = and(
      eq(endedRequests.agent, agent),
      eq(endedRequests.id, id),
      eq(endedRequests.isAgentTold, false),
    );
    db.update(endedRequests).set({ isAgentTold: true }).where(isCancelled).run();
  }
}

const statements = perStore(({ db }) => ({
  waiting: db.select().from(probeRequests).prepare(),
  cancelled: db.select().from(endedRequests).where(eq(endedRequests.isAgentTold, false)).prepare(),
}));

export function listRequests(store: Store): (ProbeRequest & { agent: string })[] {
  return statements(store).waiting.all();
}

/** Those that their agents may still hold. */
export function listCancelledRequests(store: Store): { agent: string; id: string }[] {
  return statements(store).cancelled.all();
}
