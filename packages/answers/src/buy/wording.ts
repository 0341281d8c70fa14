// What the page and the terminal both say.
import { countOf, formatHours, isInDoubles, LIMIT_LABELS, type PurchaseSort } from '@tare/analysis';
import type { Money, Segment } from '@tare/catalog';
import { formatBandwidth, formatBytes, formatNumber } from '@tare/schema';
import { formatFp64, formatLink, formatTeraflops } from '../catalog/mod.ts';
import type { FitOrigin } from '../fit/candidates.ts';
import { describeHeadroom, formatSetup } from '../fit/wording.ts';
import { formatMoney } from '../money/mod.ts';
import type { JobFit } from './jobs.ts';
import type { Offer } from './offer.ts';
import type { Ranking } from './purchase.ts';
import type { Citation, Coverage, Demand, LeftOut, OwnedCards, PastUsage } from './shapes.ts';

export const PURCHASE_SORT_LABELS: Record<PurchaseSort, string> = {
  price: 'price',
  'price-per-gib': 'price per usable GiB',
  bandwidth: 'bandwidth',
  power: 'power',
  fp64: 'FP64 rate',
  matrix: '16-bit matrix rate',
  link: 'link between cards',
  'card-hours': 'past card-hours held',
};

export const CARD_KIND_LABELS: Record<Segment, string> = {
  datacenter: 'data centre',
  workstation: 'workstation',
  desktop: 'desktop',
  laptop: 'laptop',
  system: 'built into a computer',
};

export const MEMORY_ALONE = 'The verdicts judge memory alone: they do not say how fast a job runs, or that it runs.';
export const KEPT_AS_SAVED =
  'Each job was kept on the cards that it is saved for. With a budget or a limit on the cards, it is spread over more.';
export const VENDORS_FIGURES =
  "Vendors' peak figures, dense and not measured here, for all of an option's cards together. The link is one card's.";

export const listOf = (words: string[]): string => new Intl.ListFormat('en-GB').format(words);

/** The cents of a sum would claim a precision that it lacks. */
export function formatWholeMoney({ amount, currency }: Money): string {
  return formatMoney({ amount: amount < 10 ? amount : Math.round(amount), currency });
}

export function formatTotalPrice({ totals: { price } }: Offer): string {
  return price ? formatWholeMoney(price) : 'no price';
}

export function formatPricePerGib({ price, usdPerUsableGiB }: Offer): string {
  if (!price || !usdPerUsableGiB) return 'unknown';
  return formatMoney({ ...price, amount: Math.round((usdPerUsableGiB * price.amount) / price.usd) });
}

export function formatTotalFp64({ fp64, totals }: Offer): string {
  return formatFp64({ fp64, fp64FlopsPerSecond: totals.fp64FlopsPerSecond });
}

export const formatWatts = (watts: number | null): string => (watts === null ? 'unknown' : `${formatNumber(watts)} W`);

export function formatLinkOf({ link, segment }: Offer): string {
  return !link && (segment === 'laptop' || segment === 'system') ? 'none' : formatLink(link);
}

/** The vendor's figures for all of an option's cards. `detail` is a second line, where there is space for one. */
export const VENDOR_FIGURE_COLUMNS: {
  head: string;
  text(offer: Offer): string;
  detail?(offer: Offer): string | null;
}[] = [
  { head: 'Bandwidth', text: ({ totals }) => formatBandwidth(totals.bandwidthBytesPerSecond) },
  {
    head: 'FP64',
    text: formatTotalFp64,
    detail: ({ totals }) => labelledRate('matrix', totals.matrixFp64FlopsPerSecond),
  },
  {
    head: '16-bit matrix',
    text: ({ totals }) => formatTeraflops(totals.matrix16FlopsPerSecond),
    detail: ({ totals }) => labelledRate('FP8', totals.matrixFp8FlopsPerSecond),
  },
  { head: 'Power', text: ({ totals }) => formatWatts(totals.powerWatts) },
];

