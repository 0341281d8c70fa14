export { formatRange } from '@tare/schema';
export * from './availability.ts';
export { type CardMemory, cardMemoryFromEstimate, cardMemoryFromReport } from './card-memory.ts';
export { allocationsOf, plannedFftOf, probesNeededBy } from './demand.ts';
export { describeWorkload, formatGrid, LIMIT_LABELS, TASK_LABELS, TERM_LABELS } from './describe.ts';
export { type CardFit, fitCard, servingCapacity } from './fit-card.ts';
export { arrayBytesOf, fftOf } from './need.ts';
export * from './picks.ts';
export { type Peak, PeakTracker, workloadFromPeak } from './recording.ts';
export * from './recording-words.ts';
export * from './suitability.ts';
export { type FitWarning, TERM_NAMES, type Term, type TermName } from './terms.ts';
export {
  fewestCards,
  holds,
  type Judgement,
  judge,
  LIMITS,
  type Limit,
  stopsFitting,
  VERDICTS,
  type Verdict,
} from './verdict.ts';
export { spreadWarning, workloadWarnings } from './warnings.ts';
