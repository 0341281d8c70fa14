// How often the cards that the lab owns were all taken.
import { hoursOf, overlapMs, type TimeRange } from '@tare/analysis';
import type { Store } from '@tare/store';
import { type Usage, type UsageItem, type UsageScope, whenAllTaken } from '../usage/mod.ts';
import type { KnownCard } from '../usage/scope.ts';
import type { OwnedCards, PastUsage } from './shapes.ts';

/** Time before the cards came, or after their agents stopped, would thin out a shortage. */
function hoursInService(cards: KnownCard[], period: TimeRange): number {
  const fromMs = cards.reduce((first, { stored }) => Math.min(first, stored.firstWatchedMs), period.toMs);
  const toMs = cards.reduce((last, { stored }) => Math.max(last, stored.lastWatchedMs), fromMs);
  return hoursOf(overlapMs({ fromMs, toMs }, period));
}

function ownedOf(item: UsageItem, serviceHours: number): OwnedCards {
  const { cards, cardHours, busyHours, heldIdleHours, allTakenHours, allTakenTimes } = item;
  return {
    cards: cards ?? 0,
    takenShare: cardHours && (busyHours + heldIdleHours) / cardHours,
    allTakenHours: allTakenHours ?? 0,
    allTakenTimes: allTakenTimes ?? 0,
    allTakenShare: serviceHours && Math.min(1, (allTakenHours ?? 0) / serviceHours),
  };
}

export function ownedCardsOf(
  store: Store,
  scope: UsageScope,
  { fleet, items }: Pick<Usage, 'fleet' | 'items'>,
): Pick<PastUsage, 'owned' | 'allOwned'> {
  const owned = items.map((item) => {
    const cards = scope.cards.filter(({ model }) => model.name === item.key);
    return { model: item.key ?? '', ...ownedOf(item, hoursInService(cards, scope.hours)) };
  });
  const ranges = whenAllTaken(store, scope.cards, scope);
  const allTakenHours = hoursOf(ranges.reduce((sum, { fromMs, toMs }) => sum + toMs - fromMs, 0));
  return {
    owned: owned.sort((a, b) => b.allTakenShare - a.allTakenShare),
    allOwned: ownedOf(
      { ...fleet, allTakenHours, allTakenTimes: ranges.length },
      hoursInService(scope.cards, scope.hours),
    ),
  };
}
