import type { Estimate, SetupChoice } from '@tare/analysis';
import { type Card, GATHERED_FIGURES, type GatheredFigure, SEGMENTS, searchCards } from '@tare/catalog';
import { APIS, type Api, InputError } from '@tare/schema';
import { readCatalog, type Store } from '@tare/store';
import * as z from 'zod';
import { estimatorOf } from '../estimate/estimator.ts';
import { choiceParameter, PAGING, type Page, pageOf, textParameter } from '../query/parameters.ts';
import { requireCard } from './entries.ts';
import { type MeasuredUsable, measuredByCard } from './holdings.ts';
import { SETUP_PARAMETERS } from './setup-choice.ts';

/** A card has either measurements or an estimate, never both. */
export interface ListedCard extends Card {
  measured: MeasuredUsable[];
  estimate: Estimate | null;
}

const SORT_VALUES = {
  name: (card) => card.name,
  memory: (card) => card.advertisedBytes,
  usable: (card) => (card.estimate ?? card.measured[0])?.lowBytes ?? null,
  bandwidth: (card) => card.bandwidthBytesPerSecond,
  fp64: (card) => (card.fp64 === 'none' ? 0 : card.fp64FlopsPerSecond),
  matrix: (card) => card.matrix16FlopsPerSecond,
  power: (card) => card.powerWatts,
  price: (card) => card.price?.usd ?? null,
} satisfies Record<string, (card: ListedCard) => string | number | null>;

export const cardQuerySchema = z.strictObject({
  api: choiceParameter("the API for usable memory, if not the measured or the vendor's usual one", APIS),
  ...SETUP_PARAMETERS,
});

export const catalogQuerySchema = cardQuerySchema.extend({
  search: textParameter("words of a card's name"),
  vendor: textParameter('a vendor, such as nvidia'),
  segment: choiceParameter('a segment', SEGMENTS),
  origin: choiceParameter('where a card comes from', ['built-in', 'corrected', 'team']),
  sort: choiceParameter(
    'the order, descending after a minus',
    Object.keys(SORT_VALUES).flatMap((key) => [key, `-${key}`]),
  ),
  ...PAGING,
});
export type CatalogQuery = z.output<typeof catalogQuerySchema>;

function lister(store: Store, api: Api | undefined, choice: SetupChoice): (card: Card) => ListedCard {
  const byCard = measuredByCard(store);
  const estimator = estimatorOf(store);
  return (card) => {
    const measured = (byCard.get(card.id) ?? []).filter((usable) => api === undefined || usable.api === api);
    return { ...card, measured, estimate: measured.length > 0 ? null : estimator.forCard(card, api, choice) };
  };
}

function runsApi({ vendor }: Card, api: Api | undefined): boolean {
  return api !== 'cuda' || vendor === 'nvidia' || vendor === null;
}

/** With no order asked for, the best matches of a search come first, or else the team's own entries. */
export function listCards(store: Store, query: CatalogQuery): Page<ListedCard> {
  const { search = '', vendor, segment, origin, api, sort } = query;
  const cards = searchCards(readCatalog(store).cards, search)
    .filter((card) => !vendor || card.vendor === vendor.toLowerCase())
    .filter((card) => (!segment || card.segment === segment) && (!origin || card.origin === origin))
    .filter((card) => runsApi(card, api))
    .map(lister(store, api, query));
  const isBuiltIn = (card: Card): number => Number(card.origin === 'built-in' && search.trim() === '');
  return pageOf(cards.sort(sort ? comparerOf(sort) : (a, b) => isBuiltIn(a) - isBuiltIn(b)), query);
}

/** Unknown figures come last in both directions. */
function comparerOf(sort: string): (a: ListedCard, b: ListedCard) => number {
  const read = SORT_VALUES[sort.replace('-', '') as keyof typeof SORT_VALUES];
  const direction = sort.startsWith('-') ? -1 : 1;
  return (a, b) => {
    const first = read(a);
    const second = read(b);
    if (first === null || second === null) return Number(first === null) - Number(second === null);
    if (typeof first === 'string') return direction * first.localeCompare(`${second}`, 'en', { numeric: true });
    return direction * (first - Number(second));
  };
}

export interface DescribedCard extends ListedCard {
  gathered: GatheredFigure[];
}

/** One card, by its id or name. */
export function describeCard(store: Store, text: string, api?: Api, choice: SetupChoice = {}): DescribedCard {
  const card = requireCard(readCatalog(store), text);
  if (!runsApi(card, api)) throw new InputError(`api: CUDA does not run on ${card.name}`);
  return { ...lister(store, api, choice)(card), gathered: GATHERED_FIGURES.filter(({ cardId }) => cardId === card.id) };
}
