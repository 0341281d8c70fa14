import type { TimeRange } from '@tare/analysis';
import type { UsageCard, UsageRecord } from '@tare/schema';
import { and, eq, max, sql } from 'drizzle-orm';
import { deviceKeyOf } from '../facts/identity.ts';
import { perStore, type Store } from '../store.ts';
import { prepareUpsert } from '../upsert.ts';
import { type UsageSetup, usageCards } from './tables.ts';

export type WatchedCard = typeof usageCards.$inferSelect;

const statements = perStore((store) => {
  const identity = (['host', 'deviceId', 'source', 'name'] as const).map((field) =>
    eq(usageCards[field], sql.placeholder(field)),
  );
  return {
    all: store.db.select().from(usageCards).prepare(),
    find: store.db
      .select()
      .from(usageCards)
      .where(and(...identity))
      .prepare(),
    lastId: store.db
      .select({ id: max(usageCards.id) })
      .from(usageCards)
      .prepare(),
    write: prepareUpsert(store, usageCards, [usageCards.id]),
  };
});

/** Every card that an agent has ever watched. */
export function listWatchedCards(store: Store): WatchedCard[] {
  return statements(store).all.all();
}

function setupOfCard({ device, totalBytes }: UsageCard, { source, os }: UsageRecord): UsageSetup {
  const { name, vendor, kind, pciId, pciRevision, boardName, migEnabled, ecc, partition } = device;
  return {
    source,
    os,
    name,
    vendor,
    kind,
    pciId,
    pciRevision,
    boardName,
    totalBytes,
    migEnabled,
    ecc,
    partitionKind: partition?.kind ?? null,
    partitionProfile: partition?.profile ?? null,
    // A card's usage runs across changes of these.
    api: null,
    driver: null,
    firmware: null,
    kernelModule: null,
    kernel: null,
    display: false,
  };
}

export function noteCard(
  store: Store,
  host: string,
  record: UsageRecord,
  card: UsageCard,
  watched: TimeRange,
): WatchedCard {
  const { find, lastId, write } = statements(store);
  const { device, totalBytes, reservedBytes, listsProcesses } = card;
  const identity = { host, deviceId: device.id, source: record.source, name: device.name ?? '' };
  const known = find.get(identity);
  const described = {
    id: known?.id ?? (lastId.get()?.id ?? 0) + 1,
    ...identity,
    deviceKey: deviceKeyOf(device.id, host, record.source),
    lastWatchedMs: watched.toMs,
    setup: JSON.stringify(setupOfCard(card, record)),
    cardBytes: totalBytes && totalBytes - (reservedBytes ?? 0),
    listsProcesses,
    sampleMs: record.sampleMs,
  };
  const row = {
    ...(known && known.lastWatchedMs > watched.toMs ? known : described),
    firstWatchedMs: Math.min(watched.fromMs, known?.firstWatchedMs ?? Infinity),
  };
  write(row);
  return row;
}
