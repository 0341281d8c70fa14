import type { Heartbeat } from '@tare/schema';
import { index, integer, primaryKey, real, sqliteTable, text } from 'drizzle-orm/sqlite-core';

export const agents = sqliteTable('agents', {
  name: text('name').primaryKey(),
  /** Null once revoked. The secret half is never stored. */
  publicKey: text('public_key'),
  /** The agent inside `tare up`, which gets a new key at each start. */
  local: integer('local', { mode: 'boolean' }).notNull(),
  enrolledAtMs: integer('enrolled_at_ms').notNull(),
});

export interface CardNow extends Pick<Heartbeat['cards'][number], 'occupancy' | 'usedBytes'> {
  id: string;
  /** Some process holds memory on it. */
  isHeld: boolean;
}

/** A machine that has sent heartbeats under an agent's name. */
export interface HeartbeatSender {
  machine: string | null;
  processId: string | null;
  name: string | null;
  /** When it is forgotten, unless it is heard again. */
  untilMs: number;
  /** It has taken turns with another. */
  isRival: boolean;
}

/** Each agent's latest. */
export const heartbeats = sqliteTable('heartbeats', {
  agent: text('agent').primaryKey(),
  /** By the coordinator's clock. */
  receivedAtMs: integer('received_at_ms').notNull(),
  clockSkewSeconds: real('clock_skew_seconds').notNull(),
  // These repeat the body, so that a list of all hosts need not parse it.
  intervalSeconds: real('interval_seconds').notNull(),
  problem: text('problem'),
  once: integer('once', { mode: 'boolean' }).notNull().default(false),
  cards: text('cards', { mode: 'json' }).$type<CardNow[]>().notNull().default([]),
  /** Between two runs of `agent --once`. */
  longestGapMs: integer('longest_gap_ms'),
  /** The one that was heard last comes last. */
  senders: text('senders', { mode: 'json' }).$type<HeartbeatSender[]>().notNull().default([]),
  /** The names of those senders that take turns. */
  duplicates: text('duplicates', { mode: 'json' }).$type<string[]>().notNull().default([]),
  body: text('body', { mode: 'json' }).$type<Heartbeat>().notNull(),
});

/** The last time that a heartbeat changed where a card is: it had gone, was back, or had come from another host. */
export const sightings = sqliteTable('sightings', {
  deviceKey: text('device_key').primaryKey(),
  host: text('host').notNull(),
  isMissing: integer('is_missing', { mode: 'boolean' }).notNull(),
  atMs: integer('at_ms').notNull(),
});

/** From `since_ms` on, an agent reported a card's id while the holder still had that card. */
export const claims = sqliteTable(
  'claims',
  {
    idDigest: text('id_digest').notNull(),
    deviceId: text('device_id').notNull(),
    agent: text('agent').notNull(),
    /** Empty unless the holder is another machine under the same agent's name. */
    machine: text('machine').notNull(),
    holder: text('holder').notNull(),
    sinceMs: integer('since_ms').notNull(),
    madeAtMs: integer('made_at_ms').notNull(),
    isProven: integer('is_proven', { mode: 'boolean' }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.idDigest, table.agent, table.machine] })],
);

/** At most one for each agent, until the agent says that it has finished it. */
export const probeRequests = sqliteTable('probe_requests', {
  agent: text('agent').primaryKey(),
  id: text('id').notNull(),
  /** Null for the whole suite. */
  probes: text('probes', { mode: 'json' }).$type<string[]>(),
  requestedAtMs: integer('requested_at_ms').notNull(),
});

/** Each agent's last request that has ended. */
export const endedRequests = sqliteTable('ended_requests', {
  agent: text('agent').primaryKey(),
  id: text('id').notNull(),
  requestedAtMs: integer('requested_at_ms').notNull(),
  endedAtMs: integer('ended_at_ms').notNull(),
  state: text('state').$type<'finished' | 'cancelled'>().notNull(),
  outcome: text('outcome'),
  /** False from a cancellation until the agent says that it has dropped the request. */
  isAgentTold: integer('is_agent_told', { mode: 'boolean' }).notNull(),
});

export const rejects = sqliteTable(
  'rejects',
  {
    id: integer('id').primaryKey({ autoIncrement: true }),
    agent: text('agent').notNull(),
    receivedAtMs: integer('received_at_ms').notNull(),
    reason: text('reason').notNull(),
    sizeBytes: integer('size_bytes').notNull(),
    excerpt: text('excerpt').notNull(),
  },
  (table) => [index('rejects_by_agent').on(table.agent, table.id)],
);
