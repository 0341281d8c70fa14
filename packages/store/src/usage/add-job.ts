// Joins what one record says of a job with what is stored. No step depends on the order in which records come.
import { maxOfKnown, sumOfKnown, type TimeRange, takesFixedShare } from '@tare/analysis';
import { MiB, type UsageJob, type UsageJobCard } from '@tare/schema';
import { and, eq, getTableColumns, sql } from 'drizzle-orm';
import { perStore, type Store } from '../store.ts';
import { prepareUpsert } from '../upsert.ts';
import type { WatchedCard } from './cards.ts';
import { jobCards, jobs, usageCards } from './tables.ts';
import type { TotalUpdates } from './totals.ts';

export type JobRow = typeof jobs.$inferSelect;
export type JobCardRow = typeof jobCards.$inferSelect;
type SizedJobCard = JobCardRow & Pick<WatchedCard, 'cardBytes'>;

interface RecordContext {
  host: string;
  period: TimeRange;
  /** By device id. */
  cards: Map<string, WatchedCard>;
  totals: TotalUpdates;
}

const statements = perStore((store) => {
  const host = sql.placeholder('host');
  const name = sql.placeholder('name');
  return {
    find: store.db
      .select()
      .from(jobs)
      .where(and(eq(jobs.host, host), eq(jobs.name, name)))
      .prepare(),
    begin: store.db
      .insert(jobs)
      .values({ host, name, foundRunning: false, heldMs: 0, isFixedShare: false })
      .returning()
      .prepare(),
    cardsOf: store.db
      .select({ ...getTableColumns(jobCards), cardBytes: usageCards.cardBytes })
      .from(jobCards)
      .innerJoin(usageCards, eq(usageCards.id, jobCards.cardId))
      .where(eq(jobCards.jobId, sql.placeholder('jobId')))
      .prepare(),
    write: prepareUpsert(store, jobs, [jobs.id]),
    writeCard: prepareUpsert(store, jobCards, [jobCards.jobId, jobCards.cardId]),
  };
});

/** How long a job counts as having held a card. */
export function countedHeldMs({ heldMs, fromMs, toMs }: JobCardRow): number {
  return Math.min(heldMs, toMs - fromMs);
}

/** A known value beats an unknown one, and of two the earlier record's stands. */
function joinDescriptions(known: JobRow, job: UsageJob, isEarliest: boolean): JobRow {
  const [first, second] = isEarliest ? [job, known] : [known, job];
  return {
    ...known,
    user: first.user ?? second.user,
    process: first.process ?? second.process,
    scheduler: first.scheduler ?? second.scheduler,
    schedulerJob: first.schedulerJob ?? second.schedulerJob,
    framework: first.framework ?? second.framework,
    fixedShare: first.fixedShare ?? second.fixedShare,
    foundRunning: first.foundRunning,
  };
}

function joinJob(known: JobRow, job: UsageJob, period: TimeRange): JobRow {
  const endedByMs = maxOfKnown(known.endedByMs, job.ended ? period.toMs : null);
  const hasOnlyEnded = job.ended && job.lastSeenMs === 0 && job.cards.every(({ heldMs }) => heldMs === 0);
  if (hasOnlyEnded) return { ...joinDescriptions(known, job, false), endedByMs };
  const firstSeenMs = period.fromMs + job.firstSeenMs;
  const startedAtMs = Math.min(firstSeenMs, known.startedAtMs ?? Infinity);
  return {
    ...joinDescriptions(known, job, startedAtMs === firstSeenMs),
    startedAtMs,
    lastSeenMs: maxOfKnown(known.lastSeenMs, period.fromMs + job.lastSeenMs),
    endedByMs,
  };
}

type Holding = Omit<JobCardRow, 'jobId' | 'cardId' | 'isFixedShare'>;

function holdingOf(job: UsageJob, held: UsageJobCard, period: TimeRange): Holding {
  return {
    // Its first sample stands for the time since the one before.
    fromMs: period.fromMs + Math.min(job.firstSeenMs, job.lastSeenMs - held.heldMs),
    toMs: period.fromMs + job.lastSeenMs,
    heldMs: held.heldMs,
    busyMs: held.busyMs,
    memoryMibSeconds: held.meanBytes && Math.round((held.meanBytes / MiB) * (held.heldMs / 1000)),
    peakBytes: held.peakBytes,
    // Nobody saw how a job that was found running came by its memory.
    largestRiseBytes: job.foundRunning ? null : held.largestRiseBytes,
  };
}

function joinHoldings(a: Holding, b: Holding): Holding {
  return {
    fromMs: Math.min(a.fromMs, b.fromMs),
    toMs: Math.max(a.toMs, b.toMs),
    heldMs: a.heldMs + b.heldMs,
    busyMs: a.busyMs + b.busyMs,
    memoryMibSeconds: sumOfKnown(a.memoryMibSeconds, b.memoryMibSeconds),
    peakBytes: maxOfKnown(a.peakBytes, b.peakBytes),
    largestRiseBytes: maxOfKnown(a.largestRiseBytes, b.largestRiseBytes),
  };
}

export function addJob(store: Store, job: UsageJob, { host, period, cards, totals }: RecordContext): void {
  const { find, begin, cardsOf, write, writeCard } = statements(store);
  const known = find.get({ host, name: job.id }) ?? begin.get({ host, name: job.id });
  const joined = joinJob(known, job, period);
  const before = new Map<number, SizedJobCard>(cardsOf.all({ jobId: known.id }).map((row) => [row.cardId, row]));
  const after = new Map(before);
  for (const held of job.cards.filter(({ heldMs, peakBytes }) => heldMs > 0 || peakBytes)) {
    const { id: cardId, cardBytes } = cards.get(held.deviceId) as WatchedCard;
    const earlier = after.get(cardId);
    const added = holdingOf(job, held, period);
    const holding = earlier ? joinHoldings(earlier, added) : added;
    after.set(cardId, { ...holding, jobId: known.id, cardId, cardBytes, isFixedShare: false });
  }

  const rows = [...after.values()];
  const isFixedShare = takesFixedShare(joined, rows);
  const peakBytes = rows.map((row) => row.peakBytes).reduce(maxOfKnown, null);
  write({ ...joined, peakBytes, heldMs: rows.reduce((sum, row) => sum + countedHeldMs(row), 0), isFixedShare });
  for (const row of rows) {
    writeCard({ ...row, isFixedShare });
    // The totals count a fixed share's time apart, so those that the job has come to or left are out of date.
    const earlier = before.get(row.cardId);
    if (earlier?.isFixedShare && isFixedShare) {
      totals.mark(row.cardId, { fromMs: row.fromMs, toMs: earlier.fromMs });
      totals.mark(row.cardId, { fromMs: earlier.toMs, toMs: row.toMs });
    } else if (earlier?.isFixedShare || isFixedShare) {
      totals.mark(row.cardId, row);
    }
  }
}
