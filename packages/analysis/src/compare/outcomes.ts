import { METRICS, type MetricName } from '@tare/schema';
import { selectRank, summarize } from './statistics.ts';

export const EFFECT_VERDICTS = ['worse', 'better', 'same'] as const;
export type EffectVerdict = (typeof EFFECT_VERDICTS)[number];

export function verdictOfDifference(metric: MetricName, difference: number, tolerance: number): EffectVerdict {
  if (Math.abs(difference) <= tolerance) return 'same';
  return difference > 0 === METRICS[metric].higherIsBetter ? 'better' : 'worse';
}

/**
 * The median of the cards' differences. Where half of them moved and half did not, the mean of the middle two is what no
 * card showed, so it is the one that moved. `tolerance` is that of one card.
 */
export function medianDifference(metric: MetricName, differences: number[], tolerance: number): number {
  const values = new Float64Array(differences);
  const low = selectRank(values, (values.length - 1) >> 1);
  const high = selectRank(values, values.length >> 1);
  const rankOf = (value: number): number => EFFECT_VERDICTS.indexOf(verdictOfDifference(metric, value, tolerance));
  if (high - low <= tolerance || rankOf(low) === rankOf(high)) return (low + high) / 2;
  return rankOf(low) < rankOf(high) ? low : high;
}

/** The cards that went one way. */
export interface CardOutcome {
  verdict: EffectVerdict;
  devices: number;
  medianDifference: number;
}

export function outcomesOf(metric: MetricName, differences: number[], tolerance: number): CardOutcome[] {
  return EFFECT_VERDICTS.flatMap((verdict) => {
    const own = summarize(differences.filter((one) => verdictOfDifference(metric, one, tolerance) === verdict));
    return own ? { verdict, devices: own.count, medianDifference: own.median } : [];
  });
}
