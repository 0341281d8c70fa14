import { mostCardsFor, splitOf, tensorCardCounts, type Workload } from '@tare/schema';
import { largestPassing } from './bisect.ts';
import type { CardMemory } from './card-memory.ts';
import { type Need, needOn } from './need.ts';
import { CUDA_MAX_LOCAL_BYTES } from './overheads.ts';
import { type ByteRange, totalOf } from './range.ts';
import type { Term, TermName } from './terms.ts';

/** From best to worst. */
export const VERDICTS = ['fits', 'tight', 'unknown', 'no'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const LIMITS = ['capacity', 'largest-allocation', 'context', 'local-memory', 'fft-workspace'] as const;
export type Limit = (typeof LIMITS)[number];

/** A job that leaves less than this share of the card free is `tight`: a driver update can take that much. */
const TIGHT_SHARE = 0.05;

export interface Judgement {
  terms: Term[];
  verdict: Verdict;
  /** What tips a `no`, or may tip an `unknown`. */
  limit: Limit | null;
  /** On the fullest card. */
  total: ByteRange;
  cardCount: number;
}

export function holds(verdict: Verdict): boolean {
  return verdict === 'fits' || verdict === 'tight';
}

function limitOf(term: TermName): Limit {
  if (term === 'fft-transpose') return 'fft-workspace';
  return term === 'context' || term === 'local-memory' || term === 'fft-workspace' ? term : 'capacity';
}

/** What stops the job with its need at one end of its range, and the card at the other. */
function limitAt(need: Need, cardMemory: CardMemory, needEnd: keyof ByteRange): Limit | null {
  const cardEnd = needEnd === 'lowBytes' ? 'highBytes' : 'lowBytes';
  let takenBytes = 0;
  const tipping = need.terms.find((term) => {
    takenBytes += term[needEnd];
    return takenBytes > cardMemory.usable[cardEnd];
  });
  const limit = tipping ? limitOf(tipping.name) : null;
  const capBytes = cardMemory.largestAllocation[cardEnd];
  if (limit !== 'capacity' && need.largestArrayBytes > capBytes) return 'largest-allocation';
  return limit ?? (need.fftWorkArea[needEnd] > capBytes ? 'fft-workspace' : null);
}

/** `no` only if the job fails at best, `fits` or `tight` only if it holds at worst. */
function judgeOver(workload: Workload, cardMemory: CardMemory, cardCount: number): Judgement {
  const need = needOn(workload, cardMemory, cardCount);
  const { terms } = need;
  const total = totalOf(terms);
  const cannotLaunch = cardMemory.api === 'cuda' && workload.localBytesPerThread > CUDA_MAX_LOCAL_BYTES;
  const certainLimit = limitAt(need, cardMemory, 'lowBytes') ?? (cannotLaunch ? 'local-memory' : null);
  if (certainLimit) return { terms, total, cardCount, verdict: 'no', limit: certainLimit };
  const possibleLimit = limitAt(need, cardMemory, 'highBytes');
  if (possibleLimit) return { terms, total, cardCount, verdict: 'unknown', limit: possibleLimit };
  const isTight = total.highBytes > (1 - TIGHT_SHARE) * cardMemory.usable.lowBytes;
  return { terms, total, cardCount, verdict: isTight ? 'tight' : 'fits', limit: null };
}

/** The fewest such cards that are sure to hold the job. Null where what each card repeats is already too much. */
export function fewestCards(workload: Workload, cardMemory: CardMemory): number | null {
  const holdsOver = (cards: number): boolean => holds(judgeOver(workload, cardMemory, cards).verdict);
  const { model } = workload;
  const most = mostCardsFor(workload);
  if (model && splitOf(model) === 'tensor') {
    return tensorCardCounts(model).find((cards) => cards <= most && holdsOver(cards)) ?? null;
  }
  const tooFew = largestPassing((cards) => !holdsOver(cards), most);
  return tooFew < most ? tooFew + 1 : null;
}

export function judge(workload: Workload, cardMemory: CardMemory): Judgement {
  const { cards = 1 } = workload;
  return judgeOver(workload, cardMemory, cards === 'auto' ? (fewestCards(workload, cardMemory) ?? 1) : cards);
}

/** Whether a card that held the job is too small for it after a change. */
export function stopsFitting(workload: Workload, before: CardMemory, after: CardMemory): boolean {
  if (workload.api !== undefined && workload.api !== after.api) return false;
  if (!holds(judge(workload, before).verdict)) return false;
  const { verdict, total } = judge(workload, after);
  // A need that is a range stops being sure to fit before it is sure not to.
  return verdict === 'no' || total.highBytes > after.usable.highBytes;
}
