import { buildCatalog, findCards, nameMatches, searchCards } from '@tare/catalog';
import { InputError } from '@tare/schema';
import type { Estimator } from '../estimate/estimator.ts';
import { advertisedBytesOf, type Candidate } from './candidates.ts';

/** Letter case and spacing aside. */
export function hasWords(name: string, text: string): boolean {
  return nameMatches(name, text);
}

/** Those of the models that a search of the catalogue finds, and those whose own name matches. */
export function cardsNamed(candidates: Candidate[], text: string | undefined, { catalog }: Estimator): Candidate[] {
  if (!text?.trim()) return candidates;
  const models = new Set([...findCards(catalog, text), ...searchCards(catalog.cards, text)].map(({ id }) => id));
  const matches = candidates.filter((candidate) => {
    const { name, card } = candidate;
    return models.has(card?.id ?? '') || (name !== card?.name && nameMatches(name, text, advertisedBytesOf(candidate)));
  });
  if (matches.length > 0) return matches;
  throw new UnknownCardError(
    `no card is named like "${text.slice(0, 200)}". Try a part of the name, such as H100, or a size, such as 24 GB.`,
  );
}

/** Puts the model that is spelled as typed before those that only have its words, such as its laptop chip. */
export function namedFirst<Card extends { cardId: string | null }>(cards: Card[], text: string): Card[] {
  const namedIds = findCards(buildCatalog(), text).map(({ id }) => id);
  const isNamed = ({ cardId }: Card): boolean => cardId !== null && namedIds.includes(cardId);
  return [...cards.filter(isNamed), ...cards.filter((card) => !isNamed(card))];
}

export class UnknownCardError extends InputError {}
