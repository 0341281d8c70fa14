// How the terminal and the pages both word a report's figures.
import {
  formatBytes,
  formatShare,
  METRICS,
  type MetricName,
  type Report,
  SPEED_METRIC_NAMES,
  type SpeedMetricName,
} from '@tare/schema';
import { isLowerBound } from './clean.ts';
import type { WaterfallStep } from './waterfall.ts';

export function withBound(text: string, isBound: boolean | undefined): string {
  return isBound ? `at least ${text}` : text;
}

export function formatMetric(metric: MetricName, value: number | null, isBound?: boolean): string {
  return withBound(METRICS[metric].format(value), isBound && value !== null);
}

/** A level as it is, and a loss with its sign. `isBound` is the waterfall's, and bears on its usable level alone. */
export function formatStep({ key, kind, bytes }: WaterfallStep, isBound = false): string {
  if (kind === 'level') return withBound(formatBytes(bytes), isBound && key === 'usable');
  return `${bytes < 0 ? '+' : '−'}${formatBytes(Math.abs(bytes))}`;
}

/** One timed figure in words. What does not apply to it is null. */
export interface TimingText {
  metric: SpeedMetricName;
  label: string;
  median: string;
  best: string | null;
  spread: string | null;
  pinShare: string | null;
  remarks: string[];
}

export function describeTimings(report: Report): TimingText[] {
  return SPEED_METRIC_NAMES.flatMap((metric) => {
    const timing = report.speed[metric];
    if (!timing) return [];
    const isBound = isLowerBound(report, metric);
    // A timing from a CSV export has its median alone.
    const hasSamples = timing.samples > 0;
    const remarks: string[] = [];
    if (isBound) remarks.push('the card has a faster instruction than Tare uses');
    if (timing.timerScale) remarks.push("by the host's clock: the device's timer is wrong");
    return {
      metric,
      label: METRICS[metric].label,
      median: formatMetric(metric, timing.median, isBound),
      best: hasSamples ? formatMetric(metric, timing.best, isBound) : null,
      spread: hasSamples ? formatShare(timing.spread) : null,
      pinShare: timing.pinShare === null ? null : formatShare(timing.pinShare),
      remarks,
    };
  });
}
