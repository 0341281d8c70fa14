import { brotliDecompressSync } from 'node:zlib';
import { messageOf, parseReport } from '@tare/schema';
import { eq, notInArray } from 'drizzle-orm';
import type { Damage } from '../derived/check.ts';
import { rebuild, type Steps } from '../derived/rebuild.ts';
import { addReports } from '../reports/add.ts';
import { importSender } from '../reports/imports.ts';
import type { Store } from '../store.ts';
import { damagedReports, reportBodies, reports } from '../tables/reports.ts';
import { repairUsage } from '../usage/check.ts';

/** Who sent such a report went with its row, so it comes back as if from a file. */
function relistBodies(store: Store): void {
  const { db } = store;
  const isOrphan = notInArray(reportBodies.seq, db.select({ seq: reports.seq }).from(reports));
  for (const { seq } of db.select({ seq: reportBodies.seq }).from(reportBodies).where(isOrphan).all()) {
    store.transaction(() => {
      const { body } = db.delete(reportBodies).where(eq(reportBodies.seq, seq)).returning().get() as { body: Buffer };
      try {
        const report = parseReport(JSON.parse(brotliDecompressSync(body).toString()));
        addReports(store, importSender(report), [report]);
      } catch (error) {
        db.insert(damagedReports)
          .values({ seq, id: '', agent: '', reason: messageOf(error), body })
          .run();
      }
    });
  }
}

/** Makes again all that can be derived, and sets aside the reports that cannot be read. */
export function* repairStore(store: Store, found: Damage[]): Steps {
  // A damaged index is the one kind of damage to the file that SQLite can mend.
  if (found.some(({ kind }) => kind === 'file')) store.sqlite.exec('reindex');
  yield* rebuild(store);
  relistBodies(store);
  yield* repairUsage(store);
}
