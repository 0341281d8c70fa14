import { setTimeout } from 'node:timers/promises';
import type { Store } from './store.ts';

const RETRY_MS = 5;

/**
 * `store.transaction` for a thread that has other work. SQLite has one writer, and waits for another process's write by
 * sleeping, which would stop the whole thread. This waits as long as SQLite would, while the event loop goes on.
 */
export async function transactionWhenFree<Result>(store: Store, work: () => Result): Promise<Result> {
  const timeoutMs = store.sqlite.pragma('busy_timeout', { simple: true }) as number;
  const deadlineMs = performance.now() + timeoutMs;
  for (;;) {
    store.sqlite.pragma('busy_timeout = 0');
    try {
      return store.transaction(work);
    } catch (error) {
      // Only taking the lock can fail in this way, so `work` has not run.
      const isLocked = (error as { code?: string }).code?.startsWith('SQLITE_BUSY');
      if (!isLocked || performance.now() >= deadlineMs) throw error;
    } finally {
      store.sqlite.pragma(`busy_timeout = ${timeoutMs}`);
    }
    await setTimeout(RETRY_MS);
  }
}
