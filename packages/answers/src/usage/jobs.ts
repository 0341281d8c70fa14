import { hoursOf } from '@tare/analysis';
import { BASES, InputError, MiB } from '@tare/schema';
import {
  countedHeldMs,
  countJobs,
  findStoredJob,
  type JobSelection,
  listStoredJobs,
  type Store,
  type StoredJob,
} from '@tare/store';
import * as z from 'zod';
import { toCsv } from '../query/csv.ts';
import { declareQuery, type Reader } from '../query/declaration.ts';
import { choiceParameter, PAGING, type Page, sortParameter, textParameter } from '../query/parameters.ts';
import { bytesOrNull, iso, pageShape, textOrNull, time } from '../query/shapes.ts';
import { ANONYMIZE, aliasOfCard, requireSignIn } from './names.ts';
import { basisOfCards, type KnownCard, SILENT_AFTER_MS, USAGE_FILTER, type UsageScope, usageScopeOf } from './scope.ts';

const MISSED_SAMPLES = 3;
const USUAL_LIMIT = 100;

export const jobShape = z.object({
  id: z.int().describe('Names its page, /jobs/ID.'),
  host: textOrNull,
  deviceIds: z.array(z.string()).describe('The fullest first.'),
  model: z.string().describe('Of its fullest card.'),
  user: textOrNull.describe('Null without the admin token.'),
  process: textOrNull,
  scheduler: textOrNull.describe('`slurm` or `kubernetes`.'),
  schedulerJob: textOrNull.describe("Slurm's job id, or the pod's UID."),
  framework: textOrNull,
  state: z.enum(['running', 'ended', 'unwatched']).describe('`unwatched` was running when its host fell silent.'),
  startedAt: time.describe('When it was first seen on a card.'),
  foundRunning: z.boolean().describe('Nobody watched just before that, so it may be older.'),
  lastSeenAt: time,
  endedAt: time.nullable(),
  cardHours: z.number(),
  busyHours: z.number(),
  peakBytes: bytesOrNull.describe('On its fullest card, contexts included.'),
  meanBytes: bytesOrNull.describe('On the same card.'),
  limitBytes: bytesOrNull.describe('What that card can give.'),
  fixedShare: z.boolean().describe('It takes a share of any card, so its peak tells nothing of its need.'),
  basis: z.enum(BASES),
});
export type WatchedJob = z.output<typeof jobShape>;

export const jobsQuerySchema = z.strictObject({
  ...USAGE_FILTER,
  user: textParameter("a user's name; on a site it needs the admin token"),
  process: textParameter("a program's name"),
  schedulerJob: textParameter("Slurm's job id, or a pod's UID"),
  fixedShare: choiceParameter('whether it takes a fixed share of any card', ['true', 'false']),
  sort: sortParameter(['startedAt', 'peakBytes', 'cardHours', 'user']),
  ...ANONYMIZE,
  ...PAGING,
});
export type JobsQuery = z.output<typeof jobsQuerySchema>;

/** A job that ended while its agent was down is never said to have, but its cards are watched again without it. */
function stateOf({ endedByMs, lastSeenMs }: StoredJob, cards: KnownCard[]): WatchedJob['state'] {
  const isWatchedWithout = ({ stored }: KnownCard): boolean =>
    stored.lastWatchedMs > lastSeenMs + MISSED_SAMPLES * stored.sampleMs;
  if ((endedByMs ?? -Infinity) >= lastSeenMs || cards.some(isWatchedWithout)) return 'ended';
  return Date.now() - lastSeenMs <= SILENT_AFTER_MS ? 'running' : 'unwatched';
}

function fullestFirst({ cards }: StoredJob): StoredJob['cards'] {
  return cards.toSorted((a, b) => (b.peakBytes ?? 0) - (a.peakBytes ?? 0));
}

function cardsOf(job: StoredJob, cardOf: Map<number, KnownCard>): KnownCard[] {
  return fullestFirst(job).flatMap(({ cardId }) => cardOf.get(cardId) ?? []);
}

