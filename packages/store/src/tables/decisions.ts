import { integer, primaryKey, sqliteTable, text } from 'drizzle-orm/sqlite-core';

export const retirements = sqliteTable(
  'retirements',
  {
    kind: text('kind').$type<'host' | 'device'>().notNull(),
    /** A host's name, or a device's key. */
    name: text('name').notNull(),
    retiredAtMs: integer('retired_at_ms').notNull(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.name] })],
);

export const hostLabels = sqliteTable(
  'host_labels',
  { host: text('host').notNull(), key: text('key').notNull(), value: text('value').notNull() },
  (table) => [primaryKey({ columns: [table.host, table.key] })],
);
