import { type Currencies, convert, DOLLAR, type Money } from '@tare/catalog';
import { InputError } from '@tare/schema';
import { numberText, parseNumber, splitUnits } from './number.ts';
import { currencyOfSign, howToSetCurrency } from './signs.ts';

const MAX_LENGTH = 60;
/** Above this, digits have run together. */
const MOST_USD = 1e11;

const MULTIPLE = /^(k|m|million)(?!\p{L})/iu;

export interface AmountOptions {
  /** 1,234 may be a fraction, as in a file with semicolons. */
  decimalComma?: boolean;
  /** The code of a number that names no currency: the team's, unless it is given. Null refuses such a number. */
  bareCurrency?: string | null;
}

/** An amount as people type it: `60000`, `60k`, `€60,000`, `60 000 EUR` or `$9,500`. Its currency has a rate. */
export function parseMoney(text: string, currencies: Currencies, options: AmountOptions = {}): Money {
  const { decimalComma = false, bareCurrency = currencies.team.code } = options;
  const typed = text.trim();
  const notAnAmount = (cause = `give one number above 0, in ${bareCurrency ?? currencies.team.code}`): InputError =>
    new InputError(`"${typed.slice(0, MAX_LENGTH)}" is not an amount: ${cause}`);
  if (typed.length > MAX_LENGTH) throw notAnAmount();
  if (/\de[+-]\d+$/i.test(typed)) throw notAnAmount('a spreadsheet rounds in that notation, so write all its digits');
  // 1.850,- is a whole amount in much of Europe.
  const { before, digits, after } = splitUnits(typed.replace(/(?<=\d[.,])[-–]+(?=\D*$)/, '00'));
  const [, multiple = ''] = MULTIPLE.exec(after) ?? [];
  const signs = [before, after.slice(multiple.length).trim()].filter(Boolean);
  // In "$9,500 CAD" the code says which dollar.
  const telling = signs.length === 2 && before === '$' && /^[a-z]{2}d$/i.test(signs[1] ?? '') ? signs.slice(1) : signs;
  const named = new Set(digits ? telling.map((sign) => currencyOfSign(sign, currencies)) : []);
  // In 1,250k the comma is as likely a decimal one.
  const number = parseNumber(digits, decimalComma || multiple !== '');
  if (!(number > 0)) throw notAnAmount();
  if (named.has(null)) throw notAnAmount('give the number and its currency alone, with no other words');
  if (named.size > 1) throw notAnAmount('it names two currencies');
  const [currency = bareCurrency] = named;
  if (currency === null) {
    const { code } = currencies.team;
    throw new InputError(
      `"${typed}" can be ${code} or ${DOLLAR.code}: say which in the heading, as in "quote (${code})", or in the cell`,
    );
  }
  if (!currencies.byCode.has(currency)) {
    const known = [...currencies.byCode.keys()].join(' or ');
    throw new InputError(
      `"${typed}" is in ${currency}, which has no rate: ${howToSetCurrency(currency)}. Or give it in ${known}`,
    );
  }
  const exponentOfMultiple = /k/i.test(multiple) ? 3 : 6;
  const exponent = multiple === '' ? 0 : exponentOfMultiple;
  const money = { amount: Number(`${number}e${exponent}`), currency };
  if (!(convert(money, DOLLAR, currencies) <= MOST_USD)) throw notAnAmount('it has too many digits');
  return money;
}

/** A typed amount, such as a budget, in the team's currency. */
export function parseTeamAmount(text: string, currencies: Currencies): number {
  return convert(parseMoney(text, currencies), currencies.team, currencies);
}

/** As `parseMoney` reads it back, whatever the team's currency is by then. */
export function moneyText({ amount, currency }: Money): string {
  return `${numberText(amount)} ${currency}`;
}
