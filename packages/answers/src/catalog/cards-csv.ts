import { type Card, type Catalog, DOLLAR, findCards, type Money } from '@tare/catalog';
import { checkEncoding, checkSize, readPlainText, readTable, type Table, within } from '@tare/importers';
import { formatNumber, InputError, MiB } from '@tare/schema';
import { readCardEntries, readCurrencies, type Store } from '@tare/store';
import { stringify } from 'csv-stringify/sync';
import { moneyText } from '../money/amounts.ts';
import { isBareNumber } from '../money/number.ts';
import { describeRate, formatMoney } from '../money/wording.ts';
import { formatCardFields, parseCardFields, quoteFields } from './card-fields.ts';
import {
  type CardsRow,
  CURRENCY_COLUMNS,
  EXPORTED_COLUMNS,
  FIGURE_COLUMNS,
  HEADINGS,
  isHeader,
  type Layout,
  readLayout,
  rowOf,
} from './cards-columns.ts';
import { applyRow } from './csv-card.ts';
import { adoptRates, readQuoteOfRow } from './csv-quote.ts';
import { blankEntry, type EntriesEdit, editEntries, MAX_ENTRIES, writeEntry } from './edit.ts';
import { doubtAboutQuote } from './quotes.ts';
import { checkNotSplit } from './split-number.ts';

const MAX_CARDS_CSV_BYTES = 32 * MiB;
const SUM_ROW = /^((grand |sub)?total|sum):?$/i;
const LINES_NAMED = 10;

export interface LoadedCards {
  added: string[];
  changed: string[];
  ignoredColumns: string[];
  /** Each quote as it was read. */
  quotes: (Money & { card: string; name: string })[];
  /** Sentences on unlikely quotes, rows with no price, removed quotes, and rates that the file brought. */
  notes: string[];
}

/** Adds and amends cards from a CSV file: every row, or none. An empty cell leaves what is there. */
export function loadCardsCsv(store: Store, bytes: Uint8Array): LoadedCards {
  checkSize(bytes.length, MAX_CARDS_CSV_BYTES, 'a file of cards');
  const text = readPlainText(bytes);
  checkEncoding(bytes);
  const table = readTable(text, isHeader, MAX_ENTRIES);
  if (!table) throw new InputError('no header row: name the columns, as in "card,quote,note" or "card,memory,quote"');
  const layout = readLayout(table.columns);
  return store.transaction(() => {
    const notes = adoptRates(
      store,
      table.rows.map(({ cells }) => rowOf(layout.columns, cells)),
    );
    const loaded = editEntries(store, (edit) => applyRows(edit, table, layout));
    return { ...loaded, notes: [...loaded.notes, ...notes] };
  });
}

function applyRows(edit: EntriesEdit, table: Table, layout: Layout): LoadedCards {
  const ignoredColumns = table.columns.filter((heading, index) => heading && !layout.columns[index]);
  const loaded: LoadedCards = { added: [], changed: [], ignoredColumns, quotes: [], notes: [] };
  const { currencies } = edit.catalog;
  const decimalComma = table.delimiter === ';';
  const lineOfCard = new Map<string, number>();
  const lines: Record<'unpriced' | 'remove', number[]> = { unpriced: [], remove: [] };
  for (const { line, cells } of table.rows) {
    const row = rowOf(layout.columns, cells);
    if (SUM_ROW.test(row.card ?? '') && !row.name) continue;
    within(`line ${line}`, () => {
      if (!row.card) throw new InputError('no card is named');
      const named = findCards(edit.catalog, row.card);
      if (table.delimiter === ',') checkCommas(table, layout, cells, edit.catalog, named[0]);
      const reading = readQuoteOfRow(row, { currencies, unit: layout.units.quote ?? '', decimalComma });
      const quote = typeof reading === 'string' ? null : reading;
      const figures = parseCardFields({ ...withUnits(row, layout), quote: '' }, decimalComma);
      const { id, isNew } = applyRow(edit, row, named, { ...figures, ...quoteFields(quote, currencies) }, layout);
      if (lineOfCard.has(id)) throw new InputError(`line ${lineOfCard.get(id)} is about the same card: keep one`);
      lineOfCard.set(id, line);
      loaded[isNew ? 'added' : 'changed'].push(id);
      if (quote) noteQuote(loaded, edit, id, quote);
      if (reading === 'unpriced' || reading === 'remove') lines[reading].push(line);
      if (reading !== 'remove') return;
      writeEntry(edit, {
        ...(edit.entries.get(id) ?? blankEntry(id)),
        ...quoteFields(null, currencies),
        quoteNote: null,
      });
    });
  }
  if (lines.unpriced.length > 0)
    loaded.notes.push(`No price on ${nameLines(lines.unpriced)}: any earlier quote stays.`);
  if (lines.remove.length > 0) loaded.notes.push(`Quotes removed: ${nameLines(lines.remove)}.`);
  return loaded;
}

