// The problems that heartbeats show, or the lack of them.
import { countOf, formatMinute, groupBy } from '@tare/analysis';
import {
  countRecentRejects,
  deviceKeyOf,
  type FleetSnapshot,
  type HeartbeatCard,
  type HostSummary,
  listConditions,
  listHeartbeatCards,
  listMissingCards,
  listRetirements,
  localAgentName,
  type SeriesState,
  type Store,
} from '@tare/store';
import { type FoundProblem, problemIdOf, type Subject } from './found.ts';
import { subjectOf } from './of-cards.ts';

const DAY_MS = 86_400_000;
const LONG_BUSY_DAYS = 14;
const REJECTS_MATTER_MS = 7 * DAY_MS;

function problemOf(
  code: string,
  subject: Subject,
  sinceMs: number,
  message: string,
  rest: Partial<FoundProblem> = {},
): FoundProblem {
  return {
    id: problemIdOf(code, subject),
    code,
    subjects: [subject],
    source: null,
    sinceMs,
    level: 0,
    word: () => ({ message }),
    ...rest,
  };
}

const ofHost = (host: string): Subject => ({ host, deviceId: null, deviceKey: null });
const nameOf = (name: string | null | undefined): string => name ?? 'The card';

/** Joins what a heartbeat says of a card to what the record has of it. */
class Cards {
  private readonly byHost: Map<string | null, SeriesState[]>;
  private readonly retiredKeys: Set<string>;

  constructor(store: Store, snapshot: FleetSnapshot) {
    this.byHost = groupBy(snapshot.series.values(), ({ host }) => host);
    this.retiredKeys = new Set(listRetirements(store).flatMap(({ kind, name }) => (kind === 'device' ? name : [])));
  }

  ofHost(host: string): SeriesState[] {
    return this.byHost.get(host)?.filter(({ latest }) => latest.setup.source !== 'reference') ?? [];
  }

  seriesOf(host: string, deviceId: string): SeriesState[] {
    const series = this.ofHost(host).filter((one) => one.deviceId === deviceId);
    // A card that took another's slot may have its id too.
    return series.some(({ state }) => state === 'present') ? series.filter(({ state }) => state === 'present') : series;
  }

  /** Null for a card that is retired. */
  subjectOf(host: string, deviceId: string): Subject | null {
    const [series] = this.seriesOf(host, deviceId);
    if (series) return series.state === 'retired' ? null : subjectOf(series);
    return this.retiredKeys.has(deviceKeyOf(deviceId, host, 'measured')) ? null : { host, deviceId, deviceKey: null };
  }
}

function silence({ name, status, lastSeenAt }: HostSummary): FoundProblem[] {
  if (lastSeenAt === null || (status !== 'stale' && status !== 'gone')) return [];
  const message = `There has been no heartbeat since ${formatMinute(lastSeenAt)} UTC, so its cards are not watched.`;
  return [
    problemOf(
      'host-silent',
      ofHost(name),
      Date.parse(lastSeenAt),
      message,
      status === 'gone' ? { severity: 'critical' } : {},
    ),
  ];
}

function reported(store: Store, cards: Cards): FoundProblem[] {
  return listConditions(store).flatMap(({ agent, deviceId, code, message, advice, level, sinceMs }) => {
    const subject = deviceId === '' ? ofHost(agent) : cards.subjectOf(agent, deviceId);
    return subject ? problemOf(code, subject, sinceMs, message, { level, word: () => ({ message, advice }) }) : [];
  });
}

/** Slices come and go at an admin's will, and are no problem. */
function missing(store: Store, snapshot: FleetSnapshot, cards: Cards, listed: HeartbeatCard[]): FoundProblem[] {
  const say = (name: string | null): string =>
    `${nameOf(name)} is no longer in its host's list of cards, so it is out of the totals.`;
  const recorded = listMissingCards(store).flatMap(({ deviceKey, atMs }) => {
    const [series] = snapshot.devices.get(deviceKey) ?? [];
    if (series?.state !== 'missing' || series.latest.setup.partitionKind) return [];
    return problemOf('card-missing', subjectOf(series), atMs, say(series.latest.setup.name), {
      source: series.latest.setup.source,
    });
  });
  const unrecorded = listed.flatMap(({ agent, deviceId, name, missingSinceMs }) => {
    const subject = missingSinceMs !== null && cards.subjectOf(agent, deviceId);
    return subject && subject.deviceKey === null ? problemOf('card-missing', subject, missingSinceMs, say(name)) : [];
  });
  return [...recorded, ...unrecorded];
}

