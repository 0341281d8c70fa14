import { METRIC_NAMES, type MetricName } from '@tare/schema';
import {
  type CardOutcome,
  type EffectVerdict,
  medianDifference,
  outcomesOf,
  type Summary,
  summarizeInPlace,
  verdictOfDifference,
} from '../compare/mod.ts';
import { type Change, toleranceOf } from '../drift/mod.ts';

import { hadFigureBy, type MeasuredEffect, stepsOf } from './effect.ts';

/** One figure of the cards that pair in it: the first `count` of each array. */
export interface FigureColumn {
  metric: MetricName;
  place: number;
  count: number;
  baselines: Float64Array;
  differences: Float64Array;
}

/** Of a card's steps, the latest that has the figure. */
function stepWith({ metric, place }: FigureColumn, steps: Change[], untilMs: number): Change | null {
  for (let index = steps.length - 1; index >= 0; index--) {
    const change = steps[index] as Change;
    if (Number.isNaN(change.shifts[place])) continue;
    if (untilMs === Infinity) return change;
    if (hadFigureBy(change.before, metric, untilMs) && hadFigureBy(change.after, metric, untilMs)) return change;
  }
  return null;
}

/** Card by card and not figure by figure, so that each card is fetched from memory once. */
export function figureColumnsOf(metrics: MetricName[], cards: Change[][], untilMs: number): FigureColumn[] {
  const columns = metrics.map((metric) => {
    const baselines = new Float64Array(cards.length);
    const differences = new Float64Array(cards.length);
    return { metric, place: METRIC_NAMES.indexOf(metric), count: 0, baselines, differences };
  });
  for (const steps of cards) {
    for (const column of columns) {
      const change = stepWith(column, steps, untilMs);
      if (!change) continue;
      column.baselines[column.count] = change.baselines[column.place] as number;
      column.differences[column.count++] = change.shifts[column.place] as number;
    }
  }
  return columns;
}

export function onSameCards(column: FigureColumn, cards: Change[][], untilMs: number): MeasuredEffect | null {
  const { metric, place, count } = column;
  const differences = column.differences.subarray(0, count);
  const range = summarizeInPlace(differences);
  if (!range) return null;
  const { median: baseline } = summarizeInPlace(column.baselines.subarray(0, count)) as Summary;
  const tolerance = toleranceOf(metric, baseline, 1);
  const verdictOfCard = (difference: number): EffectVerdict => verdictOfDifference(metric, difference, tolerance);
  const isUnanimous = verdictOfCard(range.min) === verdictOfCard(range.max);
  const median = isUnanimous ? range.median : medianDifference(metric, [...differences], tolerance);
  const outcomes = isUnanimous
    ? [{ verdict: verdictOfCard(median), devices: range.count, medianDifference: median }]
    : outcomesOf(metric, [...differences], tolerance);
  const { verdict: leading } = outcomes[0] as CardOutcome;
  const hasSteps = metric === 'usableBytes' && leading !== 'same';
  const pairs = hasSteps
    ? cards.map((steps) => stepWith(column, steps, untilMs)).filter((change) => change !== null)
    : [];
  return {
    pairing: 'same-card',
    devices: range.count,
    baseline,
    medianDifference: median,
    minDifference: range.min,
    maxDifference: range.max,
    verdict: verdictOfDifference(metric, median, toleranceOf(metric, baseline, range.count)),
    outcomes,
    steps: stepsOf(pairs.filter(({ shifts }) => verdictOfCard(shifts[place] as number) === leading)),
  };
}
