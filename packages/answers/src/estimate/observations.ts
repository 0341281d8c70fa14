import {
  ASSUMED_SYSTEMS,
  type EstimatedCard,
  type Figures,
  type Observation,
  type Reading,
  type Setup,
  type SetupChoice,
} from '@tare/analysis';
import { type Card, type Catalog, type DeviceIdentity, type GatheredFigure, identifyCard } from '@tare/catalog';
import type { Api, Report } from '@tare/schema';
import type { FleetSnapshot } from '@tare/store';
import { type ReportedDevice, whyTotalIsImplausible } from './plausible-total.ts';
import { secondHeapBytes } from './split-heap.ts';

type Sizes = Pick<Figures, 'totalBytes' | 'reservedBytes' | 'otherProcessBytes' | 'usableBytes'>;
/** How a device's sizes were come by. */
type Origin = Pick<Setup, 'api' | 'source' | 'os' | 'kernel'>;

/** A card with one of these findings says nothing of how much a sound one gives. */
const ATYPICAL = new Set(['corruption', 'api-cap', 'display', 'lower-bound']);
/** Any other total is a partition, several dies, an API's cap or a trimmed dump, and not the size of the model's device. */
const TYPICAL_SHARES = { least: 0.8, most: 1.1 };

/** One of the card's dies, which is what a driver shows as a device. */
export function subjectOfCard(card: Card): EstimatedCard {
  const { id, vendor, segment, advertisedBytes, memoryType, architecture, processors, ecc, dies } = card;
  return {
    model: id,
    vendor,
    segment,
    memoryType,
    architecture,
    ecc,
    dies,
    advertisedBytes: advertisedBytes / dies,
    processors: processors && processors / dies,
    sharesHostMemory: segment === 'system',
  };
}

/** Under WSL, Windows still hands out the card's memory. */
export function systemOf({ os, kernel }: Pick<Setup, 'os' | 'kernel'>): SetupChoice['os'] {
  return /microsoft/i.test(kernel ?? '') ? 'windows' : ASSUMED_SYSTEMS.find((name) => name === os);
}

function isTypical({ totalBytes, totalKind, advertisedBytes }: Observation): boolean {
  const share = totalBytes / (advertisedBytes ?? totalBytes);
  return (share >= TYPICAL_SHARES.least || totalKind === 'working-set') && share <= TYPICAL_SHARES.most;
}

/** Of Tare's APIs, the one whose context is most like that of a program's. */
function apiOfFigure({ api }: GatheredFigure): Api | null {
  if (api === 'cuda' || api === null) return api;
  return api === 'rocm' || api === 'level-zero' || api === 'opencl' ? 'opencl' : 'webgpu';
}

/** A free figure with no total beside it cannot tell the driver's part from a neighbour's, and is no evidence. */
function observeFigure(card: Card, figure: GatheredFigure): Observation | [] {
  const { kind, bytes, reservedBytes, os, display, resolutionBytes } = figure;
  const api = apiOfFigure(figure);
  const seen = { ...subjectOfCard(card), name: card.name, api, reservedBytes, processBytes: null, isGathered: true };
  // A tenth of a GiB is coarser than the rules are.
  if (resolutionBytes > card.advertisedBytes / 500) return [];
  if (kind === 'working-set') return { ...seen, totalBytes: bytes, totalKind: kind };
  if (kind === 'total') return { ...seen, totalBytes: bytes };
  if (kind === 'total-less-reserved')
    return { ...seen, totalBytes: bytes, reservedBytes: null, totalKind: 'less-reserve' };
  const { totalBytes } = figure;
  if (totalBytes === null) return [];
  if (kind === 'free-before-context' || api === 'webgpu') return { ...seen, totalBytes };
  const isBare = os === 'linux' && !(display ?? card.segment !== 'datacenter');
  const processBytes = isBare ? Math.max(0, totalBytes - bytes) : null;
  return { ...seen, totalBytes, reservedBytes: null, totalKind: 'less-reserve', processBytes };
}

