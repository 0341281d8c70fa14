// Places a saved job on the cards of an option.
import { holds, JobSpreading, type Limit, servingCapacity, type Verdict } from '@tare/analysis';
import { type Api, type Basis, splitOf, type Workload } from '@tare/schema';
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

const SPLIT_WAYS = { layers: 'by layers', tensor: 'by tensors', sharded: 'sharded' };

function wayOf({ model, arrays }: Workload): string {
  if (model) return SPLIT_WAYS[splitOf(model)];
  return arrays.some(({ type }) => type) ? 'in slabs' : 'divided evenly';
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
  const spreading = new JobSpreading(workload);
  const { leastDevices } = spreading;

  const devicesNeeded = (model: ModelForSale): number | null => {
    const candidate = model.through(workload.api) ?? model.usual;
    return spreading.devicesNeededOn(candidate.cardMemory);
  };

  const placeOn = (model: ModelForSale, devices: number): JobPlacement => {
    const able = model.through(workload.api);
    const candidate = able ?? model.usual;
    const { cardMemory } = candidate;
    const judgement = spreading.bestOn(cardMemory, devices);
    const { verdict, limit, total, cardCount } = judgement;
    let barredBy: JobFit['barredBy'] = null;
    if (!able) barredBy = 'api';
    else if (devices < leastDevices) barredBy = 'card-count';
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
      cardsNeeded: able ? spreading.devicesNeededOn(cardMemory) : null,
      spread: cardCount > 1 ? wayOf(workload) : null,
      maxSequences: serving.maxSequences ?? null,
      barredBy,
    };
    return { candidate, fit };
  };
  return { saved, leastDevices, devicesNeeded, placeOn };
}
