import type { UsageRecord } from '@tare/schema';
import { addUsage, type Store } from '@tare/store';

export * from './usage-records.ts';

export function addRecords(store: Store, records: UsageRecord[], agent = 'lab-01') {
  return addUsage(
    store,
    records.map((record) => ({ agent, record })),
  );
}