/** What others have published of the catalogue's models. */
export function observeCatalog(catalog: Catalog, gathered: GatheredFigure[]): Observation[] {
  const totals = catalog.cards.flatMap((card) =>
    card.reported.map(({ totalBytes, reservedBytes }): Observation => {
      return { ...subjectOfCard(card), name: card.name, api: null, totalBytes, reservedBytes, processBytes: null };
    }),
  );
  const logged = gathered.flatMap((figure) => {
    const card = catalog.byId.get(figure.cardId);
    return card ? observeFigure(card, figure) : [];
  });
  return [...totals, ...logged].filter(isTypical);
}

function observeDevice(
  catalog: Catalog,
  device: DeviceIdentity & { computeUnits?: number | null },
  { api, source, ...host }: Origin,
  { totalBytes, reservedBytes, otherProcessBytes, usableBytes }: Sizes,
): { card: Card | null; observation: Observation | null } {
  const card = identifyCard(catalog, device, totalBytes);
  if (!totalBytes) return { card, observation: null };
  const name = card?.name ?? device.name ?? 'an unnamed card';
  const vendor = device.vendor ?? null;
  const unknown = { model: name, vendor, segment: null, advertisedBytes: null, memoryType: null };
  const subject = card ? subjectOfCard(card) : { ...unknown, processors: device.computeUnits };
  const sharesHostMemory = card?.segment === 'system' || device.kind === 'integrated' || device.kind === 'software';
  // Windows' share, or a reserve that the driver did not state, would pass for a part of the context.
  const isContextAlone = systemOf(host) !== 'windows' && (reservedBytes !== null || vendor !== 'nvidia');
  const freeBytes = totalBytes - (reservedBytes ?? 0) - (otherProcessBytes ?? 0);
  const processBytes = usableBytes === null || !isContextAlone ? null : Math.max(0, freeBytes - usableBytes);
  // clinfo and deviceQuery ask an API, and not the driver's monitor.
  const totalKind = source === 'imported' && api !== null && reservedBytes === null ? 'less-reserve' : undefined;
  const unlistedBytes = source === 'imported' && api === null ? secondHeapBytes(card, totalBytes) : 0;
  const sizes = { totalBytes: totalBytes + unlistedBytes, totalKind, reservedBytes, processBytes } as const;
  return { card, observation: { ...subject, sharesHostMemory, name, api, ...sizes } };
}

export function observeReport(catalog: Catalog, report: Report): ReturnType<typeof observeDevice> {
  const { device, api, source, host, memory } = report;
  return observeDevice(catalog, device, { api, source, os: host.os, kernel: host.kernel }, memory);
}

/** What a device shows about other cards, those of its own model too: nothing, if its total is not the model's. */
function evidenceOf(catalog: Catalog, device: ReportedDevice, origin: Origin, sizes: Sizes): Observation[] {
  const { observation } = observeDevice(catalog, device, origin, sizes);
  return observation && !whyTotalIsImplausible(catalog, device, sizes) && isTypical(observation) ? [observation] : [];
}

export function identityOfSetup(setup: Setup): DeviceIdentity {
  const { partitionKind: kind, partitionProfile: profile } = setup;
  return { ...setup, partition: kind && { kind, profile, parentId: null } };
}

/** One sound, real and whole card of each setup, also if it has left the fleet: the others show the same sizes. */
export function observeFleet(catalog: Catalog, snapshot: FleetSnapshot): Observation[] {
  const bySetup = new Map<number, Reading>();
  for (const { latestClean: reading, flags } of snapshot.series.values()) {
    if (!reading) continue;
    const { setup, series } = reading;
    const isWholeCard = setup.source !== 'simulated' && setup.partitionKind === null && !setup.migEnabled;
    const rival = bySetup.get(setup.id);
    const isFirst = !rival || series.deviceKey < rival.series.deviceKey;
    if (isFirst && isWholeCard && !flags.some((flag) => ATYPICAL.has(flag))) bySetup.set(setup.id, reading);
  }
  return [...bySetup.values()].flatMap(({ setup, figures }) =>
    evidenceOf(catalog, identityOfSetup(setup), setup, figures),
  );
}
