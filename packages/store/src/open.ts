import { referenceReports } from '@tare/catalog';
import { messageOf, OperationError } from '@tare/schema';
import { bringUpToDate, runSteps, type StepProgress } from './derived/rebuild.ts';
import { replaceReferenceReports } from './reports/reference.ts';
import { openTables, type Store } from './store.ts';

const PROGRESS_EVERY_MS = 2000;

/** Tells standard error how far long work has come. Work that is soon done prints nothing. */
export function showProgress(task: string): (progress: StepProgress) => void {
  let shownAtMs = performance.now();
  return ({ stage, share }) => {
    if (performance.now() - shownAtMs < PROGRESS_EVERY_MS) return;
    shownAtMs = performance.now();
    process.stderr.write(`${task}: ${stage}, ${Math.floor(100 * share)}%\n`);
  };
}

/** Opens the directory's database, creating or upgrading it. One from a newer Tare is refused untouched. */
export function openDatabase(dataDir: string): Store {
  const store = openTables(dataDir);
  try {
    runSteps(bringUpToDate(store), showProgress('Upgrading the store, which goes on from here if it is stopped'));
    return store;
  } catch (error) {
    store.close();
    const isTaken = (error as { code?: string }).code === 'SQLITE_BUSY';
    const cause = isTaken
      ? 'another Tare is writing to it, or upgrading it. Try again when that ends'
      : messageOf(error);
    throw new OperationError(`cannot upgrade ${store.path}: ${cause}. Nothing is lost`, { cause: error });
  }
}

/** Opens the store in a data directory, with the reference results of this release in it. */
export function openStore(dataDir: string): Store {
  const store = openDatabase(dataDir);
  replaceReferenceReports(store, referenceReports());
  return store;
}
