import type { Card } from './card.ts';

export interface Money {
  amount: number;
  /** As in ISO 4217: `EUR`. */
  currency: string;
}

export interface Currency {
  code: string;
  usdPerUnit: number;
  /** As the team gave it: `1 EUR = 1.08 USD`, or `1 USD = 150 JPY`. */
  rate: string;
  /** The day that the rate is of. Null for the dollar. */
  rateDate: string | null;
}

export interface Currencies {
  /** The one that prices are shown in. */
  team: Currency;
  /** All that have a rate. A former currency keeps its last one, for the quotes that were given in it. */
  byCode: Map<string, Currency>;
}

export const DOLLAR: Currency = { code: 'USD', usdPerUnit: 1, rate: '1 USD = 1 USD', rateDate: null };
export const DOLLARS_ONLY: Currencies = { team: DOLLAR, byCode: new Map([[DOLLAR.code, DOLLAR]]) };

export const PRICE_BASES = ['quote', 'launch', 'street', 'system'] as const;

/** Its `amount` is in the team's currency. */
export interface Price extends Money {
  usd: number;
  /** `quote` is the team's own. The others are the kinds of the catalogue's prices. */
  basis: (typeof PRICE_BASES)[number];
  /** As the vendor or the source gave it. */
  given: Money;
}

export function dollars(usd: number | null): Money | null {
  return usd === null ? null : { amount: usd, currency: DOLLAR.code };
}

/** A converted amount is rounded to hundredths. One that is in that currency already stays as it is. */
export function convert({ amount, currency }: Money, to: Currency, { byCode }: Currencies): number {
  if (currency === to.code) return amount;
  const from = byCode.get(currency);
  if (!from) throw new Error(`${currency} has no rate`);
  return Math.max(0.01, Math.round((100 * amount * from.usdPerUnit) / to.usdPerUnit) / 100);
}

export function withPrice(card: Card, currencies: Currencies): Card {
  const quote = card.quote ?? dollars(card.quoteUsd);
  const given = quote ?? dollars(card.launchPriceUsd);
  if (!given) return card;
  const { team } = currencies;
  const usd = convert(given, DOLLAR, currencies);
  const amount = convert(given, team, currencies);
  const basis = quote ? 'quote' : (card.priceKind ?? 'launch');
  return { ...card, quote, price: { usd, basis, amount, currency: team.code, given } };
}
