// The opening of a purchase case: what to buy, and why.
import {
  bestOption,
  compareOptions,
  countOf,
  flawBeside,
  formatHours,
  hasObjection,
  hasSortFigure,
  isInDoubles,
} from '@tare/analysis';
import { formatBandwidth, formatBytes, formatNumber } from '@tare/schema';
import { formatTeraflops } from '../catalog/mod.ts';
import { formatMoney, priceLabel } from '../money/mod.ts';
import { USUAL_DAYS } from '../usage/mod.ts';
import { alternativesTo } from './alternatives.ts';
import type { JobFit } from './jobs.ts';
import type { Offer } from './offer.ts';
import type { Ranking } from './purchase.ts';
import type { PastUsage, Recommendation } from './shapes.ts';
import { uncertaintiesOf } from './uncertainties.ts';
import {
  describeAllTaken,
  describeBarred,
  describePlacement,
  formatDemand,
  formatFigure,
  formatPercent,
  formatTotalPrice,
  formatWatts,
  formatWholeMoney,
  heldBackBy,
  KEPT_AS_SAVED,
  listOf,
  PURCHASE_SORT_LABELS,
} from './wording.ts';

function describeHolding(job: JobFit, best: Offer): string {
  const { workload, headroomBytes, needBytes, verdict, maxSequences, cardCount } = job;
  const each = cardCount > 1 ? ' on each' : '';
  const sequences = maxSequences === null ? '' : ` Its cache has room for ${countOf(maxSequences, 'sequence')}.`;
  return (
    `It holds “${workload}” ${describePlacement(job, best)}: at most ${formatBytes(needBytes)}${each}, ` +
    `with ${formatBytes(headroomBytes)} to spare${verdict === 'tight' ? ', which is tight' : ''}.${sequences}`
  );
}

function describeShortage({ owned, allOwned }: PastUsage): string {
  const short = owned.filter(({ allTakenTimes }) => allTakenTimes > 0);
  // A lone card is all taken whenever it is used, which says less.
  const worst = short.find(({ cards }) => cards > 1) ?? short[0];
  if (!worst) return "No model of the lab's was ever all taken, so this period shows no shortage of cards.";
  const cards = `${worst.cards} × ${worst.model}`;
  if (owned.length === 1) return `The lab's ${cards} had no card free ${describeAllTaken(worst)}.`;
  const whole = allOwned.allTakenTimes > 0 ? `all taken ${describeAllTaken(allOwned)}` : 'never all taken at once';
  return `The lab's ${allOwned.cards} cards were ${whole}. Its ${cards} had no card free ${describeAllTaken(worst)}.`;
}

function describeHistory({ coverage }: Offer, { usage }: Ranking): string[] {
  if (!coverage || !usage) return [];
  const causes = heldBackBy(coverage);
  const jobs = usage.basis === 'simulated' ? 'simulated jobs' : 'past jobs';
  return [
    `It would have held ${formatPercent(coverage.jobShare)} of the lab's ${jobs}, and ${formatPercent(coverage.cardHourShare)} of their card-hours.` +
      (causes.length > 0 ? ` The rest were held back by ${causes.join('; ')}.` : ''),
    describeShortage(usage),
  ];
}

function describeStanding(best: Offer, { cards, sort, shortlist }: Ranking): string {
  const label = PURCHASE_SORT_LABELS[sort];
  if (cards.length === 1)
    return `It is the only option${shortlist.length > 0 ? ' of the shortlist' : ''} that qualifies.`;
  if (!hasSortFigure(best, sort)) return `Its ${label} is not known, so it is not shown to be the best by that.`;
  const ahead = cards
    .filter((offer) => compareOptions(sort, offer, best) < 0)
    .sort((a, b) => compareOptions(sort, a, b));
  const [first] = ahead;
  const among = `of the ${cards.length} options that qualify`;
  if (first) {
    return (
      `By ${label} (${formatFigure(best, sort)}) it is the best ${among}, apart from ${formatNumber(ahead.length)} with a drawback. ` +
      `${first.option} (${formatFigure(first, sort)}) is better by ${label}, but ${flawBeside(first, best, sort) ?? 'would have held no past job'}.`
    );
  }
  const next = cards.find((offer) => offer !== best);
  const place = `By ${label} (${formatFigure(best, sort)}) it is first ${among}.`;
  if (!next || !hasSortFigure(next, sort)) return `${place} No other has that figure.`;
  if (compareOptions(sort, best, next) !== 0) return `${place} Next is ${next.option} (${formatFigure(next, sort)}).`;
  return `${place} ${next.option} equals it${compareOptions('price', best, next) < 0 && next.price ? `, and costs ${formatTotalPrice(next)}` : ''}.`;
}

