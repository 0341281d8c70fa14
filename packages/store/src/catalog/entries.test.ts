import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../../../../test/support/tare.ts';
import { openDatabase } from '../open.ts';
import type { Store } from '../store.ts';
import { catalogVersion } from './entries.ts';

const addEntry = ({ sqlite }: Store, id: string) =>
  sqlite.prepare("insert into card_entries (id, aliases) values (?, '[]')").run(id);

test("the catalogue's version follows this connection's writes, another's, and a rollback", () => {
  const store = openDatabase(scratchDir());
  const versions = [catalogVersion(store)];
  addEntry(store, 'own');
  versions.push(catalogVersion(store));
  addEntry(openDatabase(dirname(store.path)), 'other');
  versions.push(catalogVersion(store));
  store.sqlite.exec('begin');
  addEntry(store, 'undone');
  versions.push(catalogVersion(store));
  store.sqlite.exec('rollback');
  expect(new Set(versions).size).toBe(4);
  expect(catalogVersion(store)).toBe(versions[2]);
});
