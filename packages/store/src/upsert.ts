import { getTableColumns, sql } from 'drizzle-orm';
import type { SQLiteColumn, SQLiteTable } from 'drizzle-orm/sqlite-core';
import { placeholders } from './statements.ts';
import type { Store } from './store.ts';

/** Prepares a statement that writes a whole row, over any that has its key. */
export function prepareUpsert<Table extends SQLiteTable>(
  { db, sqlite }: Store,
  table: Table,
  key: SQLiteColumn[],
): (row: Table['$inferSelect']) => void {
  const columns = Object.entries(getTableColumns(table));
  const others = columns.filter(([, column]) => !key.includes(column));
  const set = Object.fromEntries(others.map(([field, { name }]) => [field, sql`excluded.${sql.identifier(name)}`]));
  const upsert = db
    .insert(table)
    .values(placeholders(columns.map(([field]) => field)) as never)
    .onConflictDoUpdate({ target: key, set: set as never });
  // Drizzle's own prepared statements would write an unknown boolean as false.
  const statement = sqlite.prepare(upsert.toSQL().sql);
  return (row) => {
    statement.run(columns.map(([field, column]) => (row[field] === null ? null : column.mapToDriverValue(row[field]))));
  };
}
