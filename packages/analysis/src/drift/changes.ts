import {
  type CohortAssignment,
  type CohortLookup,
  groupBy,
  METRIC_NAMES,
  METRICS,
  type MetricName,
  medianDifference,
  medianOf,
} from '../compare/mod.ts';
import { areComparable, type Reading } from '../record/mod.ts';
import { type Difference, differencesBetween } from './differences.ts';
import {
  CAUSE_METRICS,
  driftMetricsFor,
  type Effect,
  effectOf,
  figureOnIdleCard,
  toleranceOf,
  withoutRedundantEffects,
} from './effects.ts';

/** One device and API, at the end of its time under one setup and at the start of that under another. */
export interface Change {
  before: Reading;
  after: Reading;
  /** Other setups lie between the two, under which the figures of `after` were not measured. */
  skipsSetups: boolean;
  /**
   * Each figure before the change, and by how much it moved, in the order of METRIC_NAMES. Both are NaN where the two
   * values cannot be compared. Every drift walks through all changes, and reads these ten times as fast as the readings.
   */
  baselines: number[];
  shifts: number[];
}

export function changeOf(before: Reading, after: Reading, skipsSetups = false): Change {
  const comparable = (reading: Reading, name: MetricName): number =>
    (areComparable(before, after, name) ? figureOnIdleCard(reading.figures, name) : null) ?? Number.NaN;
  const [baselines, shifts]: [number[], number[]] = [[], []];
  for (const name of METRIC_NAMES) {
    const shift = comparable(after, name) - comparable(before, name);
    baselines.push(Number.isNaN(shift) ? shift : comparable(before, name));
    shifts.push(shift);
  }
  return { before, after, skipsSetups, baselines, shifts };
}

/** Pairs each figure's first value under a setup with its last one before that, however far back it lies. */
export function changesOf(periods: { first: Reading; last: Reading }[]): Change[] {
  return periods.flatMap(({ first: after }, index) => {
    const changes: Change[] = [];
    let unpaired = METRIC_NAMES.filter((name) => after.figures[name] !== null);
    for (let earlier = index - 1; earlier >= 0; earlier--) {
      const before = periods[earlier]?.last as Reading;
      const shared = unpaired.filter((name) => before.figures[name] !== null);
      if (earlier === index - 1) changes.push(changeOf(before, after, false));
      else if (shared.length > 0 && before.setup.id !== after.setup.id) {
        changes.push(changeOf(before, withOnly(after, shared), true));
      }
      unpaired = unpaired.filter((name) => before.figures[name] === null);
      if (unpaired.length === 0) break;
    }
    return changes;
  });
}

function withOnly(reading: Reading, names: MetricName[]): Reading {
  const figures = { ...reading.figures };
  for (const name of METRIC_NAMES) {
    if (!names.includes(name) && name !== 'otherProcessBytes') figures[name] = null;
  }
  return { ...reading, figures };
}

/** The same change of settings on the devices of one cohort. */
export interface Transition extends CohortAssignment {
  differences: Difference[];
  /** Each between one pair of setups. */
  lists: Change[][];
}

/** Takes lists of changes, each of them between one pair of setups. */
export function intoTransitions(lists: Change[][], cohortOf: CohortLookup): Transition[] {
  const parts = lists.flatMap((changes) => {
    const [first] = changes;
    const differences = first ? differencesBetween(first.before.setup, first.after.setup) : [];
    if (!first || differences.length === 0) return [];
    const assignment = cohortOf(first.after.setup);
    return [{ ...assignment, key: assignment.key + JSON.stringify(differences), differences, lists: [changes] }];
  });
  return [...groupBy(parts, ({ key }) => key).values()].map((same) => ({
    ...(same[0] as Transition),
    lists: same.flatMap((part) => part.lists),
  }));
}

