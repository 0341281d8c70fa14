import { pickCheapest, pickFewestCards, pickSmallest } from '@tare/analysis';
import type { JudgedCard, Price } from './judged.ts';

/** A card that the answer singles out. */
export type PickedCard = Pick<
  JudgedCard,
  | 'name'
  | 'cardId'
  | 'api'
  | 'verdict'
  | 'basis'
  | 'cardCount'
  | 'dies'
  | 'advertisedBytes'
  | 'usableBytes'
  | 'price'
  | 'caution'
>;
export type Cheapest = Omit<PickedCard, 'price' | 'advertisedBytes' | 'usableBytes'> & { price: Price };
/** `cardCount` of this card are sure to hold the job. */
export type FewestCards = Pick<JudgedCard, 'name' | 'cardId' | 'basis' | 'cardCount' | 'dies' | 'price' | 'caution'>;

export function cheapestOf(cards: JudgedCard[]): Cheapest | null {
  const card = pickCheapest(cards);
  if (!card?.price) return null;
  const { name, cardId, api, verdict, basis, cardCount, dies, price, caution } = card;
  return { name, cardId, api, verdict, basis, cardCount, dies, price, caution };
}

export function smallestOf(cards: JudgedCard[]): PickedCard | null {
  const card = pickSmallest(cards);
  if (!card) return null;
  const { name, cardId, api, verdict, basis, cardCount, dies, advertisedBytes, usableBytes, price, caution } = card;
  return { name, cardId, api, verdict, basis, cardCount, dies, advertisedBytes, usableBytes, price, caution };
}

export function fewestCardsOf(cards: JudgedCard[]): FewestCards | null {
  const card = pickFewestCards(cards);
  if (!card) return null;
  const { name, cardId, basis, cardCount, dies, price, caution } = card;
  return { name, cardId, basis, cardCount, dies, price, caution };
}
