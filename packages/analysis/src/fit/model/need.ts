import type { LanguageModel } from '@tare/schema';
import { between } from '../range.ts';
import { TERM_NAMES, type TermBytes, type TermRanges } from '../terms.ts';
import { inferenceTerms } from './inference.ts';
import { type ModelRun, runOf } from './run.ts';
import { servingTerms } from './serving.ts';
import { trainingTerms } from './training.ts';

function termsOf(run: ModelRun, isLargeCard: boolean): TermBytes {
  if (run.task === 'infer') return inferenceTerms(run);
  return run.task === 'serve' ? servingTerms(run, isLargeCard) : trainingTerms(run);
}

const known = new WeakMap<LanguageModel, Map<string, TermRanges>>();

/** A model's terms on the fullest of its cards. One answer asks for the same ones for hundreds of cards. */
export function modelNeed(model: LanguageModel, cards = 1, isLargeCard = false): TermRanges {
  const byCards = known.get(model) ?? new Map<string, TermRanges>();
  known.set(model, byCards);
  const key = `${cards} ${isLargeCard}`;
  const found = byCards.get(key);
  if (found) return found;
  const low = termsOf(runOf(model, cards, false), isLargeCard);
  const high = termsOf(runOf(model, cards, true), isLargeCard);
  const ranges: TermRanges = {};
  for (const name of TERM_NAMES) {
    const highBytes = Math.ceil(high[name] ?? 0);
    const lowBytes = Math.floor(low[name] ?? 0);
    if (lowBytes > 0 || highBytes > 0) ranges[name] = between(lowBytes, Math.max(lowBytes, highBytes));
  }
  byCards.set(key, ranges);
  return ranges;
}