function describeRates({ totals, cardCount }: Offer): string | null {
  const { bandwidthBytesPerSecond, matrix16FlopsPerSecond, powerWatts } = totals;
  const rates = [
    bandwidthBytesPerSecond && `${formatBandwidth(bandwidthBytesPerSecond)} of bandwidth`,
    matrix16FlopsPerSecond && `${formatTeraflops(matrix16FlopsPerSecond)} on 16-bit matrices`,
  ].filter((rate) => typeof rate === 'string');
  if (rates.length === 0) return null;
  const power = powerWatts ? `, for ${formatWatts(powerWatts)}` : '';
  return `By its vendor's figures it has ${listOf(rates)}${cardCount > 1 ? ' in all' : ''}${power}.`;
}

function reasonsFor(best: Offer, ranking: Ranking): string[] {
  const { budget, workloads } = ranking;
  const { price, fp64FlopsPerSecond } = best.totals;
  const needsFp64 = workloads.some(({ workload }) => isInDoubles(workload));
  const fp64 = fp64FlopsPerSecond ? `: ${formatTeraflops(fp64FlopsPerSecond)} by its vendor's figure` : '';
  return [
    ...best.jobs.map((job) => describeHolding(job, best)),
    ...describeHistory(best, ranking),
    needsFp64 && best.fp64 === 'full' && `It has full FP64 for the work in doubles${fp64}.`,
    describeStanding(best, ranking),
    describeRates(best),
    budget &&
      price &&
      `It leaves ${formatWholeMoney({ ...budget, amount: budget.amount - price.amount })} of the budget of ${formatMoney(budget)}.`,
  ].filter((reason) => typeof reason === 'string');
}

function whyNone({ shortlist, undecided, maxCards, leftOut }: Ranking): string[] {
  if (shortlist.length > 0) return shortlist.map(describeBarred);
  const count = (reason: string): number => leftOut.find((one) => one.reason === reason)?.names.length ?? 0;
  return [
    maxCards === null && KEPT_AS_SAVED,
    count('over-budget') > 0 && `${countOf(count('over-budget'), 'model')} would do with a larger budget.`,
    count('no-price') > 0 && `${countOf(count('no-price'), 'model')} would need a quote to be set against the budget.`,
    undecided.length > 0 &&
      `${countOf(undecided.length, 'model')} may hold the jobs, which a probe or a trial run would settle.`,
  ].filter((reason) => typeof reason === 'string');
}

function whyNoJobs({ watchedHours, fixedShare, unsized, cardsWithoutProcesses }: PastUsage): string[] {
  return [
    watchedHours === 0
      ? 'No card was watched. Usage comes from running agents, within five minutes.'
      : `Cards were watched for ${formatHours(watchedHours)}.`,
    fixedShare.jobs > 0 && `Taking a fixed share of any card, whatever their need: ${formatDemand(fixedShare)}.`,
    unsized.jobs > 0 && `The memory of ${formatDemand(unsized)} is not known.`,
    cardsWithoutProcesses > 0 && `On ${countOf(cardsWithoutProcesses, 'card')} the driver lists no jobs.`,
    `The period is the last ${USUAL_DAYS} days unless you give another, and a filter may leave cards out.`,
  ].filter((reason) => typeof reason === 'string');
}

function headlineFor(best: Offer): string {
  const { option, price } = best;
  const cost = price ? `for ${formatTotalPrice(best)} (${priceLabel(price)})` : 'for which no price is known';
  return hasObjection(best, 'fp64')
    ? `No option with full FP64 qualifies. By memory alone: ${option}, ${cost}.`
    : `Buy ${option}, ${cost}.`;
}

export function recommend(ranking: Ranking): Recommendation {
  const { cards, sort, usage, workloads } = ranking;
  const none = { option: null, reasons: [], alternatives: [], alternativeOptions: [], uncertainties: [] };
  if (usage?.judged.jobs === 0)
    return { ...none, headline: 'No past job in this period tells its need.', reasons: whyNoJobs(usage) };
  if (!usage && workloads.length === 0) return { ...none, headline: 'No workload is saved.' };
  const best = bestOption(
    cards.filter(({ coverage }) => coverage?.held.jobs !== 0),
    sort,
  );
  if (!best) {
    const headline = cards.length > 0 ? 'No option would have held any past job.' : 'No option qualifies.';
    return {
      ...none,
      headline,
      reasons: cards.length > 0 ? [] : whyNone(ranking),
      uncertainties: uncertaintiesOf(null, ranking),
    };
  }
  const alternatives = alternativesTo(best, ranking);
  return {
    option: best.option,
    headline: `${usage?.basis === 'simulated' ? 'From simulated usage: ' : ''}${headlineFor(best)}`,
    reasons: reasonsFor(best, ranking),
    alternatives: alternatives.map(({ text }) => text),
    alternativeOptions: alternatives.map(({ offer }) => offer.option),
    uncertainties: uncertaintiesOf(best, ranking),
  };
}
