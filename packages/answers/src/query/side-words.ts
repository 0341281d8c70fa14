import { formatMetric, formatSigned, METRICS, type MetricName } from '@tare/analysis';
import { formatShare } from '@tare/schema';
import type { SideFigure } from './side-by-side.ts';

const REASONS = { 'lower-bound': 'not compared: a lower bound', method: 'not compared: another method' };

export function describeSideFigure(metric: MetricName, { median, min, max, isLowerBound }: SideFigure): string {
  const { format } = METRICS[metric];
  return median === null ? `${format(min)} to ${format(max)}` : formatMetric(metric, median, isLowerBound);
}

/** In the figure's unit and in per cent, or why there is none. */
export function describeSideDifference(metric: MetricName, { difference, notCompared }: SideFigure): string | null {
  if (!difference) return notCompared && REASONS[notCompared];
  const { format } = METRICS[metric];
  const low = formatSigned(difference.low, format);
  const high = formatSigned(difference.high, format);
  if (low !== high) return `${low} to ${high}`;
  if (low === format(0)) return 'the same';
  return difference.share === null ? low : `${low} · ${formatSigned(difference.share, formatShare)}`;
}
