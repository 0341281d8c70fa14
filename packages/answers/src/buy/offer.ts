// An option: some cards of one model, with what they cost and hold.
import { isBuiltIn } from '@tare/analysis';
import type { Card, Money } from '@tare/catalog';
import { type Basis, GiB, roundDown, roundUp } from '@tare/schema';
import { diesOf } from '../fit/card-traits.ts';
import { evidenceOf, type Price, priceOf, type VerdictEvidence } from '../fit/judged.ts';
import type { PastDemand } from './history.ts';
import type { JobFit, PurchaseJob } from './jobs.ts';
import { type ModelForSale, modelNameOf } from './models.ts';
import { cautionsOn, obstaclesTo } from './objections.ts';
import type { CardSpeeds, Caution, Coverage, Obstacle, Totals } from './shapes.ts';
import { speedsOf } from './speeds.ts';

/** What every option is judged by. */
export interface PurchaseCriteria {
  jobs: PurchaseJob[];
  history: PastDemand | null;
  budget: Money | null;
  /** Null keeps each job on the cards that it was saved for. */
  maxCards: number | null;
  /** The user gave that limit, so it also holds for an option that has its own count. */
  isMaxGiven: boolean;
}

/** Its usable figure and evidence are those of the job that leaves it the least headroom. */
export interface Offer
  extends VerdictEvidence,
    Pick<Card, 'vendor' | 'segment' | 'formFactor' | 'fp64' | 'link' | 'quoteNote'> {
  name: string;
  /** The name with its count, as in "2 × NVIDIA H200 NVL". */
  option: string;
  /** Its place among those that qualify. */
  rank: number | null;
  basis: Basis;
  usableBytes: number;
  usableHighBytes: number | null;
  /** All of the usable memory where no workload is chosen. */
  headroomBytes: number;
  /** The cards to buy. The price, bandwidth and power here are those of one. */
  cardCount: number;
  price: Price | null;
  usdPerUsableGiB: number | null;
  /** Advertised. Cards are ranked by this one, since few have a measured one to compare. */
  bandwidthBytesPerSecond: number | null;
  triadBytesPerSecond: number | null;
  speeds: CardSpeeds | null;
  powerWatts: number | null;
  totals: Totals;
  jobs: JobFit[];
  coverage: Coverage | null;
  /** Why it does not qualify. Empty where it does. */
  obstacles: Obstacle[];
  /** What counts against it beside memory and price. */
  cautions: Caution[];
}

export function costOf({ amount, currency }: Money, count: number): Money {
  return { amount: Math.round(100 * amount * count) / 100, currency };
}

function totalsOf(card: Card | null, count: number): Totals {
  const price = priceOf(card);
  const sum = (figure: Exclude<keyof Totals, 'price'>): number | null => {
    const each = card?.[figure] ?? null;
    return each && each * count;
  };
  return {
    price: price && costOf(price, count),
    bandwidthBytesPerSecond: sum('bandwidthBytesPerSecond'),
    fp64FlopsPerSecond: sum('fp64FlopsPerSecond'),
    matrixFp64FlopsPerSecond: sum('matrixFp64FlopsPerSecond'),
    matrix16FlopsPerSecond: sum('matrix16FlopsPerSecond'),
    matrixFp8FlopsPerSecond: sum('matrixFp8FlopsPerSecond'),
    powerWatts: sum('powerWatts'),
  };
}

/** `mayWiden` lets a job take more devices than it was saved for. */
export function offerOf(model: ModelForSale, cardCount: number, criteria: PurchaseCriteria, mayWiden = true): Offer {
  const devices = cardCount * diesOf(model.usual);
  const placed = criteria.jobs.map((job) =>
    job.placeOn(model, mayWiden || job.saved.workload.cards === 'auto' ? devices : job.leastDevices),
  );
  const [fullest] = placed.toSorted((a, b) => a.fit.headroomBytes - b.fit.headroomBytes);
  const candidate = fullest?.candidate ?? model.usual;
  const { card, report, cardMemory } = candidate;
  const { lowBytes, highBytes } = cardMemory.usable;
  const name = modelNameOf(candidate);
  const price = priceOf(card);
  const offer: Offer = {
    name,
    option: cardCount > 1 ? `${cardCount} × ${name}` : name,
    rank: null,
    ...evidenceOf(candidate),
    vendor: card?.vendor ?? candidate.vendor,
    segment: card?.segment ?? null,
    formFactor: card?.formFactor ?? null,
    fp64: card?.fp64 ?? null,
    link: card?.link ?? null,
    quoteNote: card?.quoteNote ?? null,
    basis: cardMemory.basis,
    usableBytes: lowBytes,
    usableHighBytes: Number.isFinite(highBytes) ? highBytes : null,
    headroomBytes: fullest?.fit.headroomBytes ?? lowBytes,
    cardCount,
    price,
    usdPerUsableGiB: price && lowBytes > 0 ? price.usd / ((lowBytes * diesOf(candidate)) / GiB) : null,
    bandwidthBytesPerSecond: card?.bandwidthBytesPerSecond ?? null,
    triadBytesPerSecond: report?.speed.triadBytesPerSecond?.median ?? null,
    speeds: speedsOf(report),
    powerWatts: card?.powerWatts ?? null,
    totals: totalsOf(card, cardCount),
    jobs: placed.map(({ fit }) => fit),
    coverage: criteria.history?.coverageOf(model.usual.cardMemory, devices) ?? null,
    obstacles: [],
    cautions: [],
  };
  return { ...offer, obstacles: obstaclesTo(offer, card, criteria), cautions: cautionsOn(offer, card, criteria) };
}

function offerAsSaved(model: ModelForSale, criteria: PurchaseCriteria): Offer {
  const devices = criteria.jobs.map((job) =>
    job.saved.workload.cards === 'auto' ? (job.devicesNeeded(model) ?? 1) : job.leastDevices,
  );
  return offerOf(model, Math.ceil(Math.max(1, ...devices) / diesOf(model.usual)), criteria, false);
}

/** The fewest cards that hold the jobs. Where the limit or the budget stops short of that, the count that shows why. */
export function smallestOfferOf(model: ModelForSale, criteria: PurchaseCriteria): Offer {
  const { jobs, history, budget, maxCards } = criteria;
  if (maxCards === null) return offerAsSaved(model, criteria);
  const { card, cardMemory } = model.usual;
  const dies = diesOf(model.usual);
  const step = card?.gpusPerBoard ?? 1;
  const price = priceOf(card);
  const cardsFor = (devices: number): number => roundUp(Math.ceil(devices / dies), step);
  const within = (most: number): number => Math.max(step, roundDown(most, step));
  const allowed = isBuiltIn(card) ? 1 : within(maxCards);
  const affordable =
    budget && price
      ? Math.min(allowed, within(Math.round(100 * budget.amount) / Math.round(100 * price.amount)))
      : allowed;
  const needs = jobs.map((job) => job.devicesNeeded(model) ?? Infinity);
  const needed = cardsFor(Math.max(history?.devicesWorthHaving(cardMemory, affordable * dies) ?? 1, ...needs));
  if (needed <= affordable) return offerOf(model, needed, criteria);
  const nearest = offerOf(model, affordable, criteria);
  const mayHold = nearest.jobs.every(({ verdict }) => verdict !== 'no');
  if (!mayHold) return needed <= allowed ? offerOf(model, needed, criteria) : nearest;
  // More cards do not settle a job that cannot be spread.
  const taken = cardsFor(Math.max(...nearest.jobs.map(({ cardCount }) => cardCount)));
  return taken < affordable && !history ? offerOf(model, taken, criteria) : nearest;
}
