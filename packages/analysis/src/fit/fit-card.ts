import { type Basis, formatBytes, MiB, type Workload } from '@tare/schema';
import { adviceOnFit } from './advice.ts';
import type { CardMemory } from './card-memory.ts';
import { largestGrid } from './largest.ts';
import { needOn } from './need.ts';
import type { Term, TermName } from './terms.ts';
import { fewestCards, holds, type Judgement, judge, type Limit, type Verdict } from './verdict.ts';

/** Where a figure is a range, the plain field holds its cautious end. */
export interface CardFit {
  verdict: Verdict;
  /** Of the usable figure. */
  basis: Basis;
  limit: Limit | null;
  /** Usable less need, with no safety margin. */
  headroomBytes: number | null;
  largestGrid: number[] | null;
  usableBytes: number | null;
  usableHighBytes: number | null;
  /** The like cards that the job is spread over. The need and the headroom are those of the fullest. */
  cardCount: number;
  /** The fewest such cards that are sure to hold the job. Null where no number of them is. */
  cardsNeeded: number | null;
  /** For a server: the whole sequences that its cache is sure to hold, and that cache on each card. */
  maxSequences?: number;
  cacheBytes?: number;
  needBytes: number;
  needLowBytes: number;
  /** True where a term of the need is a range. */
  needEstimated: boolean;
  /** They add up to the need, at both ends. */
  terms: Term[];
  /** What is uncertain, and why. */
  notes: string[];
  advice: string[];
}

const RANGE_NOTES: Partial<Record<TermName, string>> = {
  context: 'A context was not measured on the card, so the further ones are estimated.',
  'local-memory': "The card's local-memory rule was not measured, so it is estimated.",
  'fft-workspace': 'This FFT shape was not measured on the card, so its work area is a cautious bound.',
};

const SEVERAL_COMPUTERS = 'This chip is part of a computer, so several of them are several computers on a network.';
const WEBGPU_DEFAULT_BUFFER_BYTES = 256 * MiB;

function notesOn(
  workload: Workload,
  cardMemory: CardMemory,
  { terms, total, verdict, limit, cardCount }: Judgement,
): string[] {
  const notes = terms.flatMap((term) => {
    const note = RANGE_NOTES[term.name];
    return note && term.lowBytes < term.highBytes ? note : [];
  });
  if (cardMemory.api !== 'cuda' && terms.some(({ name }) => name === 'fft-workspace')) {
    notes.push("The FFT's bound rests on cuFFT. The library that you use here may take more.");
  }
  const { usable, basis, fullSpeedBytes, largestAllocation } = cardMemory;
  notes.push(...(cardMemory.notes ?? []));
  if (usable.lowBytes === 0 && usable.highBytes > 0) {
    if (!cardMemory.isSliced)
      notes.push('Usable memory was not measured. Run `tare probe` on this card while it is idle.');
  } else if (basis !== 'estimated' && usable.lowBytes < usable.highBytes) {
    notes.push(
      'The probe stopped early, shared the card or left a margin for its display, so its usable figure is a lower bound.',
    );
  }
  if (verdict === 'unknown' && limit === 'largest-allocation') {
    notes.push(`One allocation above ${formatBytes(largestAllocation.lowBytes)} is not known to work on this card.`);
  }
  const isWebGpu = workload.api === 'webgpu' || (cardMemory.api === 'webgpu' && cardMemory.basis !== 'estimated');
  if (isWebGpu && needOn(workload, cardMemory, cardCount).largestArrayBytes > WEBGPU_DEFAULT_BUFFER_BYTES) {
    notes.push(
      `WebGPU refuses a buffer above ${formatBytes(WEBGPU_DEFAULT_BUFFER_BYTES)} by default, whatever the card. Ask for the adapter's limits: pass its maxBufferSize and maxStorageBufferBindingSize to requestDevice as requiredLimits.`,
    );
  }
  const { displayBytes = 0 } = cardMemory;
  if (holds(verdict) && displayBytes > 0 && total.highBytes > usable.lowBytes - displayBytes) {
    notes.push(`This is with no display. One takes up to ${formatBytes(displayBytes)}, and then the job may not fit.`);
  }
  if (holds(verdict) && fullSpeedBytes !== null && total.highBytes > fullSpeedBytes) {
    notes.push(`Only ${formatBytes(fullSpeedBytes)} of this card run at full speed, and the job reaches past them.`);
  }
  return notes;
}

/** A server's cache takes all that the rest leaves. */
export function servingCapacity(
  { model, processes }: Workload,
  cardMemory: CardMemory,
  { terms, total }: Judgement,
): Partial<CardFit> {
  if (model?.task !== 'serve') return {};
  const askedBytes = terms.find(({ name }) => name === 'model-cache')?.highBytes ?? 0;
  const cacheBytes = Math.max(0, Math.floor((cardMemory.usable.lowBytes - total.highBytes + askedBytes) / processes));
  return { cacheBytes, maxSequences: Math.floor(cacheBytes / Math.max(1, askedBytes / processes / model.batch)) };
}

export function fitCard(given: Workload, cardMemory: CardMemory): CardFit {
  const judgement = judge(given, cardMemory);
  const { verdict, limit, terms, total, cardCount } = judgement;
  const workload = { ...given, cards: cardCount };
  const { lowBytes, highBytes } = cardMemory.usable;
  const usableBytes = lowBytes === 0 && highBytes > 0 ? null : lowBytes;
  const grid = largestGrid(workload, cardMemory);
  const cardsNeeded = fewestCards(workload, cardMemory);
  const takesComputers = cardMemory.hostShare !== undefined && Math.max(cardCount, cardsNeeded ?? 1) > 1;
  return {
    verdict,
    basis: cardMemory.basis,
    limit: usableBytes === null && verdict === 'unknown' ? null : limit,
    headroomBytes: usableBytes === null ? null : usableBytes - total.highBytes,
    largestGrid: grid,
    usableBytes,
    usableHighBytes: Number.isFinite(highBytes) ? highBytes : null,
    cardCount,
    cardsNeeded,
    ...servingCapacity(workload, cardMemory, judgement),
    needBytes: total.highBytes,
    needLowBytes: total.lowBytes,
    needEstimated: total.lowBytes < total.highBytes,
    terms,
    notes: [...notesOn(workload, cardMemory, judgement), ...(takesComputers ? [SEVERAL_COMPUTERS] : [])],
    advice: adviceOnFit(workload, cardMemory, judgement, grid),
  };
}
