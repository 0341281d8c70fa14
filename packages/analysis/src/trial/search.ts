import { MiB, roundUp } from '@tare/schema';
import type { Trial } from './trial.ts';

/** Each may be hours of work, so the search stops here, however wide its range still is. */
export const MAX_TRIALS = 10;
const STEP_BYTES = 2 * MiB;
const FINEST_BYTES = 64 * MiB;
const FINEST_SHARE = 0.01;

export interface TrialSearch {
  trials: Trial[];
  /** The least usable memory in which the job succeeded, and the most in which it did not. */
  leastBytes: number | null;
  tooLittleBytes: number | null;
}

/** Runs the job with all that there is, then at the peak that it showed, and then halves the range. */
export async function searchSmallest(
  run: (usableBytes: number) => Promise<Trial>,
  mostBytes: number,
  contextBytes: number,
): Promise<TrialSearch> {
  const search: TrialSearch = { trials: [], leastBytes: null, tooLittleBytes: null };
  let nextBytes = mostBytes;
  while (search.trials.length < MAX_TRIALS) {
    const trial = await run(nextBytes);
    search.trials.push(trial);
    if (trial.outcome === 'disturbed' || trial.outcome === 'interrupted') break;
    // Once the job has succeeded with more, any failure counts as too little memory.
    if (trial.outcome === 'succeeded') search.leastBytes = trial.usableBytes;
    else search.tooLittleBytes = trial.usableBytes;

    const lowBytes = search.tooLittleBytes ?? 0;
    const highBytes = search.leastBytes;
    if (highBytes === null || highBytes - lowBytes <= Math.max(FINEST_BYTES, FINEST_SHARE * highBytes)) break;
    const peakBytes = trial.peakBytes - contextBytes + FINEST_BYTES / 2;
    const triesPeak = search.trials.length === 1 && peakBytes > 0 && peakBytes < highBytes - FINEST_BYTES;
    nextBytes = roundUp(triesPeak ? peakBytes : (lowBytes + highBytes) / 2, STEP_BYTES);
  }
  return search;
}
