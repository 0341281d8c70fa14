// Narrows the whole catalogue to what is worth a row, and keeps count of the rest.
import { groupBy, hasObjection } from '@tare/analysis';
import { InputError } from '@tare/schema';
import type { Estimator } from '../estimate/estimator.ts';
import { cardsNamed } from '../fit/card-filter.ts';
import type { ModelForSale } from './models.ts';
import type { Offer, PurchaseCriteria } from './offer.ts';
import { type PurchaseQuery, readingParameter } from './query.ts';
import type { LeftOut } from './shapes.ts';

export const isQuoted = ({ price }: Offer): boolean => price?.basis === 'quote';
export const qualifies = ({ obstacles }: Offer): boolean => obstacles.length === 0;
export const isUndecided = ({ obstacles }: Offer): boolean =>
  obstacles.length > 0 && obstacles.every(({ code }) => code === 'undecided');

export function vendorsOf(models: ModelForSale[]): string[] {
  return [...new Set(models.flatMap(({ usual }) => usual.card?.vendor ?? usual.vendor ?? []))].sort();
}

export function narrowed(
  models: ModelForSale[],
  { vendor, kind, search }: PurchaseQuery,
  estimator: Estimator,
): Set<ModelForSale> {
  const wanted = vendor?.trim().toLowerCase();
  readingParameter('vendor', () => {
    const vendors = vendorsOf(models);
    if (wanted && !vendors.includes(wanted))
      throw new InputError(`"${wanted.slice(0, 80)}" is not one of ${vendors.join(', ')}`);
  });
  const usuals = models.map(({ usual }) => usual);
  const named = new Set(readingParameter('search', () => cardsNamed(usuals, search, estimator)));
  return new Set(
    models.filter(
      ({ usual, usual: { card } }) =>
        named.has(usual) &&
        (!wanted || wanted === (card?.vendor ?? usual.vendor)) &&
        (!kind || kind.some((segment) => segment === card?.segment)),
    ),
  );
}

export interface LongList {
  kept: Offer[];
  leftOut: LeftOut[];
  ruledOutCount: number;
}

type Disposition = LeftOut['reason'] | 'ruled-out' | 'kept';

function dispositionOf(offer: Offer): Disposition {
  if (offer.jobs.length > 0 && offer.jobs.every(({ barredBy }) => barredBy === 'api')) return 'needs-cuda';
  if (offer.jobs.some(({ verdict }) => verdict === 'no') || hasObjection(offer, 'too-many-cards')) return 'ruled-out';
  return (['over-budget', 'no-price'] as const).find((code) => hasObjection(offer, code)) ?? 'kept';
}

/** A card that was quoted, or asked for by its kind or name, is taken to be wanted. */
function unsuitedBy(offer: Offer, { all, kind, search }: PurchaseQuery): Disposition | undefined {
  if (all || search?.trim() || isQuoted(offer)) return undefined;
  return (kind ? (['old'] as const) : (['built-in', 'old'] as const)).find((code) => hasObjection(offer, code));
}

/** Cards that nobody would order are left out only where options are asked for, and while another one qualifies. */
export function sortOut(
  offers: Offer[],
  query: PurchaseQuery,
  { maxCards }: PurchaseCriteria,
  isShortlist: boolean,
): LongList {
  const hasSuited =
    maxCards !== null && !isShortlist && offers.some((offer) => qualifies(offer) && !unsuitedBy(offer, query));
  const dispositions = groupBy(offers, (offer): Disposition => {
    const disposition = dispositionOf(offer);
    return (disposition === 'kept' && hasSuited && unsuitedBy(offer, query)) || disposition;
  });
  return {
    kept: dispositions.get('kept') ?? [],
    leftOut: [...dispositions].flatMap(([reason, own]) =>
      reason === 'kept' || reason === 'ruled-out' || isShortlist ? [] : { reason, names: own.map(({ name }) => name) },
    ),
    ruledOutCount: dispositions.get('ruled-out')?.length ?? 0,
  };
}
