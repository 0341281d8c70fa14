import { type MetricName, medianOf, middleReading } from '../compare/mod.ts';
import { byMethod, isCutShort, type Reading } from '../record/mod.ts';
import type { ChangeOutcome } from './changes.ts';
import { type Difference, differencesBetween } from './differences.ts';
import {
  CAUSE_METRICS,
  driftMetricsFor,
  type Effect,
  effectOf,
  figureOnIdleCard,
  toleranceOf,
  withoutRedundantEffects,
} from './effects.ts';

/** Of two cards that differ, nobody can say which is the odd one. */
export const LEAST_PEERS = 3;
/** A cohort that scatters widens its own tolerance: 6 median deviations are 4 standard ones. */
const DEVIATIONS = 6;

export interface Outlier extends ChangeOutcome {
  reading: Reading;
  /** From the cohort's middle device to this one, in settings that a cohort does not fix. */
  differences: Difference[];
}

/** Each card's peers are those whose figure was taken by the same method. */
function outliersIn(metric: MetricName, readings: Reading[]): Map<Reading, Effect> {
  const found = new Map<Reading, Effect>();
  for (const peers of byMethod(readings, metric)) {
    if (peers.length < LEAST_PEERS || isCutShort(peers[0] as Reading, metric)) continue;
    const values = peers.map(({ figures }) => figureOnIdleCard(figures, metric) as number);
    const median = medianOf(values);
    const least = toleranceOf(metric, median, 1);
    if (values.every((value) => Math.abs(value - median) <= least)) continue;
    const limit = Math.max(least, DEVIATIONS * medianOf(values.map((value) => Math.abs(value - median))));
    values.forEach((value, index) => {
      if (Math.abs(value - median) > limit)
        found.set(peers[index] as Reading, effectOf(metric, median, value - median));
    });
  }
  return found;
}

/** The devices of one cohort that stand apart from its median. */
export function findOutliers(readings: Reading[]): Outlier[] {
  const display = readings.some(({ setup }) => setup.display);
  const effects = driftMetricsFor(display).map((metric) => outliersIn(metric, readings));
  const odd = new Set(effects.flatMap((found) => [...found.keys()]));
  if (odd.size === 0) return [];
  const causes = CAUSE_METRICS.map((metric) => outliersIn(metric, readings));
  const middle = middleReading(readings.filter((reading) => !odd.has(reading)));
  return [...odd].map((reading) => ({
    reading,
    effects: withoutRedundantEffects(effects.flatMap((found) => found.get(reading) ?? [])),
    causes: causes.flatMap((found) => found.get(reading) ?? []),
    differences: middle ? differencesBetween(middle.setup, reading.setup) : [],
  }));
}
