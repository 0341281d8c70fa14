import { isNotNull } from 'drizzle-orm';
import type { Damage } from '../derived/check.ts';
import type { Store } from '../store.ts';
import { readCurrencies } from './currencies.ts';
import { cardEntries } from './tables.ts';

/** Rates are facts, so no repair can bring a lost one back. */
export function checkQuotes(store: Store): Damage[] {
  const quoted = store.db
    .selectDistinct({ code: cardEntries.quoteCurrency })
    .from(cardEntries)
    .where(isNotNull(cardEntries.quoteCurrency))
    .all();
  const { byCode } = readCurrencies(store);
  return quoted
    .filter(({ code }) => !byCode.has(code ?? ''))
    .map(({ code }) => ({
      kind: 'file',
      message: `quotes in ${code} are left out, since it has no rate: give one with \`tare currency set\``,
    }));
}