function labelledRate(label: string, flopsPerSecond: number | null): string | null {
  return flopsPerSecond === null ? null : `${label} ${formatTeraflops(flopsPerSecond)}`;
}

/** Only the whole is 100%, and only nothing is 0%. */
export function formatPercent(share: number): string {
  const percent = share > 0 && share < 1 ? Math.min(99.9, Math.max(0.1, 100 * share)) : 100 * share;
  return `${formatNumber(percent, 1)}%`;
}

const FIGURES: Record<PurchaseSort, (offer: Offer) => string> = {
  price: formatTotalPrice,
  'price-per-gib': formatPricePerGib,
  bandwidth: ({ totals }) => formatBandwidth(totals.bandwidthBytesPerSecond),
  power: ({ totals }) => formatWatts(totals.powerWatts),
  fp64: ({ totals }) => formatTeraflops(totals.fp64FlopsPerSecond),
  matrix: ({ totals }) => formatTeraflops(totals.matrix16FlopsPerSecond),
  link: formatLinkOf,
  'card-hours': ({ coverage }) => formatPercent(coverage?.cardHourShare ?? 0),
};

/** What an option is ranked by. */
export const formatFigure = (offer: Offer, sort: PurchaseSort): string => FIGURES[sort](offer);

export function describeBarred({ option, obstacles }: Offer): string {
  return `${option}: ${obstacles.map(({ message }) => message).join(' ')}`;
}

const REPORT_SOURCES: Partial<Record<FitOrigin, string>> = {
  reference: 'reference result',
  imported: 'imported report',
};
const ESTIMATE_SOURCES: Record<NonNullable<Offer['estimatedFrom']>, string> = {
  reported: "from what this model's driver reports",
  relatives: 'from measured relatives',
  assumptions: 'from the size on the box',
};

export function describeEvidence(offer: Offer): string {
  const { estimatedFrom, origin, measuredAt, basis } = offer;
  if (estimatedFrom) return `${ESTIMATE_SOURCES[estimatedFrom]}, ${formatSetup(offer)}`;
  const source = basis === 'simulated' ? 'a simulated card' : (REPORT_SOURCES[origin] ?? 'your own card');
  return `${source}, ${formatSetup(offer)}, ${measuredAt?.slice(0, 10)}`;
}

/** As in "on 1 card" or "over 4 cards, sharded". */
export function describePlacement({ cardCount, spread }: JobFit, { dies }: Offer): string {
  const devices = countOf(cardCount, dies > 1 ? 'die' : 'card');
  return spread ? `over ${devices}, ${spread}` : `on ${devices}`;
}

/** What stands beside a job's verdict. */
export function detailsOfJob(job: JobFit, offer: Offer): string[] {
  const { barredBy, headroomBytes, limit, maxSequences, cardCount, needEstimated } = job;
  if (barredBy) return [barredBy === 'api' ? 'needs CUDA' : 'saved for more cards'];
  const isRange = needEstimated || offer.usableBytes !== offer.usableHighBytes;
  const headroom = describeHeadroom(headroomBytes, isRange);
  return [
    offer.cardCount > 1 || cardCount > 1 ? describePlacement(job, offer) : null,
    cardCount > 1 ? `${headroom} on each` : headroom,
    limit && limit !== 'capacity' ? LIMIT_LABELS[limit] : null,
    maxSequences === null ? null : `room for ${countOf(maxSequences, 'sequence')}`,
  ].filter((detail) => detail !== null);
}

export function formatDemand({ jobs, cardHours }: Demand): string {
  return `${countOf(jobs, 'job')} (${formatNumber(cardHours, cardHours < 100 ? 1 : 0)} card-hours)`;
}

