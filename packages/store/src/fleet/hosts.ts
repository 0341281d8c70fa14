import type { Heartbeat, ProbeRequest } from '@tare/schema';
import { inArray } from 'drizzle-orm';
import { type Labels, readLabels } from '../decisions/labels.ts';
import { isGlobalId } from '../facts/identity.ts';
import { onlineForMs } from '../facts/latest-heartbeat.ts';
import { perStore, type Store } from '../store.ts';
import { type CardNow, endedRequests, heartbeats, probeRequests } from '../tables/fleet.ts';
import type { EndedRequest } from './requests.ts';

const DAY_MS = 86_400_000;
/** A scheduled host is late after three of its longest pauses, but not within 8 days. */
const MISSED_RUNS = 3;
const LEAST_PATIENCE_MS = 8 * DAY_MS;
/** Until its second run, nobody knows how often that is. */
const FIRST_PATIENCE_MS = 32 * DAY_MS;

/**
 * `new` is enrolled and never heard from, `stale` has missed three heartbeats, and `gone` a whole day of them.
 * `scheduled` is between two runs of `agent --once`.
 */
export const HOST_STATUSES = ['new', 'online', 'scheduled', 'stale', 'gone', 'revoked', 'retired'] as const;
export type HostStatus = (typeof HOST_STATUSES)[number];

export interface HostSummary {
  /** The agent's name. The machine's own is in the heartbeat, and may change. */
  name: string;
  status: HostStatus;
  enrolledAt: string;
  lastSeenAt: string | null;
  /** How far the host's clock is ahead of the coordinator's. */
  clockSkewSeconds: number | null;
  problem: string | null;
  /** The machines' own names, where several use this agent's join file. */
  duplicates: string[];
  /** How many cards its last heartbeat listed. */
  listedCards: number | null;
}

export interface FleetHost extends HostSummary {
  labels: Labels;
  heartbeat: Heartbeat | null;
  /** The one that waits. */
  request: (ProbeRequest & { requestedAt: string }) | null;
  lastRequest: (Pick<EndedRequest, 'state' | 'outcome'> & { requestedAt: string; endedAt: string }) | null;
}

const iso = (ms: number): string => new Date(ms).toISOString();

type Timing = [receivedAtMs: number | null, intervalSeconds: number, once: number, longestGapMs: number | null];
type StatusRow = [
  name: string,
  enrolledAtMs: number,
  decided: 'retired' | 'revoked' | null,
  clockSkewSeconds: number | null,
  problem: string | null,
  duplicates: string | null,
  listedCards: number | null,
  ...Timing,
];

// Nearly every page reads this for the whole fleet, where mapping the rows by name takes longer than reading them.
const statusRows = perStore(({ sqlite }) =>
  sqlite
    .prepare<{ names: string | null }, StatusRow>(
      `select a.name, enrolled_at_ms,
      case when r.name is not null then 'retired' when public_key is null then 'revoked' end,
      clock_skew_seconds, problem, nullif(duplicates, '[]'), json_array_length(cards),
      received_at_ms, interval_seconds, once, longest_gap_ms
    from agents a
    left join heartbeats h on h.agent = a.name
    left join retirements r on r.kind = 'host' and r.name = a.name
    where :names is null or a.name in (select value from json_each(:names))
    order by a.name`,
    )
    .raw(),
);

function statusOf([receivedAtMs, intervalSeconds, once, longestGapMs]: Timing, nowMs: number): HostStatus {
  if (receivedAtMs === null) return 'new';
  const silenceMs = nowMs - receivedAtMs;
  if (silenceMs <= onlineForMs(intervalSeconds)) return 'online';
  if (!once) return silenceMs <= DAY_MS ? 'stale' : 'gone';
  const patienceMs = longestGapMs ? Math.max(LEAST_PATIENCE_MS, MISSED_RUNS * longestGapMs) : FIRST_PATIENCE_MS;
  return silenceMs <= patienceMs ? 'scheduled' : 'gone';
}

/** Every agent that was ever enrolled, or those named, by name. It parses no heartbeat. */
export function listHostStatuses(store: Store, nowMs: number = Date.now(), names?: string[]): HostSummary[] {
  return statusRows(store)
    .all({ names: names ? JSON.stringify(names) : null })
    .map(([name, enrolledAtMs, decided, clockSkewSeconds, problem, duplicates, listedCards, ...timing]) => ({
      name,
      status: decided ?? statusOf(timing, nowMs),
      enrolledAt: iso(enrolledAtMs),
      lastSeenAt: timing[0] === null ? null : iso(timing[0]),
      clockSkewSeconds,
      problem,
      duplicates: duplicates === null ? [] : JSON.parse(duplicates),
      listedCards,
    }));
}

/** Each agent's cards at its last heartbeat. It parses no heartbeat. */
export function listCardsNow({ db }: Store): Map<string, CardNow[]> {
  const rows = db.select({ agent: heartbeats.agent, cards: heartbeats.cards }).from(heartbeats).all();
  return new Map(rows.map(({ agent, cards }) => [agent, cards]));
}

/** By card id, the agent that saw it last. */
function lastSeenBy({ db }: Store): Map<string, string> {
  const rows = db
    .select({ agent: heartbeats.agent, cards: heartbeats.cards, receivedAtMs: heartbeats.receivedAtMs })
    .from(heartbeats)
    .all();
  rows.sort((a, b) => a.receivedAtMs - b.receivedAtMs);
  return new Map(rows.flatMap(({ agent, cards }) => cards.map(({ id }) => [id, agent])));
}

/** The same with each host's labels, heartbeat and request. */
export function listHosts(store: Store, nowMs: number = Date.now(), names?: string[]): FleetHost[] {
  const { db } = store;
  const bodies = db
    .select({ agent: heartbeats.agent, body: heartbeats.body })
    .from(heartbeats)
    .where(names && inArray(heartbeats.agent, names))
    .all();
  const requests = db.select().from(probeRequests).all();
  const bodyOf = new Map(bodies.map(({ agent, body }) => [agent, body]));
  const requestOf = new Map(requests.map((row) => [row.agent, row]));
  const ended = db
    .select()
    .from(endedRequests)
    .where(names && inArray(endedRequests.agent, names))
    .all();
  const lastRequestOf = new Map(
    ended.map(({ agent, state, outcome, requestedAtMs, endedAtMs }) => [
      agent,
      { state, outcome, requestedAt: iso(requestedAtMs), endedAt: iso(endedAtMs) },
    ]),
  );
  const labels = readLabels(store, names);
  let seenLastBy: Map<string, string> | undefined;
  return listHostStatuses(store, nowMs, names).map((host) => {
    const body = bodyOf.get(host.name);
    const request = requestOf.get(host.name);
    // A silent host no longer has a card that another host has seen since.
    const isStillHere = ({ device: { id } }: Heartbeat['cards'][number]): boolean => {
      if (host.status === 'online' || !isGlobalId(id)) return true;
      seenLastBy ??= lastSeenBy(store);
      return seenLastBy.get(id) === host.name;
    };
    return {
      ...host,
      labels: labels.get(host.name) ?? {},
      heartbeat: body ? { ...body, cards: body.cards.filter(isStillHere) } : null,
      request: request ? { id: request.id, probes: request.probes, requestedAt: iso(request.requestedAtMs) } : null,
      lastRequest: lastRequestOf.get(host.name) ?? null,
    };
  });
}