function jobOf(job: StoredJob, cards: KnownCard[], reader?: Reader): WatchedJob {
  const { id, host, process, scheduler, schedulerJob, framework, foundRunning, peakBytes } = job;
  const { memoryMibSeconds = null, heldMs = 0 } = fullestFirst(job)[0] ?? {};
  const meanBytes = memoryMibSeconds === null || heldMs === 0 ? null : (memoryMibSeconds * MiB * 1000) / heldMs;
  const busyMs = job.cards.reduce((sum, one) => sum + (one.busyMs * countedHeldMs(one)) / (one.heldMs || 1), 0);
  const state = stateOf(job, cards);
  return {
    id,
    host,
    deviceIds: cards.map(({ stored }) => stored.deviceId),
    model: cards[0]?.model.name ?? 'Unnamed device',
    user: reader?.isAdmin ? job.user : null,
    process,
    scheduler,
    schedulerJob,
    framework,
    state,
    startedAt: iso(job.startedAtMs),
    foundRunning,
    lastSeenAt: iso(job.lastSeenMs),
    endedAt: state === 'ended' ? iso(job.lastSeenMs) : null,
    cardHours: hoursOf(job.heldMs),
    busyHours: hoursOf(busyMs),
    peakBytes,
    meanBytes: meanBytes && Math.min(Math.round(meanBytes), peakBytes ?? Infinity),
    limitBytes: cards[0]?.limitBytes ?? null,
    fixedShare: job.isFixedShare,
    basis: basisOfCards(cards),
  };
}

function anonymized(job: WatchedJob): WatchedJob {
  const deviceIds = job.deviceIds.map((id) => aliasOfCard(id, job.host));
  return { ...job, deviceIds, host: null, user: null, process: null, schedulerJob: null };
}

const byId = ({ all }: UsageScope): Map<number, KnownCard> => new Map(all.map((card) => [card.stored.id, card]));

function selectionOf({ all, cards, period }: UsageScope, query: JobsQuery, reader?: Reader): JobSelection {
  const { user, process, schedulerJob, fixedShare, sort } = query;
  if (user !== undefined || sort?.key === 'user') requireSignIn(reader, 'a filter or an order by user');
  const watched = all.filter(
    ({ stored }) => stored.firstWatchedMs < period.toMs && stored.lastWatchedMs > period.fromMs,
  );
  return {
    ...period,
    user,
    process,
    schedulerJob,
    cardIds: cards.length === watched.length ? null : cards.map(({ stored }) => stored.id),
    isFixedShare: fixedShare && fixedShare === 'true',
  };
}

/** One page of the jobs that ran in a scope, without the cost of counting them all. */
export function jobsIn(store: Store, scope: UsageScope, query: JobsQuery, reader?: Reader): WatchedJob[] {
  const { sort = { key: 'startedAt', direction: -1 }, limit = USUAL_LIMIT, cursor: offset } = query;
  const cardOf = byId(scope);
  const stored = listStoredJobs(store, selectionOf(scope, query, reader), { ...sort, limit, offset });
  const jobs = stored.map((job) => jobOf(job, cardsOf(job, cardOf), reader));
  return query.anonymize ? jobs.map(anonymized) : jobs;
}

export function pageOfJobs(store: Store, scope: UsageScope, query: JobsQuery, reader?: Reader): Page<WatchedJob> {
  const items = jobsIn(store, scope, query, reader);
  const total = countJobs(store, selectionOf(scope, query, reader));
  const end = (query.cursor ?? 0) + items.length;
  return { items, total, next: items.length > 0 && end < total ? `${end}` : null };
}

export function listJobs(store: Store, query: JobsQuery, reader?: Reader): Page<WatchedJob> {
  return pageOfJobs(store, usageScopeOf(store, query), query, reader);
}

/** With its cards, the fullest first. */
export function findJob(
  store: Store,
  typedId: string,
  reader?: Reader,
): { job: WatchedJob; cards: KnownCard[] } | null {
  if (!/^\d{1,15}$/.test(typedId)) {
    throw new InputError(`${JSON.stringify(typedId.slice(0, 80))} is not a job's id: \`tare jobs\` lists them`);
  }
  const stored = findStoredJob(store, Number(typedId));
  if (!stored) return null;
  const cards = cardsOf(stored, byId(usageScopeOf(store, {})));
  return { job: jobOf(stored, cards, reader), cards };
}

export const jobsQuery = declareQuery({
  name: 'jobs',
  summary: 'The jobs that ran on the cards, the latest first',
  parameters: jobsQuerySchema,
  answer: pageShape(jobShape),
  run: listJobs,
  csv: ({ items }) =>
    toCsv(
      Object.keys(jobShape.shape),
      items.map((job) => ({ ...job, deviceIds: job.deviceIds.join(' ') })),
    ),
});
