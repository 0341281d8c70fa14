// A trial is one run of a user's job on a card that ballast has shrunk.

/** `disturbed` is a run that did not have its ballast to the end, and so shows nothing. */
export type TrialOutcome = 'succeeded' | 'out-of-memory' | 'failed' | 'disturbed' | 'interrupted';

export interface Trial {
  outcome: TrialOutcome;
  /** The usable memory that was aimed at, and that was left. Both are beside the job's bare context. */
  targetBytes: number;
  usableBytes: number;
  /** What the card had free as the job started. */
  freeBytes: number;
  /** The most that the job was seen to hold, with its context. */
  peakBytes: number;
  exitStatus: number;
  /** The line of the job's output that speaks of card memory running out, or what disturbed the run. */
  reason: string | null;
}

export function trialOutcomeOf(run: {
  exitStatus: number;
  wasInterrupted: boolean;
  wasDisturbed: boolean;
  wasRefused: boolean;
}): TrialOutcome {
  if (run.wasInterrupted) return 'interrupted';
  if (run.wasDisturbed) return 'disturbed';
  if (run.exitStatus === 0) return 'succeeded';
  return run.wasRefused ? 'out-of-memory' : 'failed';
}
