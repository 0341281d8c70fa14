// How much of a lab's past work some cards would have held.
import { groupBy } from '../compare/mod.ts';
import type { CardMemory } from '../fit/mod.ts';
import { hoursOf } from '../usage/mod.ts';

interface JobTotals {
  jobs: number;
  heldMs: number;
}

/** Jobs that took one number of cards, and about the same memory on each. */
interface SimilarJobs extends JobTotals {
  cardCount: number;
  peakBytes: number | null;
}

export interface JobsAndHours {
  jobs: number;
  cardHours: number;
}

export interface DemandCoverage
  extends Record<'held' | 'undecided' | 'byMemory' | 'byCardCount' | 'byBoth', JobsAndHours> {
  jobShare: number;
  cardHourShare: number;
}

const NONE: JobTotals = { jobs: 0, heldMs: 0 };
const add = (a: JobTotals, b: JobTotals): JobTotals => ({ jobs: a.jobs + b.jobs, heldMs: a.heldMs + b.heldMs });
const subtract = (a: JobTotals, b: JobTotals): JobTotals => ({ jobs: a.jobs - b.jobs, heldMs: a.heldMs - b.heldMs });

export function demandOf(totals: JobTotals[]): JobsAndHours {
  const { jobs, heldMs } = totals.reduce(add, NONE);
  return { jobs, cardHours: hoursOf(heldMs) };
}

/** The jobs that took one number of cards, as running sums over their peaks. */
export interface PeakDistribution {
  cardCount: number;
  upTo(peakBytes: number): JobTotals;
}

/** A binary search: each model asks several times, of up to a peak for every MiB. */
function countUpTo(ascending: number[], limit: number): number {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if ((ascending[middle] as number) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function peakDistributionsOf(groups: SimilarJobs[]): PeakDistribution[] {
  return [...groupBy(groups, ({ cardCount }) => cardCount)].map(([cardCount, own]) => {
    own.sort((a, b) => Number(a.peakBytes) - Number(b.peakBytes));
    const peaks = own.map(({ peakBytes }) => Number(peakBytes));
    const sums = [NONE];
    for (const group of own) sums.push(add(sums.at(-1) as JobTotals, group));
    return { cardCount, upTo: (bytes) => sums[countUpTo(peaks, bytes)] as JobTotals };
  });
}

/** A job's peak has its context in it, and a card's usable figure does not. */
function peakLimitsOf({ usable, context }: CardMemory): { sureBytes: number; mostBytes: number } {
  return { sureBytes: usable.lowBytes + context.lowBytes, mostBytes: usable.highBytes + context.highBytes };
}

function demandBetween(distributions: PeakDistribution[], fromBytes: number, toBytes: number): JobsAndHours {
  return demandOf(distributions.map(({ upTo }) => subtract(upTo(toBytes), upTo(fromBytes))));
}

/** What this many such devices would have held. */
export function demandCoverageOf(
  distributions: PeakDistribution[],
  cardMemory: CardMemory,
  devices: number,
): DemandCoverage {
  const { sureBytes, mostBytes } = peakLimitsOf(cardMemory);
  const narrow = distributions.filter(({ cardCount }) => cardCount <= devices);
  const wide = distributions.filter(({ cardCount }) => cardCount > devices);
  const held = demandBetween(narrow, 0, sureBytes);
  const all = demandBetween(distributions, 0, Infinity);
  return {
    jobShare: all.jobs === 0 ? 0 : held.jobs / all.jobs,
    cardHourShare: all.cardHours === 0 ? 0 : held.cardHours / all.cardHours,
    held,
    undecided: demandBetween(narrow, sureBytes, mostBytes),
    byMemory: demandBetween(narrow, mostBytes, Infinity),
    byCardCount: demandBetween(wide, 0, mostBytes),
    byBoth: demandBetween(wide, mostBytes, Infinity),
  };
}

/** The fewest devices that hold all that `mostDevices` of them would. */
export function devicesWorthHaving(
  distributions: PeakDistribution[],
  cardMemory: CardMemory,
  mostDevices: number,
): number {
  const { sureBytes } = peakLimitsOf(cardMemory);
  const held = distributions.filter(({ cardCount, upTo }) => cardCount <= mostDevices && upTo(sureBytes).jobs > 0);
  return Math.max(1, ...held.map(({ cardCount }) => cardCount));
}