/** One change for each device: its latest. */
export function latestChanges({ lists }: Transition): Change[] {
  const latest = new Map<number, Change>();
  for (const list of lists) {
    for (const change of list) {
      const { series, measuredAtMs } = change.after;
      if (measuredAtMs >= (latest.get(series.id)?.after.measuredAtMs ?? -Infinity)) latest.set(series.id, change);
    }
  }
  return [...latest.values()];
}

const JUDGED = METRIC_NAMES.filter((name) => METRICS[name].tolerance);

/** The figures in which half of the devices have moved. Only these need a median, and one walk finds them all. */
function movedFigures(changes: Change[]): MetricName[] {
  const tallies = JUDGED.map((metric) => {
    // A tolerance is a size, or else a share of the value.
    const size = toleranceOf(metric, 0, changes.length);
    const share = toleranceOf(metric, 1, changes.length) - size;
    return { metric, index: METRIC_NAMES.indexOf(metric), size, share, compared: 0, moved: 0 };
  });
  for (const { baselines, shifts } of changes) {
    for (const tally of tallies) {
      const shift = shifts[tally.index] as number;
      if (!Number.isNaN(shift)) tally.compared += 1;
      if (Math.abs(shift) > tally.size + tally.share * (baselines[tally.index] as number)) tally.moved += 1;
    }
  }
  return tallies.filter(({ compared, moved }) => 2 * moved >= Math.max(1, compared)).map(({ metric }) => metric);
}

function medianEffect(metric: MetricName, changes: Change[]): Effect[] {
  const index = METRIC_NAMES.indexOf(metric);
  const known = changes.filter(({ shifts }) => !Number.isNaN(shifts[index]));
  const baseline = medianOf(known.map(({ baselines }) => baselines[index] as number));
  const differences = known.map(({ shifts }) => shifts[index] as number);
  const difference = medianDifference(metric, differences, toleranceOf(metric, baseline, 1));
  const isReal = Math.abs(difference) > toleranceOf(metric, baseline, known.length);
  return isReal ? [effectOf(metric, baseline, difference)] : [];
}

export interface ChangeOutcome {
  effects: Effect[];
  /** The steps of the waterfall that moved. */
  causes: Effect[];
}

/** What a change cost or won: the median over devices, each against itself. */
export function outcomeOf({ cohort, differences }: Transition, changes: Change[]): ChangeOutcome {
  const moved = movedFigures(changes);
  const effectsIn = (metrics: MetricName[]): Effect[] =>
    metrics.filter((metric) => moved.includes(metric)).flatMap((metric) => medianEffect(metric, changes));
  const causes = effectsIn(CAUSE_METRICS);
  if (cohort.source === 'imported') return { effects: causes, causes: [] };
  const display = cohort.display || differences.some(({ setting }) => setting === 'display');
  return { effects: withoutRedundantEffects(effectsIn(driftMetricsFor(display))), causes };
}

/** How many devices show at least half of an effect. All count where it is too small to see on one device. */
export function devicesShowing({ metric, baseline, difference }: Effect, changes: Change[]): number {
  if (Math.abs(difference) <= toleranceOf(metric, baseline, 1)) return changes.length;
  const index = METRIC_NAMES.indexOf(metric);
  return changes.filter(({ shifts }) => (shifts[index] as number) / difference >= 0.5).length;
}

export type BeforeAndAfter = Pick<Change, 'before' | 'after'>;

/** Whether a device's present still shows a loss: at least half of it, so that noise cannot hide it. */
export function stillShowsLoss({ before, after }: BeforeAndAfter, latest: Reading, losses: Effect[]): boolean {
  return losses.some(({ metric, difference }) => {
    const was = figureOnIdleCard(before.figures, metric);
    const is = figureOnIdleCard(latest.figures, metric);
    if (was === null) return false;
    // A run that left a figure out has not shown that it is back.
    if (is === null) return true;
    // Nor has another method, but then only the setup can tell.
    if (!areComparable(before, latest, metric)) return latest.setup.id === after.setup.id;
    return (is - was) / difference >= 0.5;
  });
}
