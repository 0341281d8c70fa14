// The lab's past jobs as the demand.
import { type CardMemory, groupBy } from '@tare/analysis';
import { type JobGroup, readJobGroups, type Store } from '@tare/store';
import { readUsage, usageAnswer, usageScopeOf } from '../usage/mod.ts';
import { hoursOf } from '../usage/usage-item.ts';
import { ownedCardsOf } from './owned.ts';
import { type PurchaseQuery, readingParameter } from './query.ts';
import type { Coverage, Demand, PastUsage } from './shapes.ts';

export interface PastDemand {
  usage: PastUsage;
  /** What this many such devices would have held. */
  coverageOf(cardMemory: CardMemory, devices: number): Coverage;
  /** The fewest devices that hold all that `mostDevices` of them would. */
  devicesWorthHaving(cardMemory: CardMemory, mostDevices: number): number;
}

interface Tally {
  jobs: number;
  heldMs: number;
}

const NONE: Tally = { jobs: 0, heldMs: 0 };
const add = (a: Tally, b: Tally): Tally => ({ jobs: a.jobs + b.jobs, heldMs: a.heldMs + b.heldMs });
const less = (a: Tally, b: Tally): Tally => ({ jobs: a.jobs - b.jobs, heldMs: a.heldMs - b.heldMs });

function demandOf(tallies: Tally[]): Demand {
  const { jobs, heldMs } = tallies.reduce(add, NONE);
  return { jobs, cardHours: hoursOf(heldMs) };
}

/** The jobs that took one number of cards. */
interface Width {
  cardCount: number;
  upTo(peakBytes: number): Tally;
}

/** Each model asks several times, of up to a peak for every MiB. */
function countUpTo(ascending: number[], limit: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ascending[middle] as number) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

function widthsOf(groups: JobGroup[]): Width[] {
  return [...groupBy(groups, ({ cardCount }) => cardCount)].map(([cardCount, own]) => {
    const peaks = own.sort((a, b) => Number(a.peakBytes) - Number(b.peakBytes)).map((group) => Number(group.peakBytes));
    const sums = [NONE];
    for (const group of own) sums.push(add(sums.at(-1) as Tally, group));
    return { cardCount, upTo: (bytes) => sums[countUpTo(peaks, bytes)] as Tally };
  });
}

/** A job's peak has its context in it, and a card's usable figure does not. */
function limitsOf({ usable, context }: CardMemory): [sureBytes: number, mostBytes: number] {
  return [usable.lowBytes + context.lowBytes, usable.highBytes + context.highBytes];
}

function coverageOf(widths: Width[], cardMemory: CardMemory, devices: number): Coverage {
  const [sureBytes, mostBytes] = limitsOf(cardMemory);
  const narrow = widths.filter(({ cardCount }) => cardCount <= devices);
  const wide = widths.filter(({ cardCount }) => cardCount > devices);
  const between = (some: Width[], fromBytes: number, toBytes: number): Demand =>
    demandOf(some.map(({ upTo }) => less(upTo(toBytes), upTo(fromBytes))));
  const [held, all] = [between(narrow, 0, sureBytes), between(widths, 0, Infinity)];
  return {
    jobShare: all.jobs && held.jobs / all.jobs,
    cardHourShare: all.cardHours && held.cardHours / all.cardHours,
    held,
    undecided: between(narrow, sureBytes, mostBytes),
    byMemory: between(narrow, mostBytes, Infinity),
    byCardCount: between(wide, 0, mostBytes),
    byBoth: between(wide, mostBytes, Infinity),
  };
}

export function readPastDemand(store: Store, { since, until, label, host, model, source }: PurchaseQuery): PastDemand {
  const scope = readingParameter('since', () => usageScopeOf(store, { since, until, label, host, model, source }));
  const cardIds = scope.cards.map(({ stored }) => stored.id);
  const groups = readJobGroups(store, cardIds, scope.hours);
  const sized = groups.filter(({ isFixedShare, peakBytes }) => !isFixedShare && peakBytes !== null);
  const widths = widthsOf(sized);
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
    mostCards: Math.max(0, ...widths.map(({ cardCount }) => cardCount)),
    watchedHours: fleet.cardHours,
    unwatchedHours: fleet.unwatchedHours,
    cardsWithoutProcesses: fleet.cardsWithoutProcesses,
    ...ownedCardsOf(store, scope, { fleet, items }),
  };
  return {
    usage,
    coverageOf: (cardMemory, devices) => coverageOf(widths, cardMemory, devices),
    devicesWorthHaving: (cardMemory, mostDevices) =>
      widths
        .filter(({ cardCount, upTo }) => cardCount <= mostDevices && upTo(limitsOf(cardMemory)[0]).jobs > 0)
        .reduce((most, { cardCount }) => Math.max(most, cardCount), 1),
  };
}
