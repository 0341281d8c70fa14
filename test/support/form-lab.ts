import { enterQuote } from '@tare/answers';
import { workloadFromFields } from '@tare/schema';
import { type Store, saveWorkload } from '@tare/store';
import { cardReport } from './reports.ts';
import { addSent, beat, storeOf } from './store.ts';
import { addRecords, usageRecord } from './usage.ts';

export function saveGrid(store: Store, name: string, grid = '64x64x64') {
  return saveWorkload(store, workloadFromFields({ name, grid, array: ['1 x float32'] }), { replace: true });
}

/** A store that gives each of the site's forms something to act on. Job 1 is the user `ada`'s. */
export function formLab(dataDir?: string) {
  const store = storeOf([], [], dataDir);
  const corrupt = cardReport({ host: 'lab-0', findings: ['corruption'] });
  addSent(store, [corrupt]);
  beat(store, 'lab-0', [corrupt], { intervalSeconds: 600 });
  addRecords(store, [usageRecord(Date.now() - 3_600_000, 0)], 'lab-0');
  for (const name of ['first', 'second']) saveGrid(store, name);
  enterQuote(store, 'L4', '2100', { note: 'Acme' });
  return store;
}
