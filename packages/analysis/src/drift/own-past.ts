import { METRICS, type MetricName } from '../compare/mod.ts';
import { areComparable, type Reading } from '../record/mod.ts';
import { type BeforeAndAfter, type ChangeOutcome, stillShowsLoss } from './changes.ts';
import {
  CAUSE_METRICS,
  DRIFT_METRICS,
  driftMetricsFor,
  type Effect,
  effectOf,
  figureOnIdleCard,
  toleranceOf,
  withoutRedundantEffects,
} from './effects.ts';

/** A loss with no change of settings, from the first value under a setup to the last. */
export interface Decline extends ChangeOutcome, BeforeAndAfter {}

/** A card has many earlier setups, and a loss under one of them is looked for in these figures alone. */
const HEADLINES = DRIFT_METRICS.filter((name) => METRICS[name].isHeadline);

function effectsBetween(before: Reading, after: Reading, metrics: MetricName[]): Effect[] {
  const effects: Effect[] = [];
  for (const metric of metrics) {
    const was = figureOnIdleCard(before.figures, metric);
    const is = figureOnIdleCard(after.figures, metric);
    if (was === null || is === null || Math.abs(is - was) <= toleranceOf(metric, was, 1)) continue;
    if (areComparable(before, after, metric)) effects.push(effectOf(metric, was, is - was));
  }
  return effects;
}

const isLoss = ({ worse }: Effect): boolean => worse;

/** The latest loss that a card still shows. It needs no peers, and so also finds one that all of them share. */
export function declineOf(periods: { first: Reading; last: Reading }[]): Decline | null {
  const latest = periods.at(-1)?.last as Reading;
  for (const { first: before, last: after } of periods.toReversed()) {
    if (before.seq === after.seq) continue;
    const isDump = after.setup.source === 'imported';
    const watched = isDump ? CAUSE_METRICS : driftMetricsFor(after.setup.display);
    if (after !== latest && !isDump && !effectsBetween(before, after, HEADLINES).some(isLoss)) continue;
    const moved = effectsBetween(before, after, watched);
    if (moved.length === 0) continue;
    const effects = withoutRedundantEffects(moved).filter(
      (one) => one.worse && stillShowsLoss({ before, after }, latest, [one]),
    );
    if (effects.length > 0)
      return { before, after, effects, causes: isDump ? [] : effectsBetween(before, after, CAUSE_METRICS) };
  }
  return null;
}
