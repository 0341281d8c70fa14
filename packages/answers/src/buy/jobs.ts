// Places a saved job on the cards of an option.
import {
  type CardMemory,
  fewestCards,
  holds,
  type Judgement,
  judge,
  type Limit,
  servingCapacity,
  VERDICTS,
  type Verdict,
} from '@tare/analysis';
import { type Api, type Basis, mostCardsFor, obstacleToSpreading, splitOf, type Workload } from '@tare/schema';
import type { SavedWorkload } from '@tare/store';
import type { Candidate } from '../fit/candidates.ts';
import type { ModelForSale } from './models.ts';

export interface JobFit {
  workload: string;
  api: Api | null;
  verdict: Verdict;
  basis: Basis;
  limit: Limit | null;
  /** The need and the headroom are those of the fullest of this many cards, or dies. */
  cardCount: number;
  needBytes: number;
  needEstimated: boolean;
  headroomBytes: number;
  /** The fewest that are sure to hold it. Null where no number is. */
  cardsNeeded: number | null;
  /** How it is divided, where it takes several. */
  spread: string | null;
  /** For a server that holds: the whole sequences that its cache has room for. */
  maxSequences: number | null;
  /** What makes it a `no`, whatever the memory. */
  barredBy: 'api' | 'card-count' | null;
}

/** A recorded peak says nothing of how its program could divide it, unless its owner gave it several cards. */
export function canSpread({ arrays, cards = 1 }: Workload): boolean {
  return cards !== 1 || !arrays.some(({ name }) => name === 'recorded peak');
}

const SPLIT_WAYS = { layers: 'by layers', tensor: 'by tensors', sharded: 'sharded' };

function wayOf({ model, arrays }: Workload): string {
  if (model) return SPLIT_WAYS[splitOf(model)];
  return arrays.some(({ type }) => type) ? 'in slabs' : 'divided evenly';
}

/** A job on one kind of card. */
interface JobOnCard {
  judgeOver(cards: number): Judgement;
  cardsNeeded: number | null;
}

export interface JobPlacement {
  candidate: Candidate;
  fit: JobFit;
}

export interface PurchaseJob {
  saved: SavedWorkload;
  /** The devices that it was saved for. It is never judged on fewer. */
  leastDevices: number;
  devicesNeeded(model: ModelForSale): number | null;
  placeOn(model: ModelForSale, devices: number): JobPlacement;
}

export function purchaseJobOf(saved: SavedWorkload): PurchaseJob {
  const { workload } = saved;
  const leastDevices = typeof workload.cards === 'number' ? workload.cards : 1;
  const mostDevices = canSpread(workload) ? mostCardsFor(workload) : 1;
  const makeTrial = (cardMemory: CardMemory): JobOnCard => {
    const judgements = new Map<number, Judgement>();
    const judgeOver = (cards: number): Judgement => {
      const judgement = judgements.get(cards) ?? judge({ ...workload, cards }, cardMemory);
      judgements.set(cards, judgement);
      return judgement;
    };
    if (holds(judgeOver(leastDevices).verdict)) return { judgeOver, cardsNeeded: leastDevices };
    return { judgeOver, cardsNeeded: mostDevices > 1 ? fewestCards(workload, cardMemory) : null };
  };
  // Most of the catalogue shares a few sizes, so cards that are alike share their judgements.
  const trials = new Map<string, JobOnCard>();
  const trialOn = (cardMemory: CardMemory): JobOnCard => {
    const key = JSON.stringify(cardMemory);
    const trial = trials.get(key) ?? makeTrial(cardMemory);
    trials.set(key, trial);
    return trial;
  };
  const widestOf = new Map<number, number>();
  const widest = (devices: number): number => {
    let count = widestOf.get(devices) ?? Math.min(devices, mostDevices);
    while (!widestOf.has(devices) && count > 1 && obstacleToSpreading(workload, count)) count--;
    widestOf.set(devices, count);
    return count;
  };

  /** As it was saved where that leaves room, and otherwise over all the cards that it divides between. */
  const bestOn = ({ judgeOver, cardsNeeded }: JobOnCard, devices: number): Judgement => {
    const asSaved = judgeOver(Math.min(leastDevices, widest(devices)));
    if (asSaved.verdict === 'fits') return asSaved;
    const counts = [widest(devices), Math.min(cardsNeeded ?? Infinity, widest(devices))];
    const rankOf = ({ verdict }: Judgement): number => VERDICTS.indexOf(verdict);
    return counts.map(judgeOver).reduce((a, b) => (rankOf(b) < rankOf(a) ? b : a));
  };

  const devicesNeeded = (model: ModelForSale): number | null =>
    trialOn((model.through(workload.api) ?? model.usual).cardMemory).cardsNeeded;

  const placeOn = (model: ModelForSale, devices: number): JobPlacement => {
    const able = model.through(workload.api);
    const candidate = able ?? model.usual;
    const { cardMemory } = candidate;
    const trial = trialOn(cardMemory);
    const judgement = bestOn(trial, devices);
    const { verdict, limit, total, cardCount } = judgement;
    const barredBy = !able ? 'api' : devices < leastDevices ? 'card-count' : null;
    const serving = holds(verdict) && !barredBy ? servingCapacity(workload, cardMemory, judgement) : {};
    const fit: JobFit = {
      workload: saved.name,
      api: cardMemory.api,
      verdict: barredBy ? 'no' : verdict,
      basis: cardMemory.basis,
      limit,
      cardCount,
      needBytes: total.highBytes,
      needEstimated: total.lowBytes < total.highBytes,
      headroomBytes: cardMemory.usable.lowBytes - total.highBytes,
      cardsNeeded: able ? trial.cardsNeeded : null,
      spread: cardCount > 1 ? wayOf(workload) : null,
      maxSequences: serving.maxSequences ?? null,
      barredBy,
    };
    return { candidate, fit };
  };
  return { saved, leastDevices, devicesNeeded, placeOn };
}
