import type { MetricName } from '@tare/schema';
import { knownValues, middleReading, type Summary, summarize, verdictOfDifference } from '../compare/mod.ts';
import { changeOf, figureOnIdleCard, toleranceOf } from '../drift/mod.ts';
import { areComparable, byMethod, type Reading } from '../record/mod.ts';
import { hadFigureBy, type MeasuredEffect, stepsOf } from './effect.ts';
import type { Contrast } from './pairs.ts';

/** The commonest method that both sides have an exact figure by. */
export function likeCards(metric: MetricName, { sides }: Contrast, untilMs: number): [Reading[], Reading[]] | null {
  if (!sides.every((side) => side.some((reading) => hadFigureBy(reading, metric, untilMs)))) return null;
  const [earlier = [], later = []] = sides.map((side) =>
    byMethod(
      side.filter((reading) => hadFigureBy(reading, metric, untilMs)),
      metric,
    ),
  );
  for (const to of later) {
    const from = earlier.find(([one]) => areComparable(one as Reading, to[0] as Reading, metric));
    if (from) return [from, to];
  }
  return null;
}

/** The difference of the two medians. The range is that between any card of one side and any of the other. */
export function betweenLikeCards(metric: MetricName, [from, to]: [Reading[], Reading[]]): MeasuredEffect {
  const summaryOf = (side: Reading[]): Summary =>
    summarize(knownValues(side, ({ figures }) => figureOnIdleCard(figures, metric))) as Summary;
  const was = summaryOf(from);
  const is = summaryOf(to);
  const difference = is.median - was.median;
  const verdict = verdictOfDifference(
    metric,
    difference,
    toleranceOf(metric, was.median, Math.min(was.count, is.count)),
  );
  const hasSteps = metric === 'usableBytes' && verdict !== 'same';
  return {
    pairing: 'same-model',
    devices: new Set([...from, ...to].map(({ series }) => series.deviceKey)).size,
    baseline: was.median,
    medianDifference: difference,
    minDifference: is.min - was.max,
    maxDifference: is.max - was.min,
    verdict,
    outcomes: [],
    steps: hasSteps ? stepsOf([changeOf(middleReading(from) as Reading, middleReading(to) as Reading)]) : [],
  };
}
