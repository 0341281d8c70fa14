import { type Currencies, type Currency, convert, DOLLAR } from '@tare/catalog';
import { InputError } from '@tare/schema';
import { readCurrencies, type Store, writeRate, writeTeamCurrency } from '@tare/store';
import * as z from 'zod';
import { splitUnits } from './number.ts';
import { currencyOfSign } from './signs.ts';
import { describeRate, formatMoney } from './wording.ts';

const MAX_LENGTH = 80;
/** No currency is dearer than a few dollars, and none is cheaper than this. */
const USD_PER_UNIT = { least: 1e-7, most: 10 };
const PLAIN = { useGrouping: false, maximumSignificantDigits: 15 };
const EXAMPLE_USD = 10_000;
const EXAMPLES = '"1 EUR = 1.08 USD" or "1 USD = 150 JPY"';

/** In a rate, 1.085 is a fraction. So is 1,08, but 1,085 may be either. */
function parseRateNumber(digits: string): number {
  if (/^[1-9]\d{0,2},\d{3}$/.test(digits)) {
    const whole = digits.replace(',', '');
    const fraction = digits.replace(',', '.');
    throw new InputError(`"${digits}" can be thousands or a fraction: write ${whole} or ${fraction}`);
  }
  return /^\d+([.,]\d+)?$/.test(digits) ? Number(digits.replace(',', '.')) : Number.NaN;
}

function parseSide(text: string, currencies: Currencies): { amount: number; code: string | null } {
  const { before, digits, after } = splitUnits(text.trim());
  const code = before && after ? null : currencyOfSign(before || after, currencies);
  return { amount: parseRateNumber(digits), code };
}

/** A rate names both currencies, each with its amount, so that its direction cannot be mistaken. */
export function parseRate(text: string, rateDate: string, currencies: Currencies): Currency {
  const sides = text.length > MAX_LENGTH ? [] : text.split('=').map((side) => parseSide(side, currencies));
  const dollar = sides.find(({ code }) => code === DOLLAR.code);
  const other = sides.find(({ code }) => code !== DOLLAR.code);
  if (sides.length !== 2 || !dollar || !other?.code || !sides.every(({ amount }) => amount > 0)) {
    throw new InputError(
      `"${text.slice(0, MAX_LENGTH)}" is not a rate: give both sides with their codes, one of them in USD, as in ${EXAMPLES}`,
    );
  }
  const rate = sides.map(({ amount, code }) => `${amount.toLocaleString('en-US', PLAIN)} ${code}`).join(' = ');
  const usdPerUnit = dollar.amount / other.amount;
  if (usdPerUnit < USD_PER_UNIT.least || usdPerUnit > USD_PER_UNIT.most) {
    throw new InputError(`"${rate}" is no real currency's rate: are its sides swapped, or is a decimal point missing?`);
  }
  if (!z.iso.date().safeParse(rateDate).success) {
    throw new InputError(`"${rateDate.slice(0, MAX_LENGTH)}" is not a day: write it as in ${today()}`);
  }
  return { code: other.code, usdPerUnit, rate, rateDate };
}

function today(): string {
  return new Date().toISOString().slice(0, 10);
}

export interface TeamCurrency extends Currency {
  /** Former currencies, whose rates value the quotes that were given in them. */
  others: Currency[];
}

export function teamCurrency(store: Store): TeamCurrency {
  const { team, byCode } = readCurrencies(store);
  return { ...team, others: [...byCode.values()].filter((other) => other !== team && other !== DOLLAR) };
}

/** Shows prices in the currency of a rate such as `1 EUR = 1.08 USD`. A bare `USD` goes back to dollars. */
export function setTeamCurrency(store: Store, text: string, rateDate: string = today()): TeamCurrency {
  return store.transaction(() => {
    const isDollar = text.trim().toUpperCase() === DOLLAR.code;
    const currency = isDollar ? DOLLAR : parseRate(text, rateDate, readCurrencies(store));
    if (!isDollar) writeRate(store, currency);
    writeTeamCurrency(store, currency.code);
    return teamCurrency(store);
  });
}

/** A sentence each. The example lets a reader see at once a rate that is upside down. */
export function describeCurrency({ others, ...team }: TeamCurrency): string[] {
  const example = { amount: EXAMPLE_USD, currency: DOLLAR.code };
  const amount = Math.round(convert(example, team, { team, byCode: new Map([[DOLLAR.code, DOLLAR]]) }));
  const own =
    team.code === DOLLAR.code
      ? ['Prices are in US dollars.']
      : [
          `Prices are in ${team.code}, at ${describeRate(team)}.`,
          `So a card at US${formatMoney(example)} costs ${formatMoney({ amount, currency: team.code })}.`,
        ];
  return [...own, ...others.map((other) => `Quotes in ${other.code} count at ${describeRate(other)}.`)];
}
