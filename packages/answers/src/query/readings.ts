import type { Reading } from '@tare/analysis';
import { readAsOf, type SeriesState, type Store } from '@tare/store';
import type * as z from 'zod';
import { EVER, type Filter, type Scope, scopeOf, TODAY } from './filter.ts';
import { choiceParameter, dateParameter } from './parameters.ts';

/** Which of a card's figures stand for it. */
export const MOMENT = {
  asOf: dateParameter('the fleet as it was on this date', 'end'),
  runs: choiceParameter('"all" takes in busy, budget-limited and software runs', ['clean', 'all']),
};
export type AsOfQuery = z.output<z.ZodObject<typeof MOMENT>>;

/** A card that has left the fleet since counts at an earlier date. */
export function scopeAt(store: Store, query: Filter & AsOfQuery): Scope {
  return scopeOf(store, query, query.asOf === undefined ? TODAY : EVER);
}

/** Each series once. */
export function readingsAt(store: Store, scope: Scope, { asOf = Infinity, runs }: AsOfQuery): Reading[] {
  const wasInScope = ({ latest, periods }: SeriesState): boolean =>
    runs === 'all' ||
    scope.setupIds.has(latest.setup.id) ||
    periods.some(({ first }) => scope.setupIds.has(first.setup.id));
  const readings =
    asOf === Infinity
      ? scope.series.map(({ latest, latestClean }) => (runs === 'all' ? latest : latestClean))
      : readAsOf(store, scope.snapshot, scope.series.filter(wasInScope), asOf, runs !== 'all');
  return readings.filter((reading): reading is Reading => reading !== null && scope.setupIds.has(reading.setup.id));
}