function longBusy(cards: Cards, listed: HeartbeatCard[], beforeMs: number): FoundProblem[] {
  return listed.flatMap(({ agent, deviceId, name, isBusy, firstListedMs }) => {
    if (!isBusy) return [];
    const measured = cards.seriesOf(agent, deviceId).filter(({ latest }) => latest.setup.source !== 'imported');
    const sinceMs = Math.max(firstListedMs, ...measured.map(({ latestClean }) => latestClean?.measuredAtMs ?? 0));
    const subject = sinceMs < beforeMs && cards.subjectOf(agent, deviceId);
    const message = `${nameOf(name)} is busy, and has had no clean run for over ${LONG_BUSY_DAYS} days.`;
    return subject ? problemOf('long-busy', subject, sinceMs, message) : [];
  });
}

/** A driver that is not there at all gives no error, and no card. The hub's own machine needs none. */
function withoutCards(store: Store, hosts: HostSummary[], cards: Cards, others: FoundProblem[]): FoundProblem[] {
  const byHost = groupBy(others, ({ subjects }) => subjects[0]?.host);
  const hub = localAgentName(store);
  return hosts.flatMap(({ name, status, listedCards, enrolledAt }) => {
    if (listedCards !== 0 || !['online', 'scheduled'].includes(status)) return [];
    const own = byHost.get(name) ?? [];
    const isCard = ({ state, latest }: SeriesState): boolean => state !== 'missing' && latest.setup.kind !== 'software';
    if (cards.ofHost(name).some(isCard) || own.some(({ code }) => code === 'driver-broken' || code === 'card-lost'))
      return [];
    const gone = own.filter(({ code }) => code === 'card-missing');
    if (gone.length > 0) {
      const message = `The agent finds no card at all, where it had ${countOf(gone.length, 'card')}. Its driver may be gone.`;
      return problemOf('driver-broken', ofHost(name), Math.max(...gone.map(({ sinceMs }) => sinceMs)), message);
    }
    return name === hub
      ? []
      : problemOf('never-measured', ofHost(name), Date.parse(enrolledAt), 'The agent finds no card on this host.');
  });
}

function rejects(store: Store, nowMs: number): FoundProblem[] {
  return countRecentRejects(store, nowMs - REJECTS_MATTER_MS).map(({ agent, total, firstAtMs, lastId, reason }) => {
    const message = `${countOf(total, 'message')} of this agent's could not be stored. The latest: ${reason}`;
    return problemOf('rejected', ofHost(agent), firstAtMs, message, { occurrence: 'once', level: lastId });
  });
}

export function hostProblems(
  store: Store,
  snapshot: FleetSnapshot,
  hosts: HostSummary[],
  nowMs: number,
): FoundProblem[] {
  const cards = new Cards(store, snapshot);
  const longAgoMs = nowMs - LONG_BUSY_DAYS * DAY_MS;
  const listed = listHeartbeatCards(store, longAgoMs);
  const conditions = reported(store, cards);
  // A lost card is missing too, which is no second problem.
  const lost = conditions.filter(({ code }) => code === 'card-lost').flatMap(({ subjects }) => subjects);
  const isLost = ({ subjects: [card] }: FoundProblem): boolean =>
    lost.some(({ host, deviceId }) => host === card?.host && (deviceId ?? card.deviceId) === card.deviceId);
  const problems = [
    ...conditions,
    ...missing(store, snapshot, cards, listed).filter((problem) => !isLost(problem)),
    ...longBusy(cards, listed, longAgoMs),
    ...hosts.flatMap(silence),
    ...rejects(store, nowMs),
  ];
  const retired = new Set<string | null>(hosts.filter(({ status }) => status === 'retired').map(({ name }) => name));
  // Nothing could clear what a revoked agent last said, but a missing card can still be retired.
  const revoked = new Set<string | null>(hosts.filter(({ status }) => status === 'revoked').map(({ name }) => name));
  const counts = ({ code, subjects: [subject] }: FoundProblem): boolean =>
    !retired.has(subject?.host ?? null) && (code === 'card-missing' || !revoked.has(subject?.host ?? null));
  const isSimulated = ({ subjects: [subject] }: FoundProblem): boolean =>
    cards.ofHost(subject?.host ?? '')[0]?.latest.setup.source === 'simulated';
  return [...problems, ...withoutCards(store, hosts, cards, problems)]
    .filter(counts)
    .map((problem) => (isSimulated(problem) ? { ...problem, source: 'simulated' } : problem));
}
