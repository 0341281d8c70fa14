import {
  describeCurrency,
  describeQuote,
  enterQuote,
  formatMoney,
  formatPriceAmount,
  listQuotes,
  type QuotedCard,
  quoteOf,
  removeQuote,
  setTeamCurrency,
  type TeamCurrency,
  teamCurrency,
} from '@tare/answers';
import type { GlobalOptions } from '../options.ts';
import { printJson, printLine, printTable } from '../output.ts';
import { askServer } from '../server.ts';
import { withStore } from '../with-store.ts';

type Options = GlobalOptions & { server?: string };

const QUOTES = '/api/v1/quotes';

/** Sets the currency where a rate is given, and shows it either way. */
export async function runCurrency(
  rate: string | null,
  { server, dataDir, json, date }: Options & { date?: string },
): Promise<void> {
  const currency: TeamCurrency = server
    ? await askServer(server, '/api/v1/currency', rate === null ? {} : { body: { rate, date } })
    : withStore(dataDir, (store) => (rate === null ? teamCurrency(store) : setTeamCurrency(store, rate, date)));
  if (json) return printJson(currency);
  for (const sentence of describeCurrency(currency)) printLine(sentence);
}

export async function runListQuotes({ server, dataDir, json }: Options): Promise<void> {
  const { items } = server
    ? await askServer<{ items: QuotedCard[] }>(server, QUOTES)
    : { items: withStore(dataDir, listQuotes) };
  if (json) return printJson({ items });
  if (items.length === 0) return printLine('There is no quote. Enter one with `tare quotes set CARD PRICE`.');
  const rows = items.map(({ name, quote, price, quoteNote }) => [
    name,
    quote ? formatMoney(quote) : '',
    price ? formatPriceAmount(price) : '',
    quoteNote ?? '',
  ]);
  printTable(rows, { head: ['Card', 'Quote', 'Counts as', 'Note'], alignRight: [1, 2] });
}

function confirm(card: QuotedCard, json: boolean): void {
  if (json) printJson(card);
  else printLine(describeQuote(card));
}

export async function runSet(
  card: string,
  price: string,
  { server, dataDir, json, note }: Options & { note?: string },
): Promise<void> {
  const quoted: QuotedCard = server
    ? await askServer(server, QUOTES, { body: { card, price, note } })
    : withStore(dataDir, (store) => quoteOf(enterQuote(store, card, price, { note })));
  confirm(quoted, json);
}

export async function runRemoveQuote(card: string, { server, dataDir, json }: Options): Promise<void> {
  const removed: QuotedCard = server
    ? await askServer(server, `${QUOTES}/${encodeURIComponent(card)}`, { method: 'DELETE' })
    : withStore(dataDir, (store) => quoteOf(removeQuote(store, card)));
  confirm(removed, json);
}
