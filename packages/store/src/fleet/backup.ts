import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, openSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { InputError, messageOf, OperationError } from '@tare/schema';
import { runSteps } from '../derived/rebuild.ts';
import { checkStore, type StoreCheck } from '../maintenance/check.ts';
import { showProgress } from '../open.ts';
import { removeSessionsFromCopy } from '../sessions/sessions.ts';
import { openCopy, type Store } from '../store.ts';

/** Reads back every report of a copy. The damage that it finds may be the store's own. */
function checkCopy(path: string): StoreCheck {
  const copy = openCopy(path);
  try {
    return runSteps(checkStore(copy), showProgress('Checking the backup'));
  } finally {
    copy.close();
  }
}

export interface Backup extends StoreCheck {
  file: string;
}

/**
 * Writes a consistent copy while others go on writing, and checks it. An earlier file is replaced only by a complete and
 * sound one: a damaged copy gets a name of its own beside it.
 */
export function backUp(store: Store, file: string): Backup {
  if (existsSync(file)) {
    const live = ['', '-wal', '-shm'].map((suffix) => realpathSync(store.path) + suffix);
    if (live.includes(realpathSync(file))) throw new InputError(`${file} is the store itself: name another file`);
    if (!statSync(file).isFile()) throw new InputError(`${file} is not a file: name the backup, as in tare-backup.db`);
  }
  const draft = `${file}.${randomUUID()}.tmp`;
  let handle: number | undefined;
  try {
    // SQLite accepts an empty file as the target, which lets its mode be set before it holds anything.
    handle = openSync(draft, 'wx', 0o600);
    store.sqlite.prepare('vacuum into ?').run(draft);
    removeSessionsFromCopy(draft);
    fsyncSync(handle);
    const check = checkCopy(draft);
    const target = check.items.length > 0 && existsSync(file) ? `${file}.damaged` : file;
    renameSync(draft, target);
    return { ...check, file: target };
  } catch (error) {
    if (handle !== undefined) rmSync(draft, { force: true });
    throw new OperationError(`cannot write the backup ${file}: ${messageOf(error).replace(draft, file)}`);
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}
