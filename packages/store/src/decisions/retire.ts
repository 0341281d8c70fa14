import { and, eq } from 'drizzle-orm';
import { deriveAgain } from '../derived/derive.ts';
import type { Store } from '../store.ts';
import { retirements } from '../tables/decisions.ts';
import { series } from '../tables/derived.ts';

export type Retirement = typeof retirements.$inferSelect;

export function listRetirements({ db }: Store): Retirement[] {
  return db.select().from(retirements).all();
}

/** Takes a host, with the cards that it has now, or one card out of the present, or back into it. False if it was so. */
export function setRetired(store: Store, kind: Retirement['kind'], name: string, isRetired: boolean): boolean {
  const { db } = store;
  return store.transaction(() => {
    const { changes } = isRetired
      ? db.insert(retirements).values({ kind, name, retiredAtMs: Date.now() }).onConflictDoNothing().run()
      : db
          .delete(retirements)
          .where(and(eq(retirements.kind, kind), eq(retirements.name, name)))
          .run();
    const affected = db
      .select({ idDigest: series.idDigest })
      .from(series)
      .where(eq(kind === 'host' ? series.host : series.deviceKey, name))
      .all();
    deriveAgain(
      store,
      affected.map(({ idDigest }) => idDigest),
    );
    return changes > 0;
  });
}
