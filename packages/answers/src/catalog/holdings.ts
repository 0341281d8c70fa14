import { type Card, identifyCard } from '@tare/catalog';
import { APIS, type Api } from '@tare/schema';
import { readCatalog, readSnapshot, type Store } from '@tare/store';
import { identityOfSetup } from '../estimate/observations.ts';

/** The least and the most that one model's cards gave through one API, whatever their drivers and settings. */
export interface MeasuredUsable {
  /** `reference` for the results that ship with Tare. */
  source: 'measured' | 'reference';
  api: Api;
  lowBytes: number;
  highBytes: number;
  devices: number;
}

/** Stored devices of one name that count as no card of the catalogue. */
export interface UnmatchedDevice {
  name: string;
  totalBytes: number | null;
  devices: number;
}

function cardsOfSetups(store: Store): Map<number, Card | null> {
  const catalog = readCatalog(store);
  const real = [...readSnapshot(store).setups.values()].filter(({ source }) => source !== 'simulated');
  return new Map(real.map((setup) => [setup.id, identifyCard(catalog, identityOfSetup(setup), setup.totalBytes)]));
}

/** By card id: the team's own results first, then in the order of the APIs. */
export function measuredByCard(store: Store): Map<string, MeasuredUsable[]> {
  const cards = cardsOfSetups(store);
  const byCard = new Map<string, MeasuredUsable[]>();
  for (const { latestClean } of readSnapshot(store).series.values()) {
    const card = latestClean && cards.get(latestClean.setup.id);
    if (!latestClean || !card) continue;
    const { source, api } = latestClean.setup;
    const { usableBytes } = latestClean.figures;
    if (usableBytes === null || api === null || (source !== 'measured' && source !== 'reference')) continue;
    const groups = byCard.get(card.id) ?? [];
    byCard.set(card.id, groups);
    const group = groups.find((other) => other.source === source && other.api === api);
    if (group) {
      group.lowBytes = Math.min(group.lowBytes, usableBytes);
      group.highBytes = Math.max(group.highBytes, usableBytes);
      group.devices += 1;
    } else groups.push({ source, api, lowBytes: usableBytes, highBytes: usableBytes, devices: 1 });
  }
  for (const groups of byCard.values()) {
    groups.sort((a, b) => a.source.localeCompare(b.source) || APIS.indexOf(a.api) - APIS.indexOf(b.api));
  }
  return byCard;
}

/** Slices and CPUs are never cards, so they are not listed. */
export function unmatchedDevices(store: Store): UnmatchedDevice[] {
  const cards = cardsOfSetups(store);
  const byName = new Map<string, { totalBytes: number | null; keys: Set<string> }>();
  for (const { latest, deviceKey } of readSnapshot(store).series.values()) {
    const { boardName, kind, partitionKind, totalBytes } = latest.setup;
    const name = boardName ?? latest.setup.name;
    if (name === null || cards.get(latest.setup.id) !== null || partitionKind || kind === 'software') continue;
    const group = byName.get(name) ?? { totalBytes, keys: new Set() };
    byName.set(name, { totalBytes: group.totalBytes ?? totalBytes, keys: group.keys.add(deviceKey) });
  }
  return [...byName]
    .map(([name, { totalBytes, keys }]) => ({ name, totalBytes, devices: keys.size }))
    .sort((a, b) => b.devices - a.devices || a.name.localeCompare(b.name));
}
