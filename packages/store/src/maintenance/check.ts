import { countOf } from '@tare/analysis';
import { messageOf } from '@tare/schema';
import { count, notInArray } from 'drizzle-orm';
import { checkQuotes } from '../catalog/check.ts';
import { checkCards, checkReports, checkSetups, type Damage } from '../derived/check.ts';
import type { Steps } from '../derived/rebuild.ts';
import type { Store } from '../store.ts';
import { damagedReports, reportBodies, reports } from '../tables/reports.ts';
import { checkUsage } from '../usage/check.ts';

export interface StoreCheck {
  reports: number;
  /** Damaged reports that a repair or an upgrade has set aside. */
  setAside: number;
  items: Damage[];
}

function checkFile({ sqlite }: Store): Damage[] {
  const lines = sqlite.prepare<[], string>('pragma integrity_check(10)').pluck().all();
  return lines.filter((line) => line !== 'ok').map((line) => ({ kind: 'file', message: `SQLite finds: ${line}` }));
}

function checkBodies({ db }: Store): Damage[] {
  const isOrphan = notInArray(reportBodies.seq, db.select({ seq: reports.seq }).from(reports));
  const orphans = db.select({ total: count() }).from(reportBodies).where(isOrphan).get()?.total ?? 0;
  return orphans === 0 ? [] : [{ kind: 'derived', message: `${countOf(orphans, 'report')} stored, but not listed` }];
}

/** Changes nothing, and can run beside a hub. */
export function* checkStore(store: Store): Steps<StoreCheck> {
  const result: StoreCheck = { reports: 0, setAside: 0, items: [] };
  try {
    result.items.push(...checkFile(store), ...checkBodies(store), ...checkQuotes(store));
    result.reports = store.db.select({ total: count() }).from(reports).get()?.total ?? 0;
    result.setAside = store.db.select({ total: count() }).from(damagedReports).get()?.total ?? 0;
    for (const check of [checkReports, checkCards, checkSetups, checkUsage]) {
      result.items = result.items.concat(yield* check(store));
    }
  } catch (error) {
    result.items.push({ kind: 'file', message: `the store cannot be read to its end: ${messageOf(error)}` });
  }
  return result;
}
