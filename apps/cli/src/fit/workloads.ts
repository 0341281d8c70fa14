import { basename, extname } from 'node:path';
import { describeWorkload } from '@tare/analysis';
import type { WorkloadFields } from '@tare/schema';
import { listWorkloads, removeWorkload, type SavedWorkload, saveWorkload } from '@tare/store';
import type { GlobalOptions } from '../options.ts';
import { printJson, printLine, printTable } from '../output.ts';
import { askServer } from '../server.ts';
import { withStore } from '../with-store.ts';
import { readJobFlags, readJobSource } from './read-job.ts';

interface Flags extends GlobalOptions {
  server?: string;
}

const ROUTE = '/api/v1/workloads';

export async function runListWorkloads({ server, dataDir, json }: Flags): Promise<void> {
  const { items } = server
    ? await askServer<{ items: SavedWorkload[] }>(server, ROUTE)
    : { items: withStore(dataDir, listWorkloads) };
  if (json) return printJson({ items });
  if (items.length === 0) return printLine('No workload is saved. Add one with `tare workloads save JOB`.');
  const rows = items.map(({ name, savedAt, workload }) => [name, savedAt.slice(0, 10), describeWorkload(workload)]);
  printTable(rows, { head: ['Name', 'Saved', 'Job'] });
}

export async function runSave(
  path: string | undefined,
  flags: Flags & WorkloadFields & { replace?: boolean },
): Promise<void> {
  const { server, replace } = flags;
  const base = path ? await readJobSource(path, flags) : undefined;
  const name = base?.model?.name ?? (path && basename(path, extname(path)));
  const workload = await readJobFlags(flags, base && { name, ...base });
  const saved = server
    ? await askServer<SavedWorkload>(server, ROUTE, { query: { replace }, body: workload })
    : withStore(flags.dataDir, (store) => saveWorkload(store, workload, { replace }));
  if (flags.json) printJson(saved);
  else printLine(`Saved "${saved.name}": ${describeWorkload(saved.workload)}`);
}

export async function runRemoveWorkload(name: string, { server, dataDir, json }: Flags): Promise<void> {
  const removed = server
    ? await askServer<SavedWorkload>(server, `${ROUTE}/${encodeURIComponent(name)}`, { method: 'DELETE' })
    : withStore(dataDir, (store) => removeWorkload(store, name));
  if (json) printJson(removed);
  else printLine(`Removed "${removed.name}": ${describeWorkload(removed.workload)}`);
}
