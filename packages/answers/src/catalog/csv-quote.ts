// What a row of a file says of a quote, and in which currency.
import { type Currencies, type Currency, convert, DOLLAR, type Money } from '@tare/catalog';
import { InputError } from '@tare/schema';
import { readCurrencies, type Store, writeRate, writeTeamCurrency } from '@tare/store';
import { parseRate } from '../money/currency.ts';
import { isBareNumber } from '../money/number.ts';
import { currencyOfSign } from '../money/signs.ts';
import { describeRate, formatMoney } from '../money/wording.ts';
import { parseQuote, saysNoFigure } from './card-fields.ts';
import { type CardsRow, HEADINGS } from './cards-columns.ts';

/** A spreadsheet may round the dollars that stand beside a quote in another currency. */
const ROUNDING_USD = 1;

export interface QuoteReading {
  currencies: Currencies;
  /** What the heading has after the word, as in `quote (EUR)`. */
  unit: string;
  decimalComma: boolean;
}

/** Reads what `describeRate` wrote. */
function parseRateCell(cell: string, currencies: Currencies): Currency {
  const [rate = '', rateDate = ''] = cell.split(', as of ');
  return parseRate(rate, rateDate, currencies);
}

/** Takes an export's rates where the store has none, and its currency where the team never set one. Says what it took. */
export function adoptRates(store: Store, rows: CardsRow[]): string[] {
  const before = readCurrencies(store);
  const cells = new Set(rows.flatMap(({ rate, teamRate }) => [teamRate || [], rate || []].flat()));
  const rates = new Map([...cells].map((cell) => parseRateCell(cell, before)).map((rate) => [rate.code, rate]));
  const lacking = [...rates.values()].filter(({ code }) => !before.byCode.has(code));
  for (const rate of lacking) writeRate(store, rate);
  const notes = lacking.map((rate) => `Taken from the file: ${describeRate(rate)}.`);
  const teamCell = rows.find(({ teamRate }) => teamRate)?.teamRate;
  if (!teamCell || before.byCode.size > 1) return notes;
  const { code } = parseRateCell(teamCell, before);
  writeTeamCurrency(store, code);
  return [...notes, `Prices are now in ${code}.`];
}

function parseQuoteCell(
  { quote = '', currency = '' }: CardsRow,
  { currencies, unit, decimalComma }: QuoteReading,
): Money {
  const [ofRow, ofHeading] = [currency, unit].map((sign) => (sign ? currencyOfSign(sign, currencies) : null));
  if (currency && !ofRow)
    throw new InputError(`"${currency.slice(0, 20)}" is not a currency: write its code, such as EUR`);
  if (ofRow && ofHeading && ofRow !== ofHeading) {
    throw new InputError(`the heading says ${ofHeading}, and the row says ${ofRow}: keep one`);
  }
  // A bare number in a file has always been dollars, but a team with another currency is as likely to mean that.
  const usual = currencies.team.code === DOLLAR.code ? DOLLAR.code : null;
  const isScaled = unit !== '' && !ofHeading && isBareNumber(quote);
  if (isScaled && !/^k\b/.test(unit)) {
    throw new InputError(`"${unit}" in the heading is no currency: call the column "quote (${currencies.team.code})"`);
  }
  const text = isScaled ? `${quote} ${unit}` : quote;
  const money = parseQuote(text, currencies, { decimalComma, bareCurrency: ofRow ?? ofHeading ?? usual });
  if (ofRow && money.currency !== ofRow) throw new InputError(`"${quote}" is not in ${ofRow}, as the row says`);
  return money;
}

/** `leave` is an empty cell, and `unpriced` one such as "n/a": neither changes the quote that is there. */
export function readQuoteOfRow(row: CardsRow, reading: QuoteReading): Money | 'leave' | 'unpriced' | 'remove' {
  const { quote = '', givenQuote = '', rate } = row;
  const { currencies, decimalComma } = reading;
  if ([quote, givenQuote].some((cell) => cell.toLowerCase() === 'remove')) return 'remove';
  const cell = quote === '' || saysNoFigure(quote) ? null : parseQuoteCell(row, reading);
  if (givenQuote === '' || saysNoFigure(givenQuote)) return cell ?? (quote || givenQuote ? 'unpriced' : 'leave');
  const given = parseQuote(givenQuote, currencies, { decimalComma, bareCurrency: null });
  // The dollars were worked out at the rate of the export, which need not be the store's.
  const then = rate ? parseRateCell(rate, currencies) : DOLLAR;
  const usdOf = (money: Money): number =>
    convert(money, DOLLAR, { ...currencies, byCode: new Map([...currencies.byCode, [then.code, then]]) });
  if (!cell || Math.abs(usdOf(cell) - usdOf(given)) <= ROUNDING_USD) return given;
  throw new InputError(
    `the quote is ${formatMoney(cell)}, and under "${HEADINGS.givenQuote[0]}" it is ${formatMoney(given)}: empty the outdated cell`,
  );
}
