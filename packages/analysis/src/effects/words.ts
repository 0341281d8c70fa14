import { apiLabel, formatBytes, formatShare, METRICS, type MetricName } from '@tare/schema';
import { BREAKDOWN_LABELS, countOf } from '../compare/mod.ts';
import type { PairedEffect } from './effect.ts';
import type { Factor } from './pairs.ts';

/** As in "−312 MiB". What rounds to nothing has no sign. */
export function formatSigned(value: number, format: (size: number) => string): string {
  const text = format(Math.abs(value));
  return text === format(0) ? text : `${value < 0 ? '−' : '+'}${text}`;
}

export function describePair(factor: Factor, { from, to }: Pick<PairedEffect, 'from' | 'to'>): string {
  return factor === 'api' ? `${apiLabel(from)} → ${apiLabel(to)}` : `${from} → ${to}`;
}

/** Sizes in their unit, and speeds in per cent. */
function amountOf(metric: MetricName, difference: number, baseline: number): string {
  const { unit, format } = METRICS[metric];
  return unit === 'bytes' || baseline === 0
    ? formatSigned(difference, format)
    : formatSigned(difference / baseline, formatShare);
}

/** The median, unless the cards went different ways: then what each part of them showed. */
export function describeAmount({ metric, baseline, medianDifference, outcomes }: PairedEffect): string {
  if (outcomes.length < 2) return amountOf(metric, medianDifference, baseline);
  const parts = outcomes.map(({ verdict, devices, medianDifference }) => {
    const amount = verdict === 'same' ? 'no change' : amountOf(metric, medianDifference, baseline);
    return `${amount} on ${countOf(devices, 'card')}`;
  });
  return parts.join(', ');
}

/** The same as a share of the baseline. Cards that did not move are left out where others did. */
export function describeShares({ baseline, medianDifference, outcomes }: PairedEffect): string {
  const moved = outcomes.filter(({ verdict }) => verdict !== 'same');
  const differences = outcomes.length > 1 ? moved.map((outcome) => outcome.medianDifference) : [medianDifference];
  return differences.map((difference) => formatSigned(difference / (baseline || 1), formatShare)).join(', ');
}

export function describePairing({ pairing }: PairedEffect): string {
  return pairing === 'same-card' ? 'same card' : 'same model';
}

export function describeRange({ metric, baseline, minDifference, maxDifference, devices }: PairedEffect): string {
  const low = amountOf(metric, minDifference, baseline);
  const high = amountOf(metric, maxDifference, baseline);
  if (low !== high) return `${low} to ${high}`;
  return devices > 1 ? 'all equal' : '';
}

export function describeSteps(steps: PairedEffect['steps']): string {
  return steps
    .map(({ step, difference }) => `${BREAKDOWN_LABELS[step]} ${formatSigned(difference, formatBytes)}`)
    .join(', ');
}

export function hasMoved({ verdict, outcomes }: PairedEffect): boolean {
  return verdict !== 'same' || outcomes.some((outcome) => outcome.verdict !== 'same');
}
