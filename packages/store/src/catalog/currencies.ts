import { type Currencies, type Currency, DOLLAR } from '@tare/catalog';
import { eq } from 'drizzle-orm';
import { perStore, type Store } from '../store.ts';
import { currencies } from './tables.ts';

const selectAll = perStore(({ db }) => db.select().from(currencies).orderBy(currencies.code).prepare());

export function currenciesVersion(store: Store): string {
  return JSON.stringify(selectAll(store).values());
}

export function readCurrencies(store: Store): Currencies {
  const rows = selectAll(store).all();
  const byCode = new Map<string, Currency>([[DOLLAR.code, DOLLAR]]);
  let team = DOLLAR;
  for (const { isTeams, ...currency } of rows) {
    byCode.set(currency.code, currency);
    if (isTeams) team = currency;
  }
  return { team, byCode };
}

/** Stores a rate, and leaves the team's currency what it is. */
export function writeRate({ db }: Store, currency: Currency): void {
  db.insert(currencies)
    .values({ ...currency, isTeams: false })
    .onConflictDoUpdate({ target: currencies.code, set: currency })
    .run();
}

/** The code is the dollar's, or one that has a rate. */
export function writeTeamCurrency({ db }: Store, code: string): void {
  db.update(currencies)
    .set({ isTeams: eq(currencies.code, code) })
    .run();
}
