import type { MetricName } from '@tare/schema';
import { type EffectVerdict, verdictOfDifference } from '../compare/mod.ts';
import { toleranceOf } from '../drift/mod.ts';

/** A figure of some cards. An estimate has a count of 0, and no median. */
interface PickedFigure {
  median: number | null;
  min: number;
  max: number;
  count: number;
  isLowerBound: boolean;
  methodVersion: number;
}

type BaselineDifference =
  | { notCompared: 'lower-bound' | 'method' }
  | { difference: { low: number; high: number; share: number | null; verdict: EffectVerdict } };

/** Sets any two picks side by side. Where either is an estimate, the difference is a range. */
export function differenceFromBaseline(metric: MetricName, own: PickedFigure, base: PickedFigure): BaselineDifference {
  if (own.isLowerBound || base.isLowerBound) return { notCompared: 'lower-bound' };
  if (own.count > 0 && base.count > 0 && own.methodVersion !== base.methodVersion) return { notCompared: 'method' };
  const low = (own.median ?? own.min) - (base.median ?? base.max);
  const high = (own.median ?? own.max) - (base.median ?? base.min);
  const share = low === high && base.median ? low / base.median : null;
  const devices = Math.max(1, Math.min(own.count, base.count));
  const tolerance = toleranceOf(metric, base.median ?? base.max, devices);
  const verdict = verdictOfDifference(metric, low, tolerance);
  const isSure = verdict === verdictOfDifference(metric, high, tolerance);
  return { difference: { low, high, share, verdict: isSure ? verdict : 'same' } };
}
