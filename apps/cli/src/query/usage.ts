import { formatHours, formatMinute } from '@tare/analysis';
import {
  type CardTimeline,
  describePeriod,
  describeUnlisted,
  nameOfUsageItem,
  type Page,
  type SavedJob,
  saveJob,
  schedulerNameOf,
  USUAL_DAYS,
  type Usage,
  type UsageItem,
  type WatchedJob,
} from '@tare/answers';
import { formatBytes, formatShare } from '@tare/schema';
import type { Command } from 'commander';
import { printLine, printTable } from '../output.ts';
import { actAndPrint } from './record.ts';

/** A column whose head is null is left out. One that holds figures says so. */
type Column<Row> = [head: string | null, cell: (row: Row) => string | null, holds?: 'figures'];

function printRows<Row>(rows: Row[], all: Column<Row>[]): void {
  const columns = all.filter(([head]) => head !== null);
  printTable(
    rows.map((row) => columns.map(([, cell]) => cell(row) ?? '-')),
    {
      head: columns.map(([head]) => head as string),
      alignRight: columns.flatMap(([, , holds], index) => (holds ? index : [])),
    },
  );
}

const bytes = (value: number | null): string | null => (value === null ? null : formatBytes(value));

function printHowToGetUsage(): void {
  printLine('Usage comes from running agents, within five minutes: `tare up` here, or `tare agent` on other machines.');
  printLine(
    `\`--since\` looks further back than ${USUAL_DAYS} days, and \`--source simulated\` shows simulated cards.`,
  );
}

export function printUsage(usage: Usage): void {
  const { items, by, fleet } = usage;
  if (fleet.cards === 0) {
    printLine(`No such card was watched ${describePeriod(usage)}.`);
    printHowToGetUsage();
    return;
  }
  const when = (isShown: boolean, head: string): string | null => (isShown ? head : null);
  const ofCards = (head: string): string | null => when(by !== 'user', head);
  printLine(`Card-hours ${describePeriod(usage)} (UTC).${items.length === 0 ? ' No job was seen.' : ''}`);
  printRows<UsageItem>(items, [
    [by.replace(/^label:/, '').replace(/^./, (letter) => letter.toUpperCase()), (item) => nameOfUsageItem(item, by)],
    [when(by === 'card', 'Host'), (item) => item.host],
    [when(by === 'card', 'Model'), (item) => item.model],
    [when(by !== 'card', by === 'user' ? 'Jobs' : 'Cards'), (item) => `${item.cards ?? item.jobs}`, 'figures'],
    [by === 'user' ? 'Held' : 'Watched', (item) => formatHours(item.cardHours), 'figures'],
    [
      'Busy',
      (item) => `${formatHours(item.busyHours)} (${formatShare(item.busyHours / (item.cardHours || 1))})`,
      'figures',
    ],
    ['Held idle', (item) => formatHours(item.heldIdleHours), 'figures'],
    [ofCards('Idle'), (item) => formatHours(item.idleHours), 'figures'],
    [ofCards('Gaps'), (item) => formatHours(item.unwatchedHours), 'figures'],
    ['Fixed share', (item) => formatHours(item.fixedShareHours), 'figures'],
    [when(by === 'model', 'All taken'), (item) => formatHours(item.allTakenHours ?? 0), 'figures'],
    ['p95', (item) => bytes(item.p95Bytes), 'figures'],
    ['Peak', (item) => bytes(item.peakBytes), 'figures'],
    [ofCards('Can give'), (item) => bytes(item.limitBytes), 'figures'],
    [when(fleet.basis !== 'measured', 'Basis'), (item) => item.basis],
  ]);
  if (fleet.fixedShareHours > 0) printLine('p95 leaves out the jobs that take a fixed share of any card.');
  const unlisted = describeUnlisted(fleet);
  if (unlisted) printLine(unlisted);
}

export function printJobs({ items }: Page<WatchedJob>): void {
  if (items.length === 0) {
    printLine('No job matches.');
    printHowToGetUsage();
  }
  const ifAny = (has: (job: WatchedJob) => unknown, head: string): string | null => (items.some(has) ? head : null);
  printRows<WatchedJob>(items, [
    ['Id', (job) => `${job.id}`, 'figures'],
    [ifAny((job) => job.user, 'User'), (job) => job.user],
    [ifAny((job) => job.process, 'Program'), (job) => job.process],
    [ifAny(schedulerNameOf, 'Scheduler'), schedulerNameOf],
    [ifAny((job) => job.host, 'Host'), (job) => job.host],
    ['Cards', (job) => `${job.deviceIds.length} × ${job.model}`],
    ['Started', (job) => `${formatMinute(job.startedAt)}${job.foundRunning ? ' or earlier' : ''}`],
    ['Ended', (job) => (job.endedAt ? formatMinute(job.endedAt) : job.state)],
    ['Card-hours', (job) => formatHours(job.cardHours), 'figures'],
    ['Mean', (job) => bytes(job.meanBytes), 'figures'],
    ['Peak', (job) => bytes(job.peakBytes), 'figures'],
    [ifAny((job) => job.fixedShare, ''), (job) => (job.fixedShare ? 'fixed share' : '')],
    [ifAny((job) => job.basis !== 'measured', 'Basis'), (job) => job.basis],
  ]);
}

export function printTimeline({ items, basis }: CardTimeline): void {
  if (items.length === 0) {
    printLine('The card was not watched in this period.');
    printHowToGetUsage();
  }
  const withUnit = (value: number | null, unit: string): string | null => (value === null ? null : `${value}${unit}`);
  printRows<CardTimeline['items'][number]>(items, [
    ['From (UTC)', (point) => formatMinute(point.at)],
    ['Watched', (point) => formatHours(point.watchedHours), 'figures'],
    ['Busy', (point) => formatHours(point.busyHours), 'figures'],
    ['Held idle', (point) => formatHours(point.heldIdleHours), 'figures'],
    ['Mean', (point) => bytes(point.meanBytes), 'figures'],
    ['Peak', (point) => bytes(point.peakBytes), 'figures'],
    ['Utilisation', (point) => withUnit(point.meanUtilizationPercent, '%'), 'figures'],
    ['Power', (point) => withUnit(point.meanPowerWatts, ' W'), 'figures'],
    [basis === 'measured' ? null : 'Basis', () => basis],
  ]);
}

function printSaved({ name, notes }: SavedJob): void {
  printLine(`Saved the workload "${name}". \`tare workloads\` lists it.`);
  for (const note of notes) printLine(note);
}

export function addJobCommands(program: Command): void {
  program.commands
    .find((command) => command.name() === 'jobs')
    ?.command('save')
    .description("save a job's peak as a workload, for `tare fit` and `tare buy`")
    .argument('<id>', 'as `tare jobs` lists it')
    .option('--name <name>', "the workload's name")
    .option('--replace', 'replace a workload of that name')
    .action(async (id: string, { name, replace }, command) => {
      const body = { name, replace };
      const path = `/api/v1/jobs/${encodeURIComponent(id)}/workload`;
      await actAndPrint(command, [path, { body }], (store) => saveJob(store, id, body), printSaved);
    });
}
