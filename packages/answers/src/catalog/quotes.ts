import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { type Card, dollars, type Money } from '@tare/catalog';
import { readCardEntries, readCatalog, type Store } from '@tare/store';
import { numberText } from '../money/number.ts';
import { formatMoney, formatPriceAmount, priceLabel } from '../money/wording.ts';
import { FieldError, inField, parseCardFields, parseQuote, quoteFields } from './card-fields.ts';
import { blankEntry, editEntries, writeEntry } from './edit.ts';
import { ChangedMeanwhileError, requireCard } from './entries.ts';

/** A quote this many times above or below the published price is likelier a slip, or the sum for several cards. */
const UNLIKELY_RATIO = { above: 3, below: 10 };

export type QuotedCard = Pick<Card, 'id' | 'name' | 'quote' | 'quoteNote' | 'price' | 'launchPriceUsd'>;

export function quoteOf({ id, name, quote, quoteNote, price, launchPriceUsd }: Card): QuotedCard {
  return { id, name, quote, quoteNote, price, launchPriceUsd };
}

export function listQuotes(store: Store): QuotedCard[] {
  return readCatalog(store).cards.flatMap((card) => (card.quote ? [quoteOf(card)] : []));
}

export interface QuoteOptions {
  /** Left out or empty, the note stays. */
  note?: string;
  /** The code of a bare number, where that is not the team's currency any more. */
  bareCurrency?: string;
  /** The `quotesVersion` at which a form was shown. */
  seen?: string;
}

/** Differs once any quote or its note has changed. */
export function quotesVersion(store: Store): string {
  const quotes = readCardEntries(store).flatMap(({ id, quote, quoteNote }) => (quote ? [[id, quote, quoteNote]] : []));
  return createHash('sha256').update(JSON.stringify(quotes)).digest('hex').slice(0, 16);
}

function changeQuote(store: Store, card: Card, quote: Money | null, note: string | null): Card {
  editEntries(store, (edit) => {
    const entry = edit.entries.get(card.id) ?? blankEntry(card.id);
    writeEntry(edit, { ...entry, ...quoteFields(quote, edit.catalog.currencies), quoteNote: note });
  });
  return requireCard(readCatalog(store), card.id);
}

function checkSeen(store: Store, { name, quote }: Card, seen: string | undefined): void {
  if (!quote || seen === undefined || seen === quotesVersion(store)) return;
  throw new ChangedMeanwhileError(
    'quote',
    `quotes changed while this form was open, and ${name} now has one of ${formatMoney(quote)}. Send it again to go ahead`,
  );
}

/** Sets the team's price for a card, as typed (`€1,299`), and gives the card with it. */
export function enterQuote(store: Store, cardText: string, given: string | number, options: QuoteOptions = {}): Card {
  const price = typeof given === 'number' ? numberText(given) : given;
  const { note, bareCurrency, seen } = options;
  return store.transaction(() => {
    const catalog = readCatalog(store);
    const card = requireCard(catalog, cardText);
    if (price.trim() === '') throw new FieldError('quote', 'no price is given. A quote stays until you remove it');
    const quote = inField('quote', () => parseQuote(price, catalog.currencies, { bareCurrency }));
    const quoteNote = parseCardFields({ note }).quoteNote ?? card.quoteNote;
    const isUnchanged = isDeepStrictEqual(quote, card.quote) && quoteNote === card.quoteNote;
    if (!isUnchanged) checkSeen(store, card, seen);
    return changeQuote(store, card, quote, quoteNote);
  });
}

/** Takes away a quote and its note, and leaves the team's other figures. */
export function removeQuote(store: Store, cardText: string, { seen }: QuoteOptions = {}): Card {
  return store.transaction(() => {
    const card = requireCard(readCatalog(store), cardText);
    if (!card.quote) throw new FieldError('card', `${card.name} has no quote`);
    checkSeen(store, card, seen);
    return changeQuote(store, card, null, null);
  });
}

/** As `enterQuote`, but an empty price clears the quote. */
export function setQuote(store: Store, id: string, quote: string): void {
  if (quote.trim() !== '') {
    enterQuote(store, id, quote);
    return;
  }
  const card = requireCard(readCatalog(store), id);
  changeQuote(store, card, null, card.quoteNote);
}

/** A sentence where a quote is far from the card's published price. */
export function doubtAboutQuote(quoteUsd: number, publishedUsd: number | null): string | null {
  const published = dollars(publishedUsd);
  if (!published) return null;
  const ratio = quoteUsd / published.amount;
  if (ratio < UNLIKELY_RATIO.above && ratio > 1 / UNLIKELY_RATIO.below) return null;
  return `That is far from its published US${formatMoney(published)}: check the amount, and that it is for one card.`;
}

/** Confirms a change with what is stored, so that a wrong card or amount shows at once. */
export function describeQuote({ name, quote, quoteNote, price, launchPriceUsd }: QuotedCard): string {
  if (!price) return `${name} has no quote.`;
  if (!quote) return `${name} has no quote, and counts at ${formatPriceAmount(price)} (${priceLabel(price)}).`;
  const converted = quote.currency === price.currency ? '' : `, which is ${formatPriceAmount(price)}`;
  const note = quoteNote ? ` (${quoteNote})` : '';
  const sentence = `Your quote for one ${name} is ${formatMoney(quote)}${converted}${note}.`;
  const doubt = doubtAboutQuote(price.usd, launchPriceUsd);
  return doubt ? `${sentence} ${doubt}` : sentence;
}
