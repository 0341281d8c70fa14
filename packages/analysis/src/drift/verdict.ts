import { METRIC_NAMES } from '@tare/schema';
import { exceptionOf, type Reading } from '../record/mod.ts';
import type { Change } from './changes.ts';
import { DRIFT_METRICS, type Effect } from './effects.ts';

/** A regression is `recovered` once no device shows it any more, as after a rollback. */
export const DRIFT_VERDICTS = ['regression', 'recovered', 'improvement', 'neutral'] as const;
export type DriftVerdict = (typeof DRIFT_VERDICTS)[number];

/** `standing` holds the changes whose loss still shows. */
export function driftVerdictOf(effects: Effect[], standing: Change[]): DriftVerdict {
  if (standing.length > 0) return 'regression';
  if (effects.some(({ worse }) => worse)) return 'recovered';
  return effects.length > 0 ? 'improvement' : 'neutral';
}

interface SeriesPast {
  periods: { first: Reading; last: Reading }[];
  changes: Change[];
}

const DRIFT_METRIC_INDICES = DRIFT_METRICS.map((name) => METRIC_NAMES.indexOf(name));

/** Whether a figure that the card had before its last change has no value since that could be set against it. */
export function lacksFiguresSinceChange({ periods, changes }: SeriesPast): boolean {
  const shifts = changes.at(-1)?.shifts;
  if (!shifts || DRIFT_METRIC_INDICES.every((index) => !Number.isNaN(shifts[index]))) return false;
  const before = periods.at(-2)?.last;
  const after = periods.at(-1)?.first;
  if (!before || !after) return false;
  return DRIFT_METRICS.some(
    (name) =>
      before.figures[name] !== null &&
      (after.figures[name] === null ||
        exceptionOf(before, name).methodVersion !== exceptionOf(after, name).methodVersion),
  );
}
