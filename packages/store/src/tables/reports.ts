import type { Checks, Setup, StoredSource } from '@tare/analysis';
import { type Api, METRIC_NAMES, METRICS, type MetricName } from '@tare/schema';
import { blob, index, integer, primaryKey, real, sqliteTable, text, uniqueIndex } from 'drizzle-orm/sqlite-core';

/** How a report reached the store. */
export type Origin = 'agent' | 'import' | 'reference';

/** Models are not stored: they follow from these rows and the catalogue, which a team can correct at any time. */
export const setups = sqliteTable('setups', {
  id: integer('id').primaryKey({ autoIncrement: true }),
  /** All other columns as one value, since a unique index takes every null for a different value. */
  fingerprint: text('fingerprint').notNull().unique(),
  source: text('source').$type<StoredSource>().notNull(),
  api: text('api').$type<Api>(),
  name: text('name'),
  vendor: text('vendor'),
  kind: text('kind').$type<Setup['kind']>(),
  pciId: text('pci_id'),
  pciRevision: text('pci_revision'),
  boardName: text('board_name'),
  totalBytes: integer('total_bytes'),
  partitionKind: text('partition_kind').$type<Setup['partitionKind']>(),
  partitionProfile: text('partition_profile'),
  migEnabled: integer('mig_enabled', { mode: 'boolean' }),
  ecc: integer('ecc', { mode: 'boolean' }),
  driver: text('driver'),
  firmware: text('firmware'),
  kernelModule: text('kernel_module'),
  os: text('os'),
  kernel: text('kernel'),
  display: integer('display', { mode: 'boolean' }).notNull(),
});

/** A column for each figure, as in `usable_bytes`. */
const figureColumns = Object.fromEntries(
  METRIC_NAMES.map((name) => {
    const column = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    return [name, METRICS[name].unit === 'bytes' ? integer(column) : real(column)];
  }),
) as Record<MetricName, ReturnType<typeof real<string>>>;

/** The first five columns are facts. The others are derived from the report's body. */
export const reports = sqliteTable(
  'reports',
  {
    seq: integer('seq').primaryKey({ autoIncrement: true }),
    id: text('id').notNull(),
    agent: text('agent').notNull(),
    origin: text('origin').$type<Origin>().notNull(),
    receivedAtMs: integer('received_at_ms').notNull(),
    source: text('source').$type<StoredSource>().notNull(),
    host: text('host'),
    /** Tells apart two machines that go by one host's name. */
    machine: text('machine'),
    deviceId: text('device_id').notNull().default(''),
    pciAddress: text('pci_address'),
    seriesId: integer('series_id').notNull(),
    setupId: integer('setup_id').notNull(),
    measuredAtMs: integer('measured_at_ms').notNull(),
    clean: integer('clean', { mode: 'boolean' }).notNull(),
    /** The findings' codes, and `probe-failed` if one did. */
    flags: text('flags', { mode: 'json' }).$type<string[]>().notNull(),
    checks: text('checks', { mode: 'json' }).$type<Checks>().notNull().default({ raised: [], passed: [] }),
    /** JSON of the figures that are lower bounds or were taken by a later method, and null if there are none. */
    exceptions: text('exceptions'),
    ...figureColumns,
  },
  (table) => [
    uniqueIndex('reports_identity').on(table.id, table.agent),
    index('reports_by_series').on(table.seriesId, table.measuredAtMs, table.seq, table.clean),
    index('reports_by_setup').on(table.setupId, table.measuredAtMs),
  ],
);

/** Apart from the figures, so that a query over many reports never pages through their bodies. */
export const reportBodies = sqliteTable('report_bodies', {
  seq: integer('seq').primaryKey(),
  /** The report's JSON, compressed with Brotli. */
  body: blob('body', { mode: 'buffer' }).notNull(),
});

/** What is left of reports that could no longer be read. They count for nothing, and can be imported again. */
export const damagedReports = sqliteTable('damaged_reports', {
  seq: integer('seq').primaryKey(),
  id: text('id').notNull(),
  agent: text('agent').notNull(),
  reason: text('reason').notNull(),
  body: blob('body', { mode: 'buffer' }),
});

/** One file that added reports. */
export const imports = sqliteTable('imports', {
  id: integer('id').primaryKey({ autoIncrement: true }),
  importedAtMs: integer('imported_at_ms').notNull(),
  /** Both are null for what Tare 0.1 imported. */
  name: text('name'),
  format: text('format'),
});

/** Files can overlap, so a report goes only with the last import that holds it. */
export const importReports = sqliteTable(
  'import_reports',
  { importId: integer('import_id').notNull(), seq: integer('seq').notNull() },
  (table) => [primaryKey({ columns: [table.importId, table.seq] }), index('imports_by_report').on(table.seq)],
);

/** The regressions that the webhook has told of. */
export const driftNotices = sqliteTable('drift_notices', {
  eventId: text('event_id').primaryKey(),
  sentAtMs: integer('sent_at_ms').notNull(),
});
