import type { Report } from '@tare/schema';
import { eq, inArray } from 'drizzle-orm';
import type { Store } from '../store.ts';
import { reports, setups } from '../tables/reports.ts';
import { addReports } from './add.ts';
import { removeReports } from './remove.ts';

/** Leaves exactly these reference reports in the store, and writes nothing if they are there already. */
export function replaceReferenceReports(store: Store, shipped: Report[]): void {
  const { db } = store;
  const setupIds = db.select({ id: setups.id }).from(setups).where(eq(setups.source, 'reference'));
  const isReference = inArray(reports.setupId, setupIds);
  const shippedIds = new Set(shipped.map(({ id }) => id));
  const areStored = (): boolean => {
    const stored = db.select({ id: reports.id }).from(reports).where(isReference).all();
    return stored.length === shippedIds.size && stored.every(({ id }) => shippedIds.has(id));
  };
  if (areStored()) return;

  store.transaction(() => {
    // Another process may have stored them while this one waited for the lock, and be reading them now.
    if (areStored()) return;
    removeReports(store, isReference);
    // No agent can be enrolled under a name with brackets.
    addReports(store, { origin: 'reference', agent: '(reference)' }, shipped);
  });
}
