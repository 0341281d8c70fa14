import Database from 'better-sqlite3';
import { and, eq, gt, lte } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/better-sqlite3';
import type { Store } from '../store.ts';
import { sessions } from './tables.ts';

export type StoredSession = typeof sessions.$inferSelect;

/** Also clears away the sessions that have run out. */
export function addSession(store: Store, key: string, endsAtMs: number): void {
  store.transaction(() => {
    store.db.delete(sessions).where(lte(sessions.endsAtMs, Date.now())).run();
    store.db.insert(sessions).values({ key, endsAtMs }).run();
  });
}

/** Undefined for one that has run out or was ended. */
export function findSession({ db }: Store, key: string): StoredSession | undefined {
  const isLive = and(eq(sessions.key, key), gt(sessions.endsAtMs, Date.now()));
  return db.select().from(sessions).where(isLive).get();
}

export function removeSession({ db }: Store, key: string): void {
  db.delete(sessions).where(eq(sessions.key, key)).run();
}

export function writeLastChange({ db }: Store, key: string, lastChange: unknown): void {
  db.update(sessions).set({ lastChange }).where(eq(sessions.key, key)).run();
}

/** Restoring a backup must not bring back a session that was ended after it was made. */
export function removeSessionsFromCopy(path: string): void {
  const copy = new Database(path);
  try {
    drizzle(copy).delete(sessions).run();
  } finally {
    copy.close();
  }
}
