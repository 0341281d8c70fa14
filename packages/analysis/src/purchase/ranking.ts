// Puts the options of a purchase in order, and picks the one to recommend.
import type { Verdict } from '../fit/mod.ts';

export const PURCHASE_SORTS = [
  'price',
  'price-per-gib',
  'bandwidth',
  'power',
  'fp64',
  'matrix',
  'link',
  'card-hours',
] as const;
export type PurchaseSort = (typeof PURCHASE_SORTS)[number];

export const OBSTACLE_CODES = [
  'too-small',
  'too-few-cards',
  'needs-cuda',
  'too-many-cards',
  'over-budget',
  'no-price',
  'undecided',
] as const;
export const CAUTION_CODES = [
  'fp64',
  'fp64-unknown',
  'built-in',
  'old',
  'module',
  'board',
  'pcie',
  'link-unknown',
] as const;
type ObjectionCode = (typeof OBSTACLE_CODES)[number] | (typeof CAUTION_CODES)[number];

type Rate = 'bandwidthBytesPerSecond' | 'fp64FlopsPerSecond' | 'matrix16FlopsPerSecond' | 'powerWatts';

/** As much of an option as its rank depends on. */
interface RankedOption {
  totals: { price: { amount: number } | null } & Record<Rate, number | null>;
  price: { basis: string } | null;
  usdPerUsableGiB: number | null;
  usableBytes: number;
  link: { bytesPerSecond: number } | null;
  coverage: { cardHourShare: number } | null;
  jobs: { verdict: Verdict }[];
  obstacles: { code: ObjectionCode }[];
  cautions: { code: ObjectionCode }[];
}

export function hasObjection({ obstacles, cautions }: RankedOption, code: ObjectionCode): boolean {
  return [...obstacles, ...cautions].some((objection) => objection.code === code);
}

const highestFirst = (value: number | null | undefined): number | null => (value == null ? null : -value);

/** Lowest first. Null is unknown. */
const SORT_VALUES: Record<PurchaseSort, (option: RankedOption) => number | null> = {
  price: ({ totals }) => totals.price?.amount ?? null,
  'price-per-gib': ({ usdPerUsableGiB }) => usdPerUsableGiB,
  bandwidth: ({ totals }) => highestFirst(totals.bandwidthBytesPerSecond),
  power: ({ totals }) => totals.powerWatts,
  fp64: ({ totals }) => highestFirst(totals.fp64FlopsPerSecond),
  matrix: ({ totals }) => highestFirst(totals.matrix16FlopsPerSecond),
  link: ({ link }) => highestFirst(link?.bytesPerSecond),
  'card-hours': ({ coverage }) => highestFirst(coverage?.cardHourShare),
};

export function hasSortFigure(option: RankedOption, sort: PurchaseSort): boolean {
  return SORT_VALUES[sort](option) !== null;
}

/** Below 0 where `a` is the better. An unknown figure is the worst. */
export function compareOptions(sort: PurchaseSort, a: RankedOption, b: RankedOption): number {
  return (SORT_VALUES[sort](a) ?? Number.MAX_VALUE) - (SORT_VALUES[sort](b) ?? Number.MAX_VALUE);
}

/** For a job in doubles: 0 with full FP64, then unknown, then little or none, and last the small computers. */
function fp64TierOf(option: RankedOption): number {
  const isLacking = hasObjection(option, 'fp64');
  if (!isLacking && !hasObjection(option, 'fp64-unknown')) return 0;
  if (hasObjection(option, 'built-in')) return 3;
  return isLacking ? 2 : 1;
}

export function rankOptions<Option extends RankedOption>(options: Option[], sort: PurchaseSort): Option[] {
  return options.toSorted(
    (a, b) =>
      fp64TierOf(a) - fp64TierOf(b) ||
      compareOptions(sort, a, b) ||
      compareOptions('price', a, b) ||
      a.usableBytes - b.usableBytes,
  );
}

interface Flaw {
  /** Completes "… ranks higher, but". */
  clause: string;
  test(option: RankedOption, sort: PurchaseSort): boolean;
}

/** The gravest first. An option without one is recommended before any option with it. */
const FLAWS: Flaw[] = [
  { clause: 'has little or no FP64 for a job in doubles', test: (option) => hasObjection(option, 'fp64') },
  { clause: 'has no known FP64 rate for a job in doubles', test: (option) => hasObjection(option, 'fp64-unknown') },
  { clause: 'lacks the figure', test: (option, sort) => !hasSortFigure(option, sort) },
  { clause: 'is a chip inside a laptop or a small computer', test: (option) => hasObjection(option, 'built-in') },
  // A quote shows that somebody sells it.
  { clause: 'is of 2016 or before', test: (option) => hasObjection(option, 'old') && option.price?.basis !== 'quote' },
  {
    clause: 'is sold only in larger sets, and has no quote',
    test: (option) =>
      (hasObjection(option, 'module') || hasObjection(option, 'board')) && option.price?.basis !== 'quote',
  },
  {
    clause: 'leaves a job less than 5% of a card to spare',
    test: ({ jobs }) => jobs.some(({ verdict }) => verdict === 'tight'),
  },
];

/** Of the options that qualify, in their order. */
export function bestOption<Option extends RankedOption>(qualified: Option[], sort: PurchaseSort): Option | undefined {
  let left = qualified;
  for (const { test } of FLAWS) {
    const sound = left.filter((option) => !test(option, sort));
    if (sound.length > 0) left = sound;
  }
  return left[0];
}

/** The gravest flaw of `option` that `best` is without. */
export function flawBeside(option: RankedOption, best: RankedOption, sort: PurchaseSort): string | null {
  return FLAWS.find(({ test }) => test(option, sort) && !test(best, sort))?.clause ?? null;
}