/** One phrase for each thing that held past jobs back. */
export function heldBackBy({ byMemory, byCardCount, byBoth, undecided }: Coverage): string[] {
  const causes: [string, Demand][] = [
    ['memory on one card', byMemory],
    ['number of cards', byCardCount],
    ['memory and cards both', byBoth],
    ["the estimate's range", undecided],
  ];
  return causes.filter(([, { jobs }]) => jobs > 0).map(([cause, demand]) => `${cause}: ${formatDemand(demand)}`);
}

export function describeAllTaken({ allTakenHours, allTakenTimes, allTakenShare }: OwnedCards): string {
  if (allTakenTimes === 0) return 'never';
  return `${countOf(allTakenTimes, 'time')}, for ${formatHours(allTakenHours)} or ${formatPercent(allTakenShare)} of the time`;
}

/** A row for each model, and one for them all. */
export function ownedRows({ owned, allOwned }: PastUsage): PastUsage['owned'] {
  return owned.length > 1 ? [...owned, { model: 'All models', ...allOwned }] : owned;
}

function describePastJobs({ basis, judged, since, until, filters, peakBytes, mostCards }: PastUsage): string {
  const lastDay = new Date(Date.parse(until) - 1).toISOString().slice(0, 10);
  const scope = [`${since.slice(0, 10)} to ${lastDay}`, ...filters].join(', ');
  return (
    `Past jobs: ${formatDemand(judged)} of ${basis} usage, from ${scope}. ` +
    `The largest took ${formatBytes(peakBytes)} on one card, and the widest ${countOf(mostCards, 'card')}.`
  );
}

/** What the cards are bought for. */
export function describeDemand({ workloads, usage }: Ranking): string[] {
  const saved = workloads.map(({ name, summary }) => `“${name}”: ${summary}.`);
  return usage && usage.judged.jobs > 0 ? [...saved, describePastJobs(usage)] : saved;
}

const LEFT_OUT_WORDS: Record<LeftOut['reason'], string> = {
  'needs-cuda': 'without CUDA',
  'over-budget': 'over the budget',
  'no-price': 'with no price to set against the budget',
  'built-in': 'built into laptops or small computers',
  old: 'of 2016 or before',
  filter: 'not of the vendor, kind or name asked for',
};

export const hasUnsuited = ({ leftOut }: Ranking): boolean =>
  leftOut.some(({ reason }) => reason === 'built-in' || reason === 'old');

/** Null for a shortlist, which is all in view. */
export function describeLeftOut({ leftOut, ruledOutCount, shortlist, maxCards }: Ranking): string | null {
  const parts = leftOut.map(({ reason, names }) => `${formatNumber(names.length)} ${LEFT_OUT_WORDS[reason]}`);
  if (ruledOutCount > 0) parts.unshift(`${formatNumber(ruledOutCount)} that cannot hold the jobs`);
  if (parts.length === 0 || shortlist.length > 0) return null;
  const spreading = maxCards === null && ruledOutCount > 0 ? ` ${KEPT_AS_SAVED}` : '';
  return `Models left out: ${parts.join('; ')}.${spreading}`;
}

export function describeOrder({ sort, workloads }: Ranking): string {
  const needsFp64 = workloads.some(({ workload }) => isInDoubles(workload));
  return `by ${PURCHASE_SORT_LABELS[sort]}${needsFp64 ? ', with full FP64 first' : ''}`;
}

export function describeQuestion(ranking: Ranking): string {
  const { generatedAt, budget, maxCards, shortlist } = ranking;
  const terms = [
    budget && `a budget of ${formatMoney(budget)}`,
    shortlist.length > 0 ? `a shortlist of ${shortlist.length}` : maxCards && `up to ${countOf(maxCards, 'card')}`,
    `ranked ${describeOrder(ranking)}`,
  ];
  return `As of ${generatedAt.slice(0, 10)}: ${terms.filter(Boolean).join(', ')}.`;
}

export function describeCovers({ covers }: Citation): string {
  return covers.map(({ cards, figures }) => `${listOf(figures)} of ${listOf(cards)}`).join('; ');
}
