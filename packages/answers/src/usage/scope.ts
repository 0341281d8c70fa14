import { type CardModel, type DeviceState, exceptionOf, TIER_MS, type TimeRange } from '@tare/analysis';
import { type Basis, basisOf, roundDown, roundUp, USAGE_PERIOD_MS } from '@tare/schema';
import {
  type FleetSnapshot,
  listCardsNow,
  listRetirements,
  listWatchedCards,
  readSnapshot,
  readUsageHorizon,
  type SeriesState,
  type Store,
  type WatchedCard,
} from '@tare/store';
import type * as z from 'zod';
import { readingOfDevice } from '../query/devices.ts';
import { FILTER, hostMatcher, PERIOD, spanOf } from '../query/filter.ts';
import { modelOfSetup } from '../query/models.ts';
import { dateParameter, textParameter } from '../query/parameters.ts';

export const USUAL_DAYS = 30;
/** A card or a job that has missed three records is no longer watched. */
export const SILENT_AFTER_MS = 3 * USAGE_PERIOD_MS;

const { source, model, vendor, device, label, state } = FILTER;

/** A card's usage runs across drivers and APIs, so there is no filter by those. */
export const USAGE_FILTER = {
  source,
  model,
  vendor,
  device,
  label,
  state,
  host: textParameter('what ran on this host'),
  since: dateParameter(`from this date, if not for ${USUAL_DAYS} days`, 'start'),
  until: PERIOD.until,
};
export type UsageFilter = z.output<z.ZodObject<typeof USAGE_FILTER>>;

/** A watched card, with what the catalogue and the record know of it. */
export interface KnownCard {
  stored: WatchedCard;
  deviceKey: string;
  model: CardModel;
  basis: Basis;
  /** Where it is now, which gives it its labels. */
  hostNow: string;
  state: DeviceState;
  /** Its host still had it when last heard from, so time since its last sample is a gap. */
  isInPlace: boolean;
  /** Empty if it was never probed. */
  series: SeriesState[];
  /** The most that jobs can hold on it, contexts included: as measured, or else as the driver says. */
  limitBytes: number | null;
}

export interface UsageScope {
  all: KnownCard[];
  /** Those that the filter leaves, and that were watched in the period. */
  cards: KnownCard[];
  /** As it was asked for, and no further than there can be usage. */
  period: TimeRange;
  /** The period in whole hours. */
  hours: TimeRange;
}

/** Two cards of one id have different keys in the record. */
function seriesOf({ devices, series }: FleetSnapshot, { deviceKey, deviceId, host }: WatchedCard): SeriesState[] {
  const usual = devices.get(deviceKey) ?? [];
  if (!usual[0] || usual[0].host === host) return usual;
  const twin = [...series.values()].find((one) => one.deviceId === deviceId && one.host === host);
  return (twin && devices.get(twin.deviceKey)) ?? usual;
}

function measuredLimitBytes(series: SeriesState[]): number | null {
  if (series.length === 0) return null;
  const reading = readingOfDevice(series);
  const { usableBytes, contextBytes } = reading.figures;
  const isExact = reading.clean && !exceptionOf(reading, 'usableBytes').isLowerBound;
  return isExact && usableBytes !== null && contextBytes !== null ? usableBytes + contextBytes : null;
}

