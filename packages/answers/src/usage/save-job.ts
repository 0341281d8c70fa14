import { formatBytes, InputError, workloadFromFields } from '@tare/schema';
import { readSnapshot, type SavedWorkload, type Store, saveWorkload } from '@tare/store';
import * as z from 'zod';
import { readingOfDevice } from '../query/devices.ts';
import { cohortLookupOf } from '../query/models.ts';
import { findJob, type WatchedJob } from './jobs.ts';
import type { KnownCard } from './scope.ts';

export const saveJobSchema = z.strictObject({
  name: z.string().optional().describe("By default the program's name and the job's id."),
  replace: z.boolean().optional().describe('Replaces a workload of that name.'),
});

export interface SavedJob extends SavedWorkload {
  /** What the size rests on, and what it leaves out. */
  notes: string[];
}

/** As measured on the card itself, or else the smallest on its model, so that the size errs on the safe side. */
function bareContextBytes(store: Store, { series, model, basis }: KnownCard): number | null {
  const own = series.length > 0 ? readingOfDevice(series).figures.contextBytes : null;
  if (own !== null) return own;
  const cohortOf = cohortLookupOf(store);
  const known = [...readSnapshot(store).devices.values()].map(readingOfDevice).flatMap(({ setup, figures }) => {
    const { cohort } = cohortOf(setup);
    return cohort.model === model.name && cohort.basis === basis ? (figures.contextBytes ?? []) : [];
  });
  return known.length > 0 ? Math.min(...known) : null;
}

/** Why a job says nothing of its need, or null. */
export function reasonNotToSave({ peakBytes, fixedShare }: WatchedJob): string | null {
  if (!peakBytes) return 'the driver did not say how much memory it held';
  if (!fixedShare) return null;
  return 'it takes a fixed share of any card, so its peak tells nothing of its need. Run it once with preallocation off, or describe it to `tare fit`';
}

export function usualWorkloadName({ id, process, basis }: WatchedJob): string {
  return `${process?.slice(0, 100) ?? 'job'} ${id}${basis === 'simulated' ? ' (simulated)' : ''}`;
}

export function saveJob(store: Store, id: string, { name, replace }: z.output<typeof saveJobSchema>): SavedJob {
  const { job, cards: [card] = [] } = findJob(store, id) ?? {};
  if (!job || !card) throw new InputError(`there is no job ${id}: \`tare jobs\` lists them`);
  const reason = reasonNotToSave(job);
  if (reason) throw new InputError(`job ${id} cannot be saved: ${reason}`);
  const contextBytes = bareContextBytes(store, card);
  const size = Math.max(0, (job.peakBytes ?? 0) - (contextBytes ?? 0));
  const base = {
    arrays: [{ name: 'recorded peak', size, count: 1, split: true }],
    localBytesPerThread: 0,
    processes: 1,
  };
  const workload = workloadFromFields({ name: name?.trim() || usualWorkloadName(job) }, { base });
  const notes = [
    `The job peaked at ${formatBytes(job.peakBytes)} on ${job.basis === 'simulated' ? 'a simulated ' : ''}${job.model}.`,
    contextBytes === null
      ? "This model's bare context is not known, so it is still in the size, and `tare fit` errs on the safe side."
      : `The size is that less a bare context (${formatBytes(contextBytes)}), which \`tare fit\` adds for each card.`,
    job.deviceIds.length > 1 ? `It ran on ${job.deviceIds.length} cards, and this is its need on the fullest.` : [],
    job.state === 'ended' ? [] : 'It has not ended, and may yet take more.',
  ];
  return { ...saveWorkload(store, workload, { replace }), notes: notes.flat() };
}
