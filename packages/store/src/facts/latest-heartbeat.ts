import { eq, getTableColumns, sql } from 'drizzle-orm';
import { perStore, type Store } from '../store.ts';
import { heartbeats } from '../tables/fleet.ts';

const MISSED_HEARTBEATS = 3;
/** Heartbeats are committed in batches, and a loaded host sends them late. */
const GRACE_MS = 5000;

export type LatestHeartbeat = Omit<typeof heartbeats.$inferSelect, 'body'>;

const selectLatest = perStore(({ db }) => {
  const { body: _, ...columns } = getTableColumns(heartbeats);
  return db
    .select(columns)
    .from(heartbeats)
    .where(eq(heartbeats.agent, sql.placeholder('agent')))
    .prepare();
});

export function readLatest(store: Store, agent: string): LatestHeartbeat | undefined {
  return selectLatest(store).get({ agent });
}

/** For how long after a heartbeat its sender counts as online. */
export function onlineForMs(intervalSeconds: number): number {
  return MISSED_HEARTBEATS * intervalSeconds * 1000 + GRACE_MS;
}

/** Whether an agent runs, and sees a card of this id. One that ran once has ended, and says nothing of now. */
export function holdsNow(store: Store, agent: string, deviceId: string, nowMs: number): boolean {
  const latest = readLatest(store, agent);
  if (!latest || latest.once || nowMs - latest.receivedAtMs > onlineForMs(latest.intervalSeconds)) return false;
  return latest.cards.some(({ id }) => id === deviceId);
}
