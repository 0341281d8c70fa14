import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf, OperationError } from '@tare/schema';
import Database from 'better-sqlite3';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import { migrate } from 'drizzle-orm/better-sqlite3/migrator';
import { readMigrationFiles } from 'drizzle-orm/migrator';

const MIGRATIONS = { migrationsFolder: fileURLToPath(new URL('../../../packages/store/migrations', import.meta.url)) };

/** How long a write waits for another process's. */
const BUSY_TIMEOUT_MS = 30_000;

export interface Store {
  path: string;
  db: BetterSQLite3Database;
  sqlite: Database.Database;
  /** Takes the write lock at once. Inside another transaction it is a savepoint. */
  transaction<Result>(work: () => Result): Result;
  close(): void;
}

export function storePath(dataDir: string): string {
  return join(dataDir, 'tare.db');
}

/** Opens the database with its tables as this release has them. What they hold may still have to be derived. */
export function openTables(dataDir: string): Store {
  const path = storePath(dataDir);
  let sqlite: Database.Database | undefined;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    sqlite = new Database(path, { timeout: BUSY_TIMEOUT_MS });
    return prepareStore(sqlite, path);
  } catch (error) {
    sqlite?.close();
    throw new OperationError(`cannot open ${path}: ${messageOf(error)}`, { cause: error });
  }
}

function prepareStore(sqlite: Database.Database, path: string): Store {
  const known = Math.max(...readMigrationFiles(MIGRATIONS).map((migration) => migration.folderMillis));
  const applied = lastMigration(sqlite);
  if (applied > known) throw new Error('a newer Tare wrote it, and it was left as it is. Upgrade Tare to read it');
  const db = drizzle(sqlite);
  if (applied < known) {
    try {
      upgrade(sqlite, db);
    } catch {
      // drizzle looks for work before it takes the write lock, so another process may just have done it.
      upgrade(sqlite, db);
    }
  }
  sqlite.pragma('journal_mode = WAL');
  // A reopened WAL database falls back to NORMAL, which can lose a commit that a receipt has confirmed.
  sqlite.pragma('synchronous = FULL');
  // On macOS a plain fsync leaves the data in the drive's own cache. Other systems pass over this.
  sqlite.pragma('fullfsync = ON');
  sqlite.pragma('cache_size = -65536');
  // Batches rewrite the same index pages, so rarer checkpoints copy far fewer of them.
  sqlite.pragma('wal_autocheckpoint = 8192');
  return storeOver(sqlite, path);
}

/** A backup, to be read and left as it is. */
export function openCopy(path: string): Store {
  return storeOver(new Database(path, { readonly: true }), path);
}

function storeOver(sqlite: Database.Database, path: string): Store {
  const db = drizzle(sqlite);
  return { path, db, sqlite, transaction: (work) => sqlite.transaction(work).immediate(), close: () => sqlite.close() };
}

function lastMigration(sqlite: Database.Database): number {
  if (!sqlite.prepare("select 1 from sqlite_schema where name = '__drizzle_migrations'").get()) return 0;
  return Number(sqlite.prepare('select max(created_at) from __drizzle_migrations').pluck().get());
}

function upgrade(sqlite: Database.Database, db: BetterSQLite3Database): void {
  // Several compressed reports fit a page of this size with little left over. Only a new file takes it.
  sqlite.pragma('page_size = 8192');
  sqlite.pragma('journal_mode = WAL');
  migrate(db, MIGRATIONS);
}

/** Makes something once for each open store, such as its prepared statements. */
export function perStore<Value>(make: (store: Store) => Value): (store: Store) => Value {
  const values = new WeakMap<Store, Value>();
  return (store) => {
    if (!values.has(store)) values.set(store, make(store));
    return values.get(store) as Value;
  };
}

/** Makes something again only when `versionOf` gives another value than it did the last time. */
export function keptWhile<Value>(
  versionOf: (store: Store) => string | number,
  make: (store: Store) => Value,
): (store: Store) => Value {
  const keptOf = perStore((): { last?: { version: string | number; value: Value } } => ({}));
  return (store) => {
    const kept = keptOf(store);
    const version = versionOf(store);
    if (kept.last?.version !== version) kept.last = { version, value: make(store) };
    return kept.last.value;
  };
}
