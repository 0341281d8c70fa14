import { LastingFault, type Log, messageOf, pause } from '@tare/schema';
import { pruneUsage, type Store, transactionWhenFree, type UsageRetention } from '@tare/store';

const PRUNE_EVERY_MS = 3_600_000;
/** Longer than a step takes, so that ingest, the site and other processes have the store for most of the time. */
const REST_MS = 25;

/** Prunes old usage now and every hour, a short step at a time. */
export function startPruning(store: Store, retention: UsageRetention, log: Log): { stop(): Promise<void> } {
  const stopping = new AbortController();
  const { signal } = stopping;
  const fault = new LastingFault(log, 'old usage is pruned again');
  const prune = async (): Promise<void> => {
    while (!signal.aborted) {
      try {
        const steps = pruneUsage(store, retention);
        while (!signal.aborted) {
          const { done } = await transactionWhenFree(store, () => steps.next());
          if (done) break;
          await pause(REST_MS, signal);
        }
        fault.clear();
      } catch (error) {
        fault.raise(`cannot prune old usage in ${store.path}: ${messageOf(error)}`);
      }
      await pause(PRUNE_EVERY_MS, signal);
    }
  };
  const pruning = prune();
  return {
    stop(): Promise<void> {
      stopping.abort();
      return pruning;
    },
  };
}