function noteQuote(loaded: LoadedCards, { catalog, entries }: EntriesEdit, id: string, quote: Money): void {
  const entry = entries.get(id);
  const card = catalog.byId.get(id);
  const name = entry?.name ?? card?.name ?? id;
  loaded.quotes.push({ card: id, name, ...quote });
  const doubt = doubtAboutQuote(entry?.quoteUsd ?? 0, entry?.launchPriceUsd ?? card?.launchPriceUsd ?? null);
  if (doubt && loaded.notes.length < LINES_NAMED)
    loaded.notes.push(`${name} is quoted at ${formatMoney(quote)}. ${doubt}`);
}

function nameLines(lines: number[]): string {
  const more = lines.length > LINES_NAMED ? ` and ${formatNumber(lines.length - LINES_NAMED)} more` : '';
  return `${lines.length === 1 ? 'line' : 'lines'} ${lines.slice(0, LINES_NAMED).join(', ')}${more}`;
}

function withUnits(row: CardsRow, { columns, units }: Layout): CardsRow {
  const bare = columns.flatMap((column) =>
    column && FIGURE_COLUMNS.has(column) && isBareNumber(row[column] ?? '') ? [column] : [],
  );
  return { ...row, ...Object.fromEntries(bare.map((column) => [column, `${row[column]} ${units[column]}`])) };
}

function checkCommas(table: Table, layout: Layout, cells: string[], { currencies }: Catalog, card?: Card): void {
  const { columns, isExport } = layout;
  const usdPerUnit = Math.min(...[...currencies.byCode.values()].map((currency) => currency.usdPerUnit));
  // Tare's own file has every cell, so a stray comma mostly shows there as one too many.
  const isAsExported = isExport && cells.length === columns.length;
  for (const [index, column] of columns.entries()) {
    if (column !== 'quote' && (isAsExported || (column !== 'launchPrice' && column !== 'bandwidth'))) continue;
    const nextColumn = columns[index + 1];
    const nextKind = nextColumn ? 'text' : 'other';
    checkNotSplit({
      heading: table.columns[index] ?? '',
      cell: cells[index] ?? '',
      next: cells[index + 1] ?? '',
      nextHolds: FIGURE_COLUMNS.has(nextColumn) ? 'figure' : nextKind,
      price:
        column === 'bandwidth' || isAsExported ? undefined : { usdPerUnit, publishedUsd: card?.launchPriceUsd ?? null },
    });
  }
}

/** The team's entries, as a file that `loadCardsCsv` reads. Its quotes are in dollars, and beside that as given. */
export function writeCardsCsv(store: Store): string {
  const entries = readCardEntries(store);
  const { team, byCode } = readCurrencies(store);
  const rows = entries.map((entry): CardsRow => {
    const fields = formatCardFields({ ...entry, quote: null });
    const foreign = entry.quote?.currency === DOLLAR.code ? null : entry.quote;
    // A small quote before a note that starts with digits would look like one number with a comma in it.
    const isSplitLike = /^\d{1,3},\d{3}/.test(`${fields.quote},${fields.note}`);
    return {
      card: entry.id,
      ...fields,
      quote: isSplitLike ? `${fields.quote}.00` : fields.quote,
      givenQuote: foreign ? moneyText(foreign) : '',
      rate: describeRate(byCode.get(foreign?.currency ?? '') ?? DOLLAR) ?? '',
      teamRate: describeRate(team) ?? '',
    };
  });
  const hasCurrency = rows.some(({ rate, teamRate }) => rate || teamRate);
  const keys = [...EXPORTED_COLUMNS, ...(hasCurrency ? CURRENCY_COLUMNS : [])];
  return stringify(rows, {
    header: true,
    columns: keys.map((key) => ({ key, header: HEADINGS[key][0] })),
    escape_formulas: true,
  });
}
