import { InputError, type Report } from '@tare/schema';
import { and, count, countDistinct, desc, eq, inArray, max, ne, notExists, sql } from 'drizzle-orm';
import { alias } from 'drizzle-orm/sqlite-core';
import { placeholders } from '../statements.ts';
import type { Store } from '../store.ts';
import { series } from '../tables/derived.ts';
import { importReports, imports, reports } from '../tables/reports.ts';
import { addArrivals, type ReportSender, seqOf } from './add.ts';
import { removeReports } from './remove.ts';

export interface StoredImport {
  id: number;
  importedAt: string;
  /** The file's name and format. Both are null for what Tare 0.1 imported. */
  name: string | null;
  format: string | null;
  reports: number;
  devices: number;
}

/** Report ids are unique only for each host. No agent can be enrolled under a name with brackets. */
export function importSender({ host }: Report): ReportSender {
  return { origin: 'import', agent: host.name === null ? '(import)' : `(import from ${host.name})` };
}

/** Returns the import's id. */
export function beginImport({ db }: Store, file: { name: string; format: string }): number {
  const row = { ...file, importedAtMs: Date.now() };
  return Number(db.insert(imports).values(row).run().lastInsertRowid);
}

/** Stores a file's new reports. `alsoHeld` numbers those of its reports that an earlier import brought. */
export function addToImport(store: Store, importId: number, fresh: Report[], alsoHeld: number[] = []): void {
  store.transaction(() => {
    const arrivals = fresh.map((report) => ({ sender: importSender(report), report }));
    addArrivals(store, arrivals);
    const link = store.db
      .insert(importReports)
      .values(placeholders(['importId', 'seq']))
      .onConflictDoNothing()
      .prepare();
    for (const { report, sender } of arrivals) link.run({ importId, seq: seqOf(store, report.id, sender.agent) });
    for (const seq of alsoHeld) link.run({ importId, seq });
  });
}

/** The latest first. */
export function listImports({ db }: Store, page: { limit: number; offset: number; id?: number }): StoredImport[] {
  const ids = db
    .select({ id: imports.id })
    .from(imports)
    .where(page.id === undefined ? undefined : eq(imports.id, page.id))
    .orderBy(desc(imports.id))
    .limit(Math.min(page.limit, Number.MAX_SAFE_INTEGER))
    .offset(page.offset);
  return db
    .select({ row: imports, reports: count(reports.seq), devices: countDistinct(series.deviceKey) })
    .from(imports)
    .leftJoin(importReports, eq(importReports.importId, imports.id))
    .leftJoin(reports, eq(reports.seq, importReports.seq))
    .leftJoin(series, eq(series.id, reports.seriesId))
    .where(inArray(imports.id, ids))
    .groupBy(imports.id)
    .orderBy(desc(imports.id))
    .all()
    .map(({ row: { id, importedAtMs, name, format }, ...counts }) => {
      return { id, importedAt: new Date(importedAtMs).toISOString(), name, format, ...counts };
    });
}

/** One import's reports under one setup, with the figures of the latest. */
export interface ImportedSetup extends Pick<StoredImport, 'importedAt' | 'name' | 'format' | 'devices'> {
  importId: number;
  setupId: number;
  reportId: string;
  agent: string;
  reservedBytes: number | null;
  usableBytes: number | null;
}

/** The latest import first. */
export function listImportedSetups({ db }: Store, setupIds: number[]): ImportedSetup[] {
  const { setupId, id: reportId, agent, reservedBytes, usableBytes } = reports;
  return db
    .select({
      row: imports,
      // Beside one max(), SQLite takes the plain columns from the row that has it.
      latestAtMs: max(reports.measuredAtMs),
      shown: { setupId, reportId, agent, reservedBytes, usableBytes },
      devices: countDistinct(series.deviceKey),
    })
    .from(reports)
    .innerJoin(importReports, eq(importReports.seq, reports.seq))
    .innerJoin(imports, eq(imports.id, importReports.importId))
    .innerJoin(series, eq(series.id, reports.seriesId))
    .where(inArray(setupId, sql`(select value from json_each(${JSON.stringify(setupIds)}))`))
    .groupBy(imports.id, setupId)
    .orderBy(desc(imports.id), setupId)
    .all()
    .map(({ row: { id, importedAtMs, name, format }, shown, devices }) => {
      return { importId: id, importedAt: new Date(importedAtMs).toISOString(), name, format, ...shown, devices };
    });
}

export function countImports({ db }: Store): number {
  return db.select({ total: count() }).from(imports).get()?.total ?? 0;
}

/** Returns the number of reports that went with it. Those that another import also holds stay. */
export function removeImport(store: Store, id: number): number {
  const { db } = store;
  return store.transaction(() => {
    if (db.delete(imports).where(eq(imports.id, id)).run().changes === 0) {
      throw new InputError(`there is no import ${id}: \`tare imports\` lists them`);
    }
    const other = alias(importReports, 'other');
    const heldByOther = db
      .select({ one: sql`1` })
      .from(other)
      .where(and(eq(other.seq, importReports.seq), ne(other.importId, id)));
    const own = db
      .select({ seq: importReports.seq })
      .from(importReports)
      .where(and(eq(importReports.importId, id), notExists(heldByOther)));
    const removed = removeReports(store, inArray(reports.seq, own));
    db.delete(importReports).where(eq(importReports.importId, id)).run();
    return removed;
  });
}
