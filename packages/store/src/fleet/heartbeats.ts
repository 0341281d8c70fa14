import type { Heartbeat } from '@tare/schema';
import { machineOf } from '../facts/identity.ts';
import { type LatestHeartbeat, onlineForMs, readLatest } from '../facts/latest-heartbeat.ts';
import { noteConditions } from '../problems/conditions.ts';
import { noteListedCards } from '../problems/listed-cards.ts';
import { settleClaims } from '../reports/claims.ts';
import type { Store } from '../store.ts';
import { type CardNow, type HeartbeatSender, heartbeats } from '../tables/fleet.ts';
import { noteFinishedRequest } from './requests.ts';
import { listsAll, noteSightings } from './sightings.ts';

/** Heartbeats closer together than this are of one run. */
const LEAST_GAP_MS = 3_600_000;
/** A machine that runs from a scheduler is remembered for this long, to notice another under its name. */
const ONCE_REMEMBERED_MS = 8 * 86_400_000;
const MAX_SENDERS = 16;

function cardsOf({ cards }: Heartbeat): CardNow[] {
  return cards.map(({ device, occupancy, usedBytes, holders }) => ({
    id: device.id,
    occupancy,
    usedBytes,
    isHeld: holders.length > 0,
  }));
}

/** Those that used this name lately. One that is heard again after another was has not been replaced by it. */
function sendersAfter(earlier: HeartbeatSender[], body: Heartbeat, atMs: number, once: boolean): HeartbeatSender[] {
  const machine = machineOf(body.host);
  // Runs from a scheduler may well overlap on one machine, each with its own cards.
  const processId = once ? null : (body.processId ?? null);
  const isThis = (one: HeartbeatSender): boolean =>
    one.machine === machine && (one.processId === null || processId === null || one.processId === processId);
  const recent = earlier.filter(({ untilMs }) => untilMs > atMs);
  const others = recent.filter((one) => !isThis(one));
  const index = recent.findLastIndex(isThis);
  const rivals = index < 0 ? [] : recent.slice(index + 1);
  const untilMs = atMs + (once ? ONCE_REMEMBERED_MS : onlineForMs(body.intervalSeconds));
  const isRival = rivals.length > 0 || (recent[index]?.isRival ?? false);
  return [
    ...others.map((one) => (rivals.includes(one) ? { ...one, isRival: true } : one)),
    { machine, processId, name: body.host.name, untilMs, isRival },
  ].slice(-MAX_SENDERS);
}

function longestGapMs(previous: LatestHeartbeat | undefined, atMs: number): number | null {
  if (!previous?.once) return null;
  const gapMs = atMs - previous.receivedAtMs;
  return gapMs < LEAST_GAP_MS ? previous.longestGapMs : Math.max(gapMs, previous.longestGapMs ?? 0);
}

export function recordHeartbeat(store: Store, agent: string, body: Heartbeat, receivedAtMs: number): void {
  const { sentAt, intervalSeconds, problem } = body;
  const once = body.once ?? body.activity === 'ran once';
  store.transaction(() => {
    const previous = readLatest(store, agent);
    const senders = sendersAfter(previous?.senders ?? [], body, receivedAtMs, once);
    const rivals = senders.filter(({ isRival }) => isRival);
    const row = {
      agent,
      receivedAtMs,
      clockSkewSeconds: Math.round((Date.parse(sentAt) - receivedAtMs) / 1000),
      intervalSeconds,
      problem,
      once,
      longestGapMs: once ? longestGapMs(previous, receivedAtMs) : null,
      cards: cardsOf(body),
      senders,
      duplicates: rivals.length > 1 ? rivals.map(({ name }) => name ?? 'unnamed').sort() : [],
      body,
    };
    store.db.insert(heartbeats).values(row).onConflictDoUpdate({ target: heartbeats.agent, set: row }).run();
    settleClaims(store, agent, receivedAtMs);
    noteSightings(store, body, { host: agent, atMs: receivedAtMs, once, isShared: row.duplicates.length > 0 });
    noteListedCards(store, agent, body, receivedAtMs, listsAll(body, once) && row.duplicates.length === 0);
    noteConditions(store, body, row);
    noteFinishedRequest(store, agent, body, receivedAtMs);
  });
}
