import type { Heartbeat } from '@tare/schema';
import { and, eq, isNotNull, lt, ne, or, type SQL, sql } from 'drizzle-orm';
import { isGlobalId } from '../facts/identity.ts';
import { perStore, type Store } from '../store.ts';
import { conditions, listedCards } from './tables.ts';

export type HeartbeatCard = typeof listedCards.$inferSelect;

const ofAgent = perStore(({ db }) =>
  db
    .select()
    .from(listedCards)
    .where(eq(listedCards.agent, sql.placeholder('agent')))
    .prepare(),
);

/** Those that are missing, and the busy ones that were first listed before a time. */
export function listHeartbeatCards({ db }: Store, busyListedBeforeMs: number): HeartbeatCard[] {
  const isLongBusy = and(eq(listedCards.isBusy, true), lt(listedCards.firstListedMs, busyListedBeforeMs));
  return db
    .select()
    .from(listedCards)
    .where(or(isNotNull(listedCards.missingSinceMs), isLongBusy))
    .all();
}

function forget({ db }: Store, which: (table: typeof listedCards | typeof conditions) => SQL | undefined): void {
  for (const table of [listedCards, conditions]) db.delete(table).where(which(table)).run();
}

/** `listsAll` says that a card which the heartbeat lacks is not in the host. */
export function noteListedCards(
  store: Store,
  agent: string,
  heartbeat: Heartbeat,
  atMs: number,
  listsAll: boolean,
): void {
  const { db } = store;
  const stored = new Map(
    ofAgent(store)
      .all({ agent })
      .map((row) => [row.deviceId, row]),
  );
  for (const { device, occupancy } of heartbeat.cards) {
    const known = stored.get(device.id);
    const now = { isBusy: occupancy === 'busy', missingSinceMs: null };
    if (known?.isBusy === now.isBusy && known.missingSinceMs === null) continue;
    // What its last host said of it is now for this one to say.
    if (!known && isGlobalId(device.id))
      forget(store, (table) => and(eq(table.deviceId, device.id), ne(table.agent, agent)));
    db.insert(listedCards)
      .values({
        agent,
        deviceId: device.id,
        name: device.name,
        isSlice: device.partition !== null,
        firstListedMs: atMs,
        ...now,
      })
      .onConflictDoUpdate({ target: [listedCards.agent, listedCards.deviceId], set: now })
      .run();
  }
  if (!listsAll) return;
  const ids = heartbeat.cards
    .flatMap(({ device }) => [device.id, device.partition?.parentId])
    .concat(heartbeat.hiddenDeviceIds);
  for (const { deviceId, isSlice, missingSinceMs } of stored.values()) {
    if (ids.includes(deviceId) || missingSinceMs !== null) continue;
    const isThis = (table: typeof listedCards | typeof conditions): SQL | undefined =>
      and(eq(table.agent, agent), eq(table.deviceId, deviceId));
    // Slices come and go at an admin's will.
    if (isSlice) forget(store, isThis);
    else db.update(listedCards).set({ isBusy: false, missingSinceMs: atMs }).where(isThis(listedCards)).run();
  }
}