function knownCards(store: Store): KnownCard[] {
  const snapshot = readSnapshot(store);
  const stored = listWatchedCards(store).sort((a, b) => a.lastWatchedMs - b.lastWatchedMs);
  if (stored.length === 0) return [];
  const lastHostOf = new Map(stored.map(({ deviceKey, host }) => [deviceKey, host]));
  const retired = new Set(listRetirements(store).map(({ kind, name }) => `${kind} ${name}`));
  const cardsNow = listCardsNow(store);
  const setups = [...new Set(stored.map(({ setup }) => setup))];
  const modelOf = new Map(setups.map((setup) => [setup, modelOfSetup(store, JSON.parse(setup))]));
  return stored.map((card) => {
    const series = seriesOf(snapshot, card);
    const hostNow = series[0]?.host ?? lastHostOf.get(card.deviceKey) ?? card.host;
    const isRetired = retired.has(`host ${hostNow}`) || retired.has(`device ${card.deviceKey}`);
    const state = series[0]?.state ?? (isRetired ? 'retired' : 'present');
    const isListed = cardsNow.get(card.host)?.some(({ id }) => id === card.deviceId) ?? false;
    return {
      stored: card,
      deviceKey: series[0]?.deviceKey ?? card.deviceKey,
      model: modelOf.get(card.setup) as CardModel,
      basis: basisOf(card),
      hostNow,
      state,
      isInPlace: state === 'present' && hostNow === card.host && isListed,
      series,
      limitBytes: measuredLimitBytes(series) ?? card.cardBytes,
    };
  });
}

function filterCards(store: Store, all: KnownCard[], filter: UsageFilter): KnownCard[] {
  const { source: sources = ['measured'], state: states } = filter;
  const [model, vendor, host, device] = [filter.model, filter.vendor, filter.host, filter.device].map((text) =>
    text?.toLowerCase(),
  );
  const candidates = all.filter(({ stored }) => sources.includes(stored.source));
  // A whole name means that model alone, although "RTX 3060" is also a part of "RTX 3060 Ti".
  const isNamed = (card: KnownCard): boolean => card.model.name.toLowerCase() === model;
  const hasPart = (card: KnownCard): boolean =>
    [card.model.name, card.stored.name].some((name) => name.toLowerCase().includes(model ?? ''));
  const hasModel = candidates.some(isNamed) ? isNamed : hasPart;
  const hasLabels = hostMatcher(store, { label: filter.label });
  return candidates.filter(
    (card) =>
      (!model || hasModel(card)) &&
      (!vendor || vendor === card.model.vendor?.toLowerCase()) &&
      (!host || host === card.stored.host) &&
      (!device || device === card.deviceKey || device === card.stored.deviceId.toLowerCase()) &&
      (!states || states.includes(card.state)) &&
      (!filter.label || hasLabels(card.hostNow)),
  );
}

export function usageScopeOf(store: Store, filter: UsageFilter, nowMs = Date.now()): UsageScope {
  const all = knownCards(store);
  const asked = spanOf(filter);
  // An agent's clock may be a little ahead of this one.
  const toMs = Math.min(asked.untilMs + 1, Math.max(nowMs, all.at(-1)?.stored.lastWatchedMs ?? 0) + 1);
  const usualFromMs = roundUp(toMs, TIER_MS.day) - USUAL_DAYS * TIER_MS.day;
  const fromMs = Math.min(toMs, Math.max(filter.since ?? usualFromMs, readUsageHorizon(store).hoursFromMs));
  const hours = { fromMs: roundDown(fromMs, TIER_MS.hour), toMs: roundUp(toMs, TIER_MS.hour) };
  const wasWatched = ({ stored }: KnownCard): boolean => stored.firstWatchedMs < toMs && stored.lastWatchedMs > fromMs;
  return { all, cards: filterCards(store, all, filter).filter(wasWatched), period: { fromMs, toMs }, hours };
}

export function watchedRangeOf({ stored }: KnownCard): TimeRange {
  return { fromMs: stored.firstWatchedMs, toMs: stored.lastWatchedMs };
}

/** When there should be samples of a card. Those of the last minutes are still under way. */
export function dueRangeOf(card: KnownCard, nowMs = Date.now()): TimeRange {
  const watched = watchedRangeOf(card);
  return card.isInPlace && nowMs - watched.toMs > SILENT_AFTER_MS ? { ...watched, toMs: nowMs } : watched;
}

/** Simulated hours make a sum simulated. */
export function basisOfCards(cards: KnownCard[]): Basis {
  return cards.find(({ basis }) => basis !== 'measured')?.basis ?? 'measured';
}
