// The lab's past jobs as the demand.
import { type CardMemory, demandCoverageOf, demandOf, devicesWorthHaving, peakDistributionsOf } from '@tare/analysis';
import { readJobGroups, type Store } from '@tare/store';
import { readUsage, usageAnswer, usageScopeOf } from '../usage/mod.ts';
import { ownedCardsOf } from './owned.ts';
import { type PurchaseQuery, readingParameter } from './query.ts';
import type { Coverage, PastUsage } from './shapes.ts';

export interface PastDemand {
  usage: PastUsage;
  /** What this many such devices would have held. */
  coverageOf(cardMemory: CardMemory, devices: number): Coverage;
  /** The fewest devices that hold all that `mostDevices` of them would. */
  devicesWorthHaving(cardMemory: CardMemory, mostDevices: number): number;
}

export function readPastDemand(store: Store, { since, until, label, host, model, source }: PurchaseQuery): PastDemand {
  const scope = readingParameter('since', () => usageScopeOf(store, { since, until, label, host, model, source }));
  const cardIds = scope.cards.map(({ stored }) => stored.id);
  const groups = readJobGroups(store, cardIds, scope.hours);
  const sized = groups.filter(({ isFixedShare, peakBytes }) => !isFixedShare && peakBytes !== null);
  const distributions = peakDistributionsOf(sized);
  const { fleet, items, ...period } = usageAnswer(store, readUsage(store, scope), { by: 'model', limit: Infinity });
  const usage: PastUsage = {
    basis: fleet.basis,
    since: period.since,
    until: period.until,
    filters: [
      ...(label ?? []).map(([key, value]) => `label ${key}=${value}`),
      ...(host ? [`host ${host}`] : []),
      ...(model ? [`model ${model}`] : []),
    ],
    judged: demandOf(sized),
    fixedShare: demandOf(groups.filter(({ isFixedShare }) => isFixedShare)),
    unsized: demandOf(groups.filter(({ isFixedShare, peakBytes }) => !isFixedShare && peakBytes === null)),
    peakBytes: sized.reduce((most, { peakBytes }) => Math.max(most, peakBytes ?? 0), 0) || null,
    mostCards: Math.max(0, ...distributions.map(({ cardCount }) => cardCount)),
    watchedHours: fleet.cardHours,
    unwatchedHours: fleet.unwatchedHours,
    cardsWithoutProcesses: fleet.cardsWithoutProcesses,
    ...ownedCardsOf(store, scope, { fleet, items }),
  };
  return {
    usage,
    coverageOf: (cardMemory, devices) => demandCoverageOf(distributions, cardMemory, devices),
    devicesWorthHaving: (cardMemory, mostDevices) => devicesWorthHaving(distributions, cardMemory, mostDevices),
  };
}
