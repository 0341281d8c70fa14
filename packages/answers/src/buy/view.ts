// Which options the page and the terminal show.
import { compareOptions } from '@tare/analysis';
import { isUndecided, qualifies } from './long-list.ts';
import type { Offer } from './offer.ts';
import type { Purchase } from './purchase.ts';

const RANKED_ROWS = 10;
const UNDECIDED_ROWS = 3;
const CHEAPER_ROWS = 6;
const LEAST_SHARE_SHOWN = 0.25;

export interface OfferGroup {
  title: string;
  offers: Offer[];
  /** Further ones of the long list. */
  hiddenCount: number;
}

/** The top of a ranking by past jobs often holds them all. These show what less money would have held. */
function stepsDownInPrice(cards: Offer[]): Offer[] {
  const steps: Offer[] = [];
  for (const offer of cards) {
    const isWorthShowing = (offer.coverage?.cardHourShare ?? 0) >= LEAST_SHARE_SHOWN && offer.cautions.length === 0;
    const [last] = steps.slice(-1);
    if (isWorthShowing && (!last || compareOptions('price', offer, last) < 0)) steps.push(offer);
  }
  return steps.slice(0, CHEAPER_ROWS);
}

/** The shortlist, each quoted card, the recommendation and its alternatives are never cut. Empty groups are left out. */
export function offersInView(purchase: Omit<Purchase, 'sources'>, showsAll = false): OfferGroup[] {
  const { cards, undecided, shortlist, quoted, recommendation, sort } = purchase;
  const steps = sort === 'card-hours' ? stepsDownInPrice(cards) : [];
  const pinned = [...shortlist, ...quoted, ...steps];
  const stays = new Set([
    recommendation.option,
    ...recommendation.alternativeOptions,
    ...pinned.map(({ option }) => option),
  ]);
  const listed = new Set([...cards, ...undecided].map(({ option }) => option));
  const cut = (title: string, all: Offer[], rows = Infinity): OfferGroup => {
    const offers = all.filter(({ option }, index) => showsAll || index < rows || stays.has(option));
    return { title, offers, hiddenCount: all.length - offers.length };
  };
  const unlisted = (offers: Offer[]): Offer[] => offers.filter(({ option }) => !listed.has(option));
  const mayDo = (offer: Offer): boolean => qualifies(offer) || isUndecided(offer);
  return [
    cut('Qualify', cards, steps.length > 1 ? RANKED_ROWS / 2 : RANKED_ROWS),
    cut('Undecided until measured', undecided, UNDECIDED_ROWS),
    cut('Do not qualify', unlisted(shortlist)),
    cut('Quoted, and not asked for', unlisted(quoted).filter(mayDo)),
    cut(
      'Quoted, and do not qualify',
      quoted.filter((offer) => !mayDo(offer)),
    ),
  ].filter(({ offers }) => offers.length > 0);
}
