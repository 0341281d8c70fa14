import { groupBy } from '@tare/analysis';
import { and, eq, inArray } from 'drizzle-orm';
import type { Store } from '../store.ts';
import { hostLabels } from '../tables/decisions.ts';

export type Labels = Record<string, string>;

/** Of every host that has any, or of those named. */
export function readLabels({ db }: Store, hosts?: string[]): Map<string, Labels> {
  const rows = db
    .select()
    .from(hostLabels)
    .where(hosts && inArray(hostLabels.host, hosts))
    .orderBy(hostLabels.key)
    .all();
  const byHost = [...groupBy(rows, ({ host }) => host)];
  return new Map(byHost.map(([host, own]) => [host, Object.fromEntries(own.map(({ key, value }) => [key, value]))]));
}

/** Each key and value that some host has. */
export function listLabels({ db }: Store): { key: string; value: string }[] {
  return db.selectDistinct({ key: hostLabels.key, value: hostLabels.value }).from(hostLabels).all();
}

/** An empty value takes a label away. The host's other labels stay. */
export function writeLabels(store: Store, host: string, labels: [key: string, value: string][]): void {
  store.transaction(() => {
    for (const [key, value] of labels) {
      store.db
        .delete(hostLabels)
        .where(and(eq(hostLabels.host, host), eq(hostLabels.key, key)))
        .run();
      if (value !== '') store.db.insert(hostLabels).values({ host, key, value }).run();
    }
  });
}
