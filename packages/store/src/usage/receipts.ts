import { splitUsageRecordId } from '@tare/schema';
import { and, desc, eq, lte, sql } from 'drizzle-orm';
import { perStore, type Store } from '../store.ts';
import { prepareUpsert } from '../upsert.ts';
import { usageReceipts } from './tables.ts';

const statements = perStore((store) => {
  const { agent, run, firstSequence } = usageReceipts;
  const ofRun = and(eq(agent, sql.placeholder('agent')), eq(run, sql.placeholder('run')));
  return {
    nearest: store.db
      .select()
      .from(usageReceipts)
      .where(and(ofRun, lte(firstSequence, sql.placeholder('sequence'))))
      .orderBy(desc(firstSequence))
      .limit(1)
      .prepare(),
    takeStartingAt: store.db
      .delete(usageReceipts)
      .where(and(ofRun, eq(firstSequence, sql.placeholder('sequence'))))
      .returning()
      .prepare(),
    write: prepareUpsert(store, usageReceipts, [agent, run, firstSequence]),
  };
});

/** Notes a record's id, and joins the ranges on either side of it. False if it was noted before. */
export function noteFirstArrival(store: Store, agent: string, id: string): boolean {
  const { nearest, takeStartingAt, write } = statements(store);
  const { run, sequence } = splitUsageRecordId(id);
  const before = nearest.get({ agent, run, sequence });
  if (before && before.lastSequence >= sequence) return false;
  const after = takeStartingAt.get({ agent, run, sequence: sequence + 1 });
  const firstSequence = before?.lastSequence === sequence - 1 ? before.firstSequence : sequence;
  write({ agent, run, firstSequence, lastSequence: after?.lastSequence ?? sequence });
  return true;
}
