// Which of many judged cards an answer singles out. A pick reads as advice to buy, so a card with a caution comes last.
import type { CardFit } from './fit-card.ts';
import { holds, type Verdict } from './verdict.ts';

interface Choice extends Pick<CardFit, 'verdict' | 'cardCount' | 'cardsNeeded' | 'usableBytes'> {
  origin: string;
  advertisedBytes: number | null;
  dies: number;
  price: { usd: number } | null;
  caution: string | null;
}

/** Of all the cards that the job is spread over. `cardCount` counts dies, and a price is a whole card's. */
function totalUsdOf({ price, cardCount, dies }: Choice): number {
  return price ? price.usd * Math.ceil(cardCount / dies) : Number.MAX_VALUE;
}

const isOwned = ({ origin }: Choice): boolean => origin === 'fleet' || origin === 'file';
const boxBytesOf = ({ advertisedBytes, usableBytes }: Choice): number => advertisedBytes ?? usableBytes ?? 0;

type Order = (a: Choice, b: Choice) => number;
const suitedFirst: Order = (a, b) => Number(a.caution !== null) - Number(b.caution !== null);
const tightLast: Order = (a, b) => Number(a.verdict === 'tight') - Number(b.verdict === 'tight');
const ownedFirst: Order = (a, b) => Number(isOwned(b)) - Number(isOwned(a));
const cheapestFirst: Order = (a, b) => totalUsdOf(a) - totalUsdOf(b);
const fewestFirst: Order = (a, b) => a.cardCount - b.cardCount;
const smallestFirst: Order = (a, b) => boxBytesOf(a) - boxBytesOf(b);

/** Each order settles the ties of those before it. */
function sortedBy<Card extends Choice>(cards: Card[], orders: Order[]): Card[] {
  return cards.toSorted((a, b) => orders.reduce((result, order) => result || order(a, b), 0));
}

export function pickCheapest<Card extends Choice>(cards: Card[]): Card | undefined {
  const priced = cards.filter(({ price, verdict }) => price && holds(verdict));
  return sortedBy(priced, [suitedFirst, tightLast, cheapestFirst])[0];
}

export function pickSmallest<Card extends Choice>(cards: Card[]): Card | undefined {
  const holding = cards.filter(({ verdict }) => holds(verdict));
  return sortedBy(holding, [suitedFirst, fewestFirst, smallestFirst, ownedFirst, cheapestFirst])[0];
}

/** With the count that it takes. Undefined where some card holds the job as it was asked, or no number of any does. */
export function pickFewestCards<Card extends Choice>(cards: Card[]): Card | undefined {
  if (cards.some(({ verdict }) => holds(verdict))) return undefined;
  const spread = cards.flatMap((card) => (card.cardsNeeded === null ? [] : [{ ...card, cardCount: card.cardsNeeded }]));
  return sortedBy(spread, [suitedFirst, fewestFirst, ownedFirst, cheapestFirst])[0];
}

/** Of cards from the smallest up, those worth a line: the cheapest that hold or, where few do, those that come nearest. */
export function shortlist<Card extends Choice>(cards: Card[], count: number): Card[] {
  const holding = cards.filter(({ verdict }) => holds(verdict));
  const largestFirst = (verdict: Verdict): Card[] => cards.filter((card) => card.verdict === verdict).reverse();
  const all = [...sortedBy(holding, [suitedFirst, cheapestFirst]), ...largestFirst('unknown'), ...largestFirst('no')];
  return all.slice(0, count);
}
