import { formatShare, MEMORY_TOLERANCE_BYTES } from '@tare/schema';
import { type Figures, METRIC_NAMES, METRICS, type MetricName } from '../compare/mod.ts';

/** Noise averages out over many cards, down to this share of the tolerance. Their common conditions do not. */
const LEAST_TOLERANCE_SHARE = 3 / 8;

/** The difference that still counts as none, for the median of this many devices. */
export function toleranceOf(metric: MetricName, value: number, devices: number): number {
  const { tolerance } = METRICS[metric];
  if (!tolerance) return Infinity;
  if ('bytes' in tolerance) return tolerance.bytes;
  return value * tolerance.share * Math.max(LEAST_TOLERANCE_SHARE, 1 / Math.sqrt(devices));
}

/** What others happened to hold during a run is no property of the card. */
const onEmptyCard = (bytes: number | null, figures: Figures): number | null =>
  bytes === null ? null : bytes + (figures.otherProcessBytes ?? 0);

/** A buffer that a limit holds far below the usable size does not shrink when others hold memory. */
function largestAllocation(figures: Figures): number | null {
  const { largestAllocationBytes: largest, usableBytes } = figures;
  return largest !== null && largest < 0.95 * (usableBytes ?? 0) ? largest : onEmptyCard(largest, figures);
}

/** A figure as the card would give it with nobody else on it. */
export function figureOnIdleCard(figures: Figures, metric: MetricName): number | null {
  if (metric === 'usableBytes' || metric === 'fullSpeedBytes') return onEmptyCard(figures[metric], figures);
  return metric === 'largestAllocationBytes' ? largestAllocation(figures) : figures[metric];
}

/** Where lost memory went. A vendor's dump has only these, and is judged by them. */
export const CAUSE_METRICS = METRIC_NAMES.filter((name) => METRICS[name].isCause);

/** The figures that drift judges, the headline ones first. */
export const DRIFT_METRICS = METRIC_NAMES.filter((name) => METRICS[name].tolerance && !METRICS[name].isCause).sort(
  (a, b) => Number(METRICS[b].isHeadline ?? false) - Number(METRICS[a].isHeadline ?? false),
);

/** The memory of a card with a display moves with the desktop, so only its speed is judged. */
export function driftMetricsFor(display: boolean): MetricName[] {
  return display ? DRIFT_METRICS.filter((name) => METRICS[name].unit !== 'bytes') : DRIFT_METRICS;
}

export interface Effect {
  metric: MetricName;
  /** The figure before the change, or that of the peers. */
  baseline: number;
  difference: number;
  worse: boolean;
}

export function effectOf(metric: MetricName, baseline: number, difference: number): Effect {
  return { metric, baseline, difference, worse: difference < 0 === METRICS[metric].higherIsBetter };
}

/** Full speed and the largest allocation usually move with usable memory, and are then no news. */
export function withoutRedundantEffects<Item extends Pick<Effect, 'metric' | 'difference'>>(effects: Item[]): Item[] {
  const usable = effects.find(({ metric }) => metric === 'usableBytes');
  const echoes = ({ metric, difference }: Item): boolean =>
    (metric === 'fullSpeedBytes' || metric === 'largestAllocationBytes') &&
    usable !== undefined &&
    Math.abs(difference - usable.difference) <= MEMORY_TOLERANCE_BYTES;
  return effects.filter((effect) => !echoes(effect));
}

/** As in "Usable −312 MiB" or "Triad +9.1%". */
export function describeEffect({ metric, baseline, difference }: Effect): string {
  const { label, format, unit } = METRICS[metric];
  const size = Math.abs(difference);
  const amount = unit === 'bytes' || baseline === 0 ? format(size) : formatShare(size / baseline);
  return `${label} ${difference < 0 ? '−' : '+'}${amount}`;
}
