// What the page and the terminal both say.
import { countOf, formatMinute } from '@tare/analysis';
import type { WatchedJob } from './jobs.ts';
import type { Usage } from './usage.ts';
import type { UsageItem } from './usage-item.ts';

export function nameOfUsageItem({ key }: UsageItem, by: string): string {
  return key ?? (by === 'user' ? '(no name sent)' : '(no such label)');
}

export function describePeriod({ since, until }: Usage): string {
  const end = Date.parse(until) >= Date.now() ? 'now' : formatMinute(until);
  return `from ${formatMinute(since)} to ${end}`.replaceAll(' 00:00', '');
}

export function describeUnlisted({ cardsWithoutProcesses: count }: UsageItem): string | null {
  if (count === 0) return null;
  return `On ${countOf(count, 'card')} the driver lists no processes, as in a container. The hours there count, but have no jobs or users.`;
}

export function schedulerNameOf({ scheduler, schedulerJob }: WatchedJob): string | null {
  if (schedulerJob === null) return null;
  if (scheduler === 'kubernetes') return `pod ${schedulerJob}`;
  if (scheduler === 'slurm') return `Slurm ${schedulerJob}`;
  return `${scheduler ?? 'job'} ${schedulerJob}`;
}
