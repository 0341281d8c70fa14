import { countOf, formatHours, formatMinute } from '@tare/analysis';
import { schedulerNameOf, type WatchedJob } from '@tare/answers';
import { formatBytes, formatShare } from '@tare/schema';
import { useRequestContext } from 'hono/jsx-renderer';
import { Badge, type Column, type SiteEnv, Table, type View } from '../frame/mod.ts';

export function JobState({ state }: Pick<WatchedJob, 'state'>): View {
  if (state === 'ended') return <Badge>ended</Badge>;
  return state === 'running' ? <Badge tone="good">running</Badge> : <Badge tone="warn">no longer watched</Badge>;
}

function Peak({ peakBytes, limitBytes, fixedShare }: WatchedJob): View {
  const share = peakBytes !== null && limitBytes && `${formatShare(Math.min(1, peakBytes / limitBytes))} of the card`;
  return (
    <>
      {formatBytes(peakBytes)}
      <small>{fixedShare ? 'a fixed share' : share}</small>
    </>
  );
}

interface JobTableProps {
  caption: string;
  jobs: WatchedJob[];
  empty: string;
  /** The heads sort the page's list. */
  sorts?: boolean;
}

export function JobTable({ caption, jobs, empty, sorts }: JobTableProps): View {
  const sort = (key: string): string | undefined => (sorts ? key : undefined);
  const user: Column<WatchedJob> = { head: 'User', sort: sort('user'), cell: (job) => job.user ?? '–' };
  return (
    <Table
      caption={caption}
      rows={jobs}
      empty={empty}
      columns={[
        {
          head: 'Job',
          cell: (job) => (
            <span class="wordy">
              <a href={`/jobs/${job.id}`}>{job.process ?? `Job ${job.id}`}</a>
              <small>{[schedulerNameOf(job), job.basis !== 'measured' && job.basis].filter(Boolean).join(' · ')}</small>
            </span>
          ),
        },
        ...(useRequestContext<SiteEnv>().var.admin ? [user] : []),
        {
          head: 'On',
          cell: ({ model, host, deviceIds }) => (
            <span class="wordy">
              {model}
              <small>{[host, countOf(deviceIds.length, 'card')].filter(Boolean).join(' · ')}</small>
            </span>
          ),
        },
        {
          head: 'Started',
          sort: sort('startedAt'),
          cell: ({ startedAt, foundRunning }) => (
            <span class="nowrap">
              {formatMinute(startedAt)}
              {foundRunning && <small>or earlier</small>}
            </span>
          ),
        },
        { head: 'State', cell: ({ state }) => <JobState state={state} /> },
        {
          head: 'Card-hours',
          numeric: true,
          sort: sort('cardHours'),
          cell: ({ cardHours, busyHours }) => (
            <>
              {formatHours(cardHours)}
              {cardHours > 0 && <small>{formatShare(busyHours / cardHours)} busy</small>}
            </>
          ),
        },
        { head: 'Peak', numeric: true, sort: sort('peakBytes'), cell: (job) => <Peak {...job} /> },
      ]}
    />
  );
}
