import { openStore, type Store } from '@tare/store';

export function withStore<Result>(dataDir: string, work: (store: Store) => Result): Result {
  const store = openStore(dataDir);
  try {
    return work(store);
  } finally {
    store.close();
  }
}
