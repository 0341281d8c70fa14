// What a reviewer could still hold against a recommendation.
import { compareOptions, countOf, formatHours, hasObjection, workloadWarnings } from '@tare/analysis';
import { formatUsable } from '../fit/wording.ts';
import type { JobFit } from './jobs.ts';
import { isQuoted, isUndecided } from './long-list.ts';
import type { Offer } from './offer.ts';
import type { Ranking } from './purchase.ts';
import type { PastUsage } from './shapes.ts';
import { describeEvidence, formatDemand, listOf, MEMORY_ALONE } from './wording.ts';

type Uncertainty = string | false | null | undefined;

const PLATFORMS: Record<string, string> = { amd: 'ROCm', intel: 'oneAPI', apple: 'Metal' };
const PRICE_KINDS = { launch: 'the one at launch', street: 'a street price', system: "a whole computer's list price" };
const NAMED_RIVALS = 3;

function someOf(offers: Offer[]): string {
  const names = offers.slice(0, NAMED_RIVALS).map(({ option }) => option);
  return listOf(offers.length > NAMED_RIVALS ? [...names, countOf(offers.length - NAMED_RIVALS, 'other')] : names);
}

function aboutMemory(best: Offer): Uncertainty {
  const figure = `${formatUsable(best)} (${describeEvidence(best)})`;
  if (best.basis === 'measured') return null;
  if (best.basis === 'simulated') return `Its usable memory is simulated, and no real card's: ${figure}.`;
  return `Its usable memory is ${best.basis}, not measured: ${figure}. The low end was used. A probe of a borrowed card would settle it.`;
}

/** In short. Each workload's own notes have the rest. */
function aboutJobs({ jobs }: Offer, { workloads }: Ranking): Uncertainty[] {
  const namesOf = (some: JobFit[]): string => listOf(some.map(({ workload }) => `“${workload}”`));
  const estimated = jobs.filter(({ needEstimated }) => needEstimated);
  const spread = jobs.filter((job) => job.spread);
  return [
    estimated.length > 0 &&
      `The need of ${namesOf(estimated)} is an estimate, whose high end was used. A trial run would settle it.`,
    spread.length > 0 && `Your programs must be able to divide ${namesOf(spread)} over several cards.`,
    ...workloads.flatMap(({ name, workload }) =>
      workloadWarnings(workload).map(({ code, message }) => code === 'fft-data' && `“${name}”: ${message}`),
    ),
  ];
}

function aboutPrices(best: Offer, { cards, shortlist, leftOut }: Ranking): Uncertainty[] {
  const { price } = best;
  const rivals = (shortlist.length > 0 ? shortlist : cards).filter((offer) => offer !== best && offer.price);
  const quoted = rivals.filter(isQuoted);
  const listed = rivals.filter((offer) => !isQuoted(offer));
  const mayDo = ({ obstacles }: Offer): boolean => obstacles.every(({ code }) => code === 'no-price');
  const unpriced = (shortlist.length > 0 ? shortlist : cards).filter(
    (offer) => offer !== best && !offer.price && mayDo(offer),
  );
  const unpricedCount = leftOut.find(({ reason }) => reason === 'no-price')?.names.length;
  return [
    !price && 'It has no price. Get a quote.',
    price &&
      price.basis !== 'quote' &&
      `Its price is ${PRICE_KINDS[price.basis]}, not a quote, and may be far from what you would pay.${quoted.length > 0 ? ` It is set against quotes for ${someOf(quoted)}.` : ''}`,
    isQuoted(best) &&
      listed.length > 0 &&
      `Its quote is set against published prices for ${someOf(listed)}, whose quotes could be lower.`,
    unpriced.length > 0 && `A price for ${someOf(unpriced)} could change the answer.`,
    unpricedCount !== undefined && `${countOf(unpricedCount, 'model')} with no price could not be weighed.`,
  ];
}

function aboutRivals(best: Offer, { undecided, sort }: Ranking): Uncertainty {
  const better = undecided.filter(
    (offer) => isUndecided(offer) && compareOptions(sort, offer, best) < 0 && !hasObjection(offer, 'fp64'),
  );
  return better.length > 0 && `${someOf(better)} would rank higher if a measurement showed that the jobs hold.`;
}

function aboutSoftware({ vendor }: Offer): Uncertainty {
  if (vendor === 'nvidia') return 'Nothing here checks that your programs and libraries support this card.';
  const platform = PLATFORMS[vendor ?? ''];
  if (!platform) return 'Nothing here checks that your programs run on this card.';
  return `It does not run CUDA. Your programs and libraries must support ${platform}, which nothing here checks.`;
}

function aboutHistory(usage: PastUsage): Uncertainty[] {
  const { basis, fixedShare, unsized, unwatchedHours, cardsWithoutProcesses } = usage;
  const unseen = [
    unwatchedHours > 0 && `${formatHours(unwatchedHours)} of card time were not watched.`,
    cardsWithoutProcesses > 0 && `On ${countOf(cardsWithoutProcesses, 'card')} the driver lists no jobs.`,
    unsized.jobs > 0 && `The memory of ${formatDemand(unsized)} is not known.`,
  ];
  return [
    basis === 'simulated' && 'The usage is simulated. No real job stands behind these shares.',
    'History cannot show the jobs that nobody ran because no card held them, what ran while no agent watched, which jobs need FP64, or how fast a job would run. ' +
      'Each job is taken alone and as it ran, on as many cards and in one host: the shares do not say how many could run at once.',
    fixedShare.jobs > 0 &&
      `Counted apart, and in no share: ${formatDemand(fixedShare)} that take a fixed share of any card, as vLLM and JAX do, and so tell nothing of their need.`,
    unseen.filter(Boolean).join(' '),
  ];
}

export function uncertaintiesOf(best: Offer | null, ranking: Ranking): string[] {
  const { usage, rate } = ranking;
  const uncertainties: Uncertainty[] = [
    best?.cautions.map(({ message }) => message).join(' '),
    ...(usage ? aboutHistory(usage) : []),
    MEMORY_ALONE,
    ...(best
      ? [aboutMemory(best), ...aboutJobs(best, ranking), aboutRivals(best, ranking), ...aboutPrices(best, ranking)]
      : []),
    rate && `Prices in dollars were converted at ${rate}.`,
    best && aboutSoftware(best),
    best &&
      (best.price?.basis === 'system'
        ? 'Tax, support and electricity are not included.'
        : 'The cost is that of the cards alone. The host, bridges, cooling, support and electricity are not included.'),
  ];
  return uncertainties.filter((uncertainty): uncertainty is string => Boolean(uncertainty));
}
