import { isDeepStrictEqual } from 'node:util';
import { InputError, suggestion, type Workload, workloadSchema } from '@tare/schema';
import { eq } from 'drizzle-orm';
import { perStore, type Store } from '../store.ts';
import { workloads } from './tables.ts';

export interface SavedWorkload {
  name: string;
  savedAt: string;
  workload: Workload;
}

export class NameTakenError extends InputError {}

/** Somebody saved a workload again while it was being edited. */
export class WorkloadChangedError extends InputError {
  readonly savedAt: string;

  constructor({ name, savedAt }: SavedWorkload) {
    super(`"${name}" changed while this form was open. Save again to replace that, or save a copy under a new name.`);
    this.savedAt = savedAt;
  }
}

/** Compares them as they are stored: in any order of keys, and without the fields that are undefined. */
export function isSameWorkload(first: Workload, second: Workload): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(first)), JSON.parse(JSON.stringify(second)));
}

const selectAll = perStore(({ db }) => db.select().from(workloads).orderBy(workloads.name).prepare());

function toSaved({ name, body, savedAtMs }: typeof workloads.$inferSelect): SavedWorkload {
  return { name, savedAt: new Date(savedAtMs).toISOString(), workload: workloadSchema.parse(body) };
}

export function listWorkloads(store: Store): SavedWorkload[] {
  return selectAll(store).all().map(toSaved);
}

export function readWorkload(store: Store, name: string): SavedWorkload {
  const row = store.db.select().from(workloads).where(eq(workloads.name, name)).get();
  if (row) return toSaved(row);
  const names = listWorkloads(store).map((saved) => saved.name);
  const hint = names.length > 0 ? suggestion(name, names) : 'None has been saved yet.';
  throw new InputError(`no saved workload is named "${name.slice(0, 200)}". ${hint}`);
}

/** A workload that has the same name is replaced only where `replace` says so. */
export function saveWorkload(store: Store, workload: Workload, { replace = false } = {}): SavedWorkload {
  const { name } = workload;
  if (!name) throw new InputError('a workload needs a name to be saved under.');
  const row = { name, body: workload, savedAtMs: Date.now() };
  const insert = store.db.insert(workloads).values(row);
  const upsert = replace
    ? insert.onConflictDoUpdate({ target: workloads.name, set: row })
    : insert.onConflictDoNothing();
  const isWritten = upsert.run().changes > 0;
  const saved = readWorkload(store, name);
  if (isWritten || isSameWorkload(saved.workload, workload)) return saved;
  throw new NameTakenError(`another workload is saved as "${name}". Choose a new name, or ask to replace it.`);
}

interface EditOptions {
  /** The workload that a form was opened from. With its `savedAt`, a newer version is never replaced. */
  edited?: { name: string; savedAt?: string };
  /** Of another workload that has the new name. */
  replace?: boolean;
}

/** Saves a workload in the place of the one that it was edited from, so a new name renames. */
export function saveEditedWorkload(store: Store, workload: Workload, { edited, replace }: EditOptions): SavedWorkload {
  return store.transaction(() => {
    const original = listWorkloads(store).find(({ name }) => name === edited?.name);
    if (!original) return saveWorkload(store, workload, { replace });
    if (isSameWorkload(original.workload, workload)) return original;
    if (edited?.savedAt !== undefined && edited.savedAt !== original.savedAt) throw new WorkloadChangedError(original);
    removeWorkload(store, original.name);
    return saveWorkload(store, workload, { replace });
  });
}

export function removeWorkload(store: Store, name: string): SavedWorkload {
  const saved = readWorkload(store, name);
  store.db.delete(workloads).where(eq(workloads.name, name)).run();
  return saved;
}
