// What a heartbeat says of the cards in the record: which are gone from its host, which are back, and which came to it.
import { areOtherModels, groupBy } from '@tare/analysis';
import type { Heartbeat } from '@tare/schema';
import { and, eq, min, ne, sql } from 'drizzle-orm';
import { deriveAgain } from '../derived/derive.ts';
import { seriesOfId } from '../derived/series.ts';
import { idDigestOf, isGlobalId } from '../facts/identity.ts';
import { holdsNow } from '../facts/latest-heartbeat.ts';
import { perStore, type Store } from '../store.ts';
import { series } from '../tables/derived.ts';
import { sightings } from '../tables/fleet.ts';
import { reports, setups } from '../tables/reports.ts';

type ListedCard = Heartbeat['cards'][number];

const statements = perStore(({ db }) => {
  const { deviceKey, deviceId, idDigest, state, latestAtMs } = series;
  const { origin, pciAddress, otherProcessBytes } = reports;
  const { name, pciId, totalBytes, partitionKind } = setups;
  return {
    ofHost: db
      .select({
        deviceKey,
        deviceId,
        idDigest,
        state,
        latestAtMs,
        origin,
        pciAddress,
        otherProcessBytes,
        name,
        pciId,
        totalBytes,
        partitionKind,
      })
      .from(series)
      .innerJoin(reports, eq(reports.seq, series.latestSeq))
      .innerJoin(setups, eq(setups.id, reports.setupId))
      .where(and(eq(series.host, sql.placeholder('host')), ne(series.source, 'reference')))
      .orderBy(latestAtMs)
      .prepare(),
    firstReport: db
      .select({ atMs: min(reports.measuredAtMs) })
      .from(series)
      .innerJoin(reports, eq(reports.seriesId, series.id))
      .where(eq(deviceKey, sql.placeholder('deviceKey')))
      .prepare(),
  };
});

type KnownCard = ReturnType<ReturnType<typeof statements>['ofHost']['all']>[number];

function isSameCard(known: Pick<KnownCard, 'deviceId' | 'name' | 'pciId' | 'totalBytes'>, listed: ListedCard): boolean {
  const { device, totalBytes } = listed;
  return known.deviceId === device.id && !areOtherModels(known, { ...device, totalBytes });
}

function lists({ cards, hiddenDeviceIds }: Heartbeat, known: KnownCard): boolean {
  const isOrHolds = (card: ListedCard): boolean =>
    isSameCard(known, card) || card.device.partition?.parentId === known.deviceId;
  return cards.some(isOrHolds) || Boolean(hiddenDeviceIds?.includes(known.deviceId));
}

/** Whether the monitors answered, and nothing hid a card from them. */
export function listsAll(
  { cards, faults, problem, restrictedBy = [], hiddenDeviceIds = [] }: Heartbeat,
  once: boolean,
): boolean {
  // A 0.1.0 agent says neither, and one that runs once is usually given some of the cards by a scheduler.
  if (!faults) return !once && (cards.length > 0 || problem === null);
  return faults.every(({ code }) => code === 'card-lost') && (restrictedBy.length === 0 || hiddenDeviceIds.length > 0);
}

/** Where no monitor can list a card, another one in its slot still shows that it has gone. */
function isReplaced(store: Store, card: KnownCard, known: KnownCard[], { cards }: Heartbeat): boolean {
  if (card.pciAddress === null || card.partitionKind !== null) return false;
  if (cards.some(({ device }) => device.pciAddress === card.pciAddress && device.partition === null)) return true;
  return known.some(
    ({ deviceKey, pciAddress, partitionKind, origin }) =>
      pciAddress === card.pciAddress &&
      partitionKind === null &&
      origin === 'agent' &&
      (statements(store).firstReport.get({ deviceKey })?.atMs ?? 0) > card.latestAtMs,
  );
}

/** A card that is in the record under another host, which no longer holds it. */
function movedHere(
  store: Store,
  host: string,
  card: ListedCard,
  atMs: number,
): Pick<KnownCard, 'deviceKey' | 'idDigest'> | null {
  if (!isGlobalId(card.device.id)) return null;
  const stored = seriesOfId(store, idDigestOf(card.device.id, host, 'measured'));
  const { row, setup } = stored[0] ?? {};
  if (!row || !setup || stored.some((one) => one.row.deviceKey !== row.deviceKey)) return null;
  const isHeld = row.host !== null && holdsNow(store, row.host, row.deviceId, atMs);
  return !isHeld && isSameCard({ ...setup, deviceId: card.device.id }, card) ? row : null;
}

export interface HeartbeatContext {
  host: string;
  atMs: number;
  once: boolean;
  /** Several machines go by this name, so that one of them does not list the others' cards. */
  isShared: boolean;
}

export function noteSightings(
  store: Store,
  heartbeat: Heartbeat,
  { host, atMs, once, isShared }: HeartbeatContext,
): void {
  const bySeries = [...groupBy(statements(store).ofHost.all({ host }), ({ deviceKey }) => deviceKey).values()];
  const known = bySeries.map((own) => own.findLast(({ origin }) => origin === 'agent') ?? (own[0] as KnownCard));
  const hasGone = (card: KnownCard): boolean => {
    if (isShared || card.origin !== 'agent' || card.latestAtMs > atMs || lists(heartbeat, card)) return false;
    const isMonitored = card.otherProcessBytes !== null;
    return (isMonitored && listsAll(heartbeat, once)) || isReplaced(store, card, known, heartbeat);
  };
  const gone = known.filter((card) => card.state === 'present' && hasGone(card));
  const back = known.filter((card) => card.state === 'missing' && lists(heartbeat, card));
  const come = heartbeat.cards
    .filter((card) => !known.some((one) => isSameCard(one, card)))
    .flatMap((card) => movedHere(store, host, card, atMs) ?? []);

  const changed = [...gone, ...back, ...come];
  for (const card of changed) {
    const row = { deviceKey: card.deviceKey, host, atMs, isMissing: gone.includes(card as KnownCard) };
    store.db.insert(sightings).values(row).onConflictDoUpdate({ target: sightings.deviceKey, set: row }).run();
  }
  deriveAgain(
    store,
    changed.map(({ idDigest }) => idDigest),
  );
}

/** Where and since when each missing card is so. */
export function listMissingCards({ db }: Store): (typeof sightings.$inferSelect)[] {
  return db.select().from(sightings).where(eq(sightings.isMissing, true)).all();
}
