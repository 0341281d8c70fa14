import { InputError } from '@tare/schema';
import { halfWidth } from '../money/number.ts';
import { isCurrencyCode } from '../money/signs.ts';
import { CARD_FIELDS, type CardField } from './card-fields.ts';

/** Written only by a team that has a currency, so that its export loads into a store without one. */
export const CURRENCY_COLUMNS = ['givenQuote', 'rate', 'teamRate'] as const;
export const EXPORTED_COLUMNS = ['card', ...CARD_FIELDS] as const;

export type CardsColumn = CardField | 'card' | 'isNew' | 'currency' | (typeof CURRENCY_COLUMNS)[number];
export type CardsRow = Partial<Record<CardsColumn, string>>;

/** Each column's heading as Tare writes it, then the other headings that it answers to. */
export const HEADINGS: Record<CardsColumn, [string, ...string[]]> = {
  card: ['card', 'name', 'model', 'gpu', 'product', 'card name', 'gpu model', 'id'],
  name: ['new name', 'rename'],
  isNew: ['new card'],
  vendor: ['vendor', 'maker', 'manufacturer'],
  segment: ['segment'],
  memory: ['memory (GB)', 'vram', 'memory size', 'size'],
  memoryType: ['memory type'],
  bandwidth: ['bandwidth (GB/s)', 'memory bandwidth'],
  power: ['power (W)', 'tdp'],
  launchPrice: ['launch price (USD)', 'msrp'],
  quote: ['quote (USD)', 'price', 'unit price', 'cost'],
  currency: ['currency', 'curr', 'ccy'],
  note: ['note', 'notes', 'quote note', 'comment'],
  aliases: ['aliases', 'alias'],
  givenQuote: ['quote as given'],
  rate: ['rate of the quote'],
  teamRate: ['rate of the team'],
};

export const FIGURE_COLUMNS = new Set<CardsColumn | undefined>([
  'memory',
  'bandwidth',
  'power',
  'launchPrice',
  'quote',
]);

/** `Price (USD)`, `price_usd` and `Price in €` are the heading `price`, with a unit for its bare numbers. */
function readHeading(text: string): { key: string; unit: string } {
  const keyOf = (words: string): string => words.replace(/[\s_-]/g, '').toLowerCase();
  const heading = halfWidth(text.slice(0, 100));
  const [, words, bracketed] = /^(.*?)[([](?:in )?(.*)[)\]]$/s.exec(heading) ?? [];
  if (words !== undefined) return { key: keyOf(words), unit: bracketed ?? '' };
  const [, first = '', last = ''] = /^(.*?)(?:[ _]in)?[ _]([^ _]+)$/s.exec(heading) ?? [];
  const isUnit = /^([gm]i?b|[gt]b\/s|w|\p{Sc})$/iu.test(last) || isCurrencyCode(last.toUpperCase());
  return isUnit ? { key: keyOf(first), unit: last } : { key: keyOf(heading), unit: '' };
}

const COLUMN_OF_KEY = new Map(
  Object.entries(HEADINGS).flatMap(([column, all]) =>
    all.map((text) => [readHeading(text).key, column as CardsColumn]),
  ),
);

export function isHeader(headings: string[]): boolean {
  const columns = headings.map((heading) => COLUMN_OF_KEY.get(readHeading(heading).key));
  return columns.includes('card') && columns.some((column) => column && column !== 'card');
}

export interface Layout {
  /** Undefined for one that Tare does not read. */
  columns: (CardsColumn | undefined)[];
  units: CardsRow;
  /** The file starts with the columns that `tare catalog export` writes. */
  isExport: boolean;
}

export function readLayout(headings: string[]): Layout {
  const read = headings.map(readHeading);
  const columns = read.map(({ key }) => COLUMN_OF_KEY.get(key));
  for (const [index, column] of columns.entries()) {
    const first = columns.indexOf(column);
    if (column && first < index) {
      throw new InputError(`the columns "${headings[first]}" and "${headings[index]}" mean the same: keep one`);
    }
  }
  const units = rowOf(
    columns,
    read.map(({ unit }) => unit),
  );
  return { columns, units, isExport: EXPORTED_COLUMNS.every((column, index) => columns[index] === column) };
}

export function rowOf(columns: Layout['columns'], cells: string[]): CardsRow {
  return Object.fromEntries(columns.flatMap((column, index) => (column ? [[column, cells[index] ?? '']] : [])));
}
