// What a reviewer would ask about: the faster option, the cheaper one, and those that were turned down.
import {
  compareOptions,
  flawBeside,
  groupBy,
  hasSortFigure,
  isInDoubles,
  type PurchaseSort,
  rankOptions,
} from '@tare/analysis';
import { qualifies } from './long-list.ts';
import type { Offer } from './offer.ts';
import type { Ranking } from './purchase.ts';
import { describeBarred, formatFigure, formatTotalPrice, PURCHASE_SORT_LABELS } from './wording.ts';

/** An option that holds less than this part of the card-hours that the best does is no alternative. */
const NEARLY_AS_MUCH = 0.9;

interface Alternative {
  offer: Offer;
  text: string;
}

const priced = (offer: Offer, claim: string): Alternative => ({
  offer,
  text: `${offer.option} (${formatTotalPrice(offer)}) ${claim}.`,
});

const against = (offer: Offer, best: Offer, sort: PurchaseSort): string =>
  `${formatFigure(offer, sort)} against ${formatFigure(best, sort)}`;

/** The figures that the jobs' speed hangs on. */
function speedSortsOf({ workloads }: Ranking): PurchaseSort[] {
  const jobs = workloads.map(({ workload }) => workload);
  return [
    ...(jobs.some(isInDoubles) ? ['fp64' as const] : []),
    ...(jobs.some(({ model }) => model) ? ['matrix' as const] : []),
    'bandwidth',
  ];
}

function fasterThan(best: Offer, rivals: Offer[], ranking: Ranking): Alternative[] {
  // With no limit on the choice, the fastest is merely the dearest.
  if (!ranking.budget && ranking.shortlist.length === 0) return [];
  const gains = speedSortsOf(ranking).flatMap((speed) => {
    const [offer] = rankOptions(rivals, speed);
    if (!offer || !hasSortFigure(best, speed) || compareOptions(speed, offer, best) >= 0) return [];
    return { offer, gain: `a higher ${PURCHASE_SORT_LABELS[speed]}, ${against(offer, best, speed)}` };
  });
  return [...groupBy(gains, ({ offer }) => offer)].map(([offer, own]) =>
    priced(offer, `has ${own.map(({ gain }) => gain).join(', and ')}`),
  );
}

function cheaperThan(best: Offer, rivals: Offer[], { sort }: Ranking): Alternative[] {
  const [offer] = rankOptions(rivals, 'price');
  if (!offer || !best.price || compareOptions('price', offer, best) >= 0) return [];
  return [priced(offer, `is cheaper, at ${against(offer, best, sort)} by ${PURCHASE_SORT_LABELS[sort]}`)];
}

export function alternativesTo(best: Offer, ranking: Ranking): Alternative[] {
  const { cards, sort, quoted, shortlist } = ranking;
  const shareOf = ({ coverage }: Offer): number => coverage?.cardHourShare ?? 0;
  const isRival = (offer: Offer): boolean =>
    offer !== best && !flawBeside(offer, best, sort) && shareOf(offer) >= NEARLY_AS_MUCH * shareOf(best);
  const rivals = cards.filter(isRival);
  const outsider = quoted.find((offer) => qualifies(offer) && offer.rank === null && isRival(offer));
  return [
    ...fasterThan(best, rivals, ranking),
    ...cheaperThan(best, rivals, ranking),
    ...(outsider && compareOptions(sort, outsider, best) < 0
      ? [priced(outsider, 'was not asked for, but is quoted, qualifies and would rank higher')]
      : []),
    ...shortlist.filter((offer) => !qualifies(offer)).map((offer) => ({ offer, text: describeBarred(offer) })),
  ];
}
