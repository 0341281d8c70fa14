// Everything here follows from the reports, the admin's decisions and what the heartbeats showed.
import type { DeviceState, FigureSet, StandingFinding, StoredSource } from '@tare/analysis';
import { sql } from 'drizzle-orm';
import { index, integer, primaryKey, sqliteTable, sqliteView, text, uniqueIndex } from 'drizzle-orm/sqlite-core';

/** One device through one API. */
export const series = sqliteTable(
  'series',
  {
    id: integer('id').primaryKey({ autoIncrement: true }),
    /** The same for all cards that go by one id. They are told apart, and so derived, together. */
    idDigest: text('id_digest').notNull(),
    deviceKey: text('device_key').notNull(),
    /** Empty where a vendor's dump names none. */
    api: text('api').notNull(),
    source: text('source').$type<StoredSource>().notNull(),
    deviceId: text('device_id').notNull(),
    host: text('host'),
    state: text('state').$type<DeviceState>().notNull().default('present'),
    /** Another present card goes by the same id. */
    sharesId: integer('shares_id', { mode: 'boolean' }).notNull().default(false),
    /** 0 until the series is first derived. */
    latestSeq: integer('latest_seq').notNull().default(0),
    latestAtMs: integer('latest_at_ms').notNull().default(0),
    /** The latest clean report, of those that measured the capacity if any did under the present setup. */
    latestCleanSeq: integer('latest_clean_seq'),
    findings: text('findings', { mode: 'json' }).$type<StandingFinding[]>().notNull().default([]),
    /** The store's revision when this row or its periods last changed. */
    revision: integer('revision').notNull().default(0),
  },
  (table) => [
    uniqueIndex('series_identity').on(table.deviceKey, table.api, table.source),
    index('series_by_id').on(table.idDigest),
    index('series_by_host').on(table.host),
    index('series_by_revision').on(table.revision),
  ],
);

/** A series' clean reports in a row under one setup, as the first and the latest value of each figure. */
export const periods = sqliteTable(
  'periods',
  {
    seriesId: integer('series_id').notNull(),
    /** From 0, the oldest first. */
    number: integer('number').notNull(),
    setupId: integer('setup_id').notNull(),
    first: text('first_figures', { mode: 'json' }).$type<FigureSet>().notNull(),
    last: text('last_figures', { mode: 'json' }).$type<FigureSet>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.seriesId, table.number] })],
);

/** For users' own SQL: two clean reports in a row of one series, whose setups differ. */
export const changes = sqliteView('changes', {
  afterSeq: integer('after_seq'),
  beforeSeq: integer('before_seq'),
  seriesId: integer('series_id'),
}).as(sql`select json_extract(later.first_figures, '$.seq') as after_seq,
  json_extract(earlier.last_figures, '$.seq') as before_seq, later.series_id as series_id
  from periods as later join periods as earlier
  on earlier.series_id = later.series_id and earlier.number = later.number - 1`);

export type FigureTally = [count: number, sum: number, min: number, max: number];
/** By figure, as in `usableBytes`. `@2` follows for the second method of its probe, and `@lower-bound` for such a speed. */
export type FigureTallies = Record<string, FigureTally>;

/** A setup's figures on one UTC day, with each device counted once, by its first value. */
export const days = sqliteTable(
  'days',
  {
    setupId: integer('setup_id').notNull(),
    dayStartMs: integer('day_start_ms').notNull(),
    tallies: text('tallies', { mode: 'json' }).$type<FigureTallies>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.setupId, table.dayStartMs] })],
);

/** Has one row. */
export const derivation = sqliteTable('derivation', {
  /** Rises with each change to the tables above. */
  revision: integer('revision').notNull(),
  /** The rules and figures by which they were made. */
  rules: text('rules').notNull(),
  /** How far a rebuild has come, so that one that was cut off goes on from there. Null while none is under way. */
  rebuildStage: integer('rebuild_stage'),
  rebuildCursor: integer('rebuild_cursor').notNull(),
});
