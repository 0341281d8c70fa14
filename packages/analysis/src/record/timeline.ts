import { type FigureSet, filledIn } from './figure-set.ts';
import { type Checks, findingsAfter, type StandingFinding } from './standing-findings.ts';

/** All that the record keeps of one report, beside its body. */
export interface Run extends FigureSet, Checks {
  setupId: number;
  clean: boolean;
}

/** Clean runs in a row under one setup. */
export interface SetupPeriod {
  setupId: number;
  /** The first value of each figure. */
  first: FigureSet;
  /** The latest value of each figure. */
  last: FigureSet;
}

/** The history of one card through one API, as far as the answers need it. */
export interface Timeline {
  /** The oldest first. The last one is the card's present. */
  periods: SetupPeriod[];
  findings: StandingFinding[];
}

/** Adds a run that is later than all before it. */
export function addRun(timeline: Timeline, run: Run): void {
  timeline.findings = findingsAfter(timeline.findings, run);
  if (!run.clean) return;
  const { seq, measuredAtMs, figures, exceptions, setupId } = run;
  const set = { seq, measuredAtMs, figures, exceptions };
  const period = timeline.periods.at(-1);
  if (period?.setupId === setupId) {
    period.first = filledIn(period.first, set);
    period.last = filledIn(set, period.last);
  } else {
    timeline.periods.push({ setupId, first: set, last: set });
  }
}
