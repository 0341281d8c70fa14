import { integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

/** The browsers that are signed in to the site. */
export const sessions = sqliteTable('sessions', {
  /** A keyed hash of the cookie, so that reading the store signs nobody in. */
  key: text('key').primaryKey(),
  endsAtMs: integer('ends_at_ms').notNull(),
  /** What the session's latest form did, as JSON that only the site reads. */
  lastChange: text('last_change', { mode: 'json' }),
});
