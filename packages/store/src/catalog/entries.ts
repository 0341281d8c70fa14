import { buildCatalog, type CardEntry, type Catalog, convert, DOLLAR, dollars } from '@tare/catalog';
import { eq } from 'drizzle-orm';
import { keptWhile, perStore, type Store } from '../store.ts';
import { prepareUpsert } from '../upsert.ts';
import { currenciesVersion, readCurrencies } from './currencies.ts';
import { cardEntries } from './tables.ts';

const selectAll = perStore(({ db }) => db.select().from(cardEntries).orderBy(cardEntries.id).prepare());
const upsert = perStore((store) => prepareUpsert(store, cardEntries, [cardEntries.id]));
/** The first counts other connections' commits, and the second this one's writes. */
const selectWriteCounts = perStore(({ sqlite }) =>
  sqlite.prepare("select data_version || ' ' || total_changes() from pragma_data_version").pluck(),
);

export function readCardEntries(store: Store): CardEntry[] {
  // The rates are read last, so that they include that of every quote.
  const rows = selectAll(store).all();
  const currencies = readCurrencies(store);
  return rows.map(({ quoteAmount: amount, quoteCurrency: currency, ...entry }) => {
    // A quote whose rate was lost cannot be valued. `tare check` names it.
    const isForeign = amount !== null && currency !== null && currencies.byCode.has(currency);
    const quote = isForeign ? { amount, currency } : dollars(entry.quoteUsd);
    return { ...entry, quote, quoteUsd: quote && convert(quote, DOLLAR, currencies) };
  });
}

function readVersion(store: Store): string {
  return JSON.stringify(selectAll(store).values()) + currenciesVersion(store);
}

/** It reads every entry, and one page asks for it many times. */
const keptVersion = keptWhile((store) => selectWriteCounts(store).get() as string, readVersion);

/** Differs once any process has changed an entry, a rate or the team's currency. */
export function catalogVersion(store: Store): string {
  // A rollback changes neither count, so what a transaction sees is not kept.
  return store.sqlite.inTransaction ? readVersion(store) : keptVersion(store);
}

/** The built-in cards under the team's entries. */
export const readCatalog: (store: Store) => Catalog = keptWhile(catalogVersion, (store) =>
  buildCatalog(readCardEntries(store), readCurrencies(store)),
);

export function writeCardEntry(store: Store, { quote, ...entry }: CardEntry): void {
  const foreign = quote && quote.currency !== DOLLAR.code ? quote : null;
  const row = {
    ...entry,
    quoteUsd: foreign ? null : (quote?.amount ?? entry.quoteUsd),
    quoteAmount: foreign?.amount ?? null,
    quoteCurrency: foreign?.currency ?? null,
  };
  upsert(store)(row);
}

/** False where the team had entered nothing for that card. */
export function deleteCardEntry(store: Store, id: string): boolean {
  return store.db.delete(cardEntries).where(eq(cardEntries.id, id)).run().changes > 0;
}
