import { MEMORY_TOLERANCE_BYTES, METRIC_NAMES, type MetricName } from '@tare/schema';
import { type CardOutcome, type EffectVerdict, medianOf } from '../compare/mod.ts';
import type { Change, Difference } from '../drift/mod.ts';
import { type Reading, stampOf } from '../record/mod.ts';

export const PAIRINGS = ['same-card', 'same-model'] as const;

/** The losses between the box and usable memory, as in a breakdown. */
export const EFFECT_STEPS = ['hiddenBytes', 'reservedBytes', 'contextBytes', 'otherBytes'] as const;
type Step = (typeof EFFECT_STEPS)[number];

/** Each difference is `to` less `from`. */
export interface PairedEffect {
  from: string;
  to: string;
  metric: MetricName;
  pairing: (typeof PAIRINGS)[number];
  devices: number;
  /** The median under `from`. */
  baseline: number;
  medianDifference: number;
  minDifference: number;
  maxDifference: number;
  verdict: EffectVerdict;
  /** Of the same cards, how many went each way. */
  outcomes: CardOutcome[];
  /** For usable memory, the losses that grew or shrank on the cards that moved. */
  steps: { step: Step; difference: number }[];
  /** Other settings that differ too, on some of the cards, and may be the real cause. */
  alongside: Difference[];
}

export function hadFigureBy(reading: Reading, metric: MetricName, untilMs: number): boolean {
  if (reading.figures[metric] === null) return false;
  return untilMs === Infinity || stampOf(reading, metric).measuredAtMs <= untilMs;
}

export type MeasuredEffect = Omit<PairedEffect, 'from' | 'to' | 'metric' | 'alongside'>;

const [TOTAL, RESERVED, CONTEXT, USABLE] = (
  ['totalBytes', 'reservedBytes', 'contextBytes', 'usableBytes'] as const
).map((metric) => METRIC_NAMES.indexOf(metric)) as [number, number, number, number];

/** By how much each loss grew. It is NaN where the figures behind it cannot be compared. */
function growthOf({ shifts }: Change): Record<Step, number> {
  const total = shifts[TOTAL] as number;
  const reservedBytes = shifts[RESERVED] as number;
  const contextBytes = shifts[CONTEXT] as number;
  // Some drivers state no reserve.
  const otherBytes = total - (reservedBytes || 0) - contextBytes - (shifts[USABLE] as number);
  return { hiddenBytes: -total, reservedBytes, contextBytes, otherBytes };
}

export function stepsOf(changes: Change[]): PairedEffect['steps'] {
  const growths = changes.map(growthOf);
  return EFFECT_STEPS.flatMap((step) => {
    const difference = medianOf(growths.map((growth) => growth[step]).filter((bytes) => !Number.isNaN(bytes)));
    return Math.abs(difference) > MEMORY_TOLERANCE_BYTES ? { step, difference } : [];
  });
}
