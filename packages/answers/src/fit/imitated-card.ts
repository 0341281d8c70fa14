import { bestCards, buildCatalog } from '@tare/catalog';
import { InputError } from '@tare/schema';
import type { JudgedCard } from './judged.ts';

const MAX_LISTED_CARDS = 8;

export type ImitatedCard = Pick<JudgedCard, 'name' | 'basis'> & { usableBytes: number };

/** Of the cards that a name finds, the one for a trial to be shrunk to: the cautious end of what is known. */
export function cardToImitate(cards: JudgedCard[], text: string): ImitatedCard {
  const exactIds = bestCards(buildCatalog().cards, text).map(({ id }) => id);
  const exact = cards.filter(({ cardId }) => cardId !== null && exactIds.includes(cardId));
  const meant = (exact.length > 0 ? exact : cards).flatMap(({ usableBytes, ...card }) =>
    usableBytes ? { ...card, usableBytes } : [],
  );
  if (new Set(meant.map(({ advertisedBytes, name }) => advertisedBytes ?? name)).size > 1) {
    const names = [...new Set(meant.map(({ name }) => name))].slice(0, MAX_LISTED_CARDS);
    throw new InputError(`--as: "${text}" matches cards of several sizes, such as ${names.join(', ')}. Name one.`);
  }
  const [least] = meant.sort((a, b) => a.usableBytes - b.usableBytes);
  if (!least) throw new InputError(`--as: nothing is known of what "${text}" gives a job. Use --memory.`);
  return { name: least.name, basis: least.basis, usableBytes: least.usableBytes };
}
