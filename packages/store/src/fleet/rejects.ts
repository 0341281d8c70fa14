import { count, desc, eq, lte, sql } from 'drizzle-orm';
import type { Store } from '../store.ts';
import { rejects } from '../tables/fleet.ts';

/** So that one noisy agent neither fills the disk nor pushes out the others' rejects. */
const KEPT_PER_AGENT = 100;
const KEPT_IN_ALL = 100_000;
const EXCERPT_BYTES = 1024;

/** A message that was not stored. */
export interface Reject {
  id: number;
  agent: string;
  receivedAt: string;
  reason: string;
  sizeBytes: number;
  /** The start of the message. */
  excerpt: string;
}

export function addReject({ db }: Store, agent: string, reason: string, body: Uint8Array): void {
  const excerpt = new TextDecoder().decode(body.subarray(0, EXCERPT_BYTES));
  const row = { agent, reason, excerpt, sizeBytes: body.length, receivedAtMs: Date.now() };
  const id = Number(db.insert(rejects).values(row).run().lastInsertRowid);
  const lastToGo = sql`(select id from rejects where agent = ${agent} order by id desc limit 1 offset ${KEPT_PER_AGENT})`;
  db.delete(rejects).where(sql`agent = ${agent} and id <= ${lastToGo}`).run();
  db.delete(rejects)
    .where(lte(rejects.id, id - KEPT_IN_ALL))
    .run();
}

/** Newest first. */
export function listRejects({ db }: Store, { agent, limit = 100 }: { agent?: string; limit?: number } = {}): Reject[] {
  return db
    .select()
    .from(rejects)
    .where(agent === undefined ? undefined : eq(rejects.agent, agent))
    .orderBy(desc(rejects.id))
    .limit(limit)
    .all()
    .map(({ receivedAtMs, ...reject }) => ({ ...reject, receivedAt: new Date(receivedAtMs).toISOString() }));
}

/** Those that are still kept. */
export function countRejects({ db }: Store): number {
  return db.select({ total: count() }).from(rejects).get()?.total ?? 0;
}

export interface RecentRejects {
  agent: string;
  total: number;
  firstAtMs: number;
  lastId: number;
  /** The last one's. */
  reason: string;
}

export function countRecentRejects({ sqlite }: Store, sinceMs: number): RecentRejects[] {
  const query = `select recent.*, reason from (
      select agent, count(*) as total, min(received_at_ms) as firstAtMs, max(id) as lastId
      from rejects where received_at_ms >= ? group by agent
    ) as recent join rejects on id = lastId`;
  return sqlite.prepare<[number], RecentRejects>(query).all(sinceMs);
}
