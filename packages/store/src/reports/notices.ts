import type { Store } from '../store.ts';
import { driftNotices } from '../tables/reports.ts';

export function readNoticedDrift({ db }: Store): Set<string> {
  return new Set(
    db
      .select()
      .from(driftNotices)
      .all()
      .map(({ eventId }) => eventId),
  );
}

export function markDriftNoticed({ db }: Store, eventId: string): void {
  db.insert(driftNotices).values({ eventId, sentAtMs: Date.now() }).onConflictDoNothing().run();
}
