import {
  type Figures,
  figuresOf,
  METRIC_NAMES,
  METRICS,
  type MetricName,
  methodVersionOf,
  type Report,
} from '@tare/schema';
import { isLowerBound } from '../report/mod.ts';

/** A report's place in the store and in time. */
export interface ReportStamp {
  /** Its number in the order of arrival. */
  seq: number;
  measuredAtMs: number;
}

/** What sets one figure apart from the others of its set. */
export interface FigureException {
  methodVersion: number;
  isLowerBound: boolean;
  /** The report that it comes from, where the set's own lacks it. */
  from?: ReportStamp;
}
export type FigureExceptions = Partial<Record<MetricName, FigureException>>;

/** The figures of one report, which other reports of the same card and setup may have filled in. */
export interface FigureSet extends ReportStamp {
  figures: Figures;
  /** Null where every figure is this report's own, is exact, and was taken by its probe's first method. */
  exceptions: FigureExceptions | null;
}

const USUAL: FigureException = { methodVersion: 1, isLowerBound: false };

export function exceptionOf({ exceptions }: FigureSet, metric: MetricName): FigureException {
  return exceptions?.[metric] ?? USUAL;
}

/**
 * A lower bound of a size says only where a probe happened to stop. One of a speed comes from an instruction that is
 * slower than the card's best, and is the same at every run, so it can be followed like any other figure.
 */
export function isCutShort(set: FigureSet, metric: MetricName): boolean {
  return exceptionOf(set, metric).isLowerBound && !isTimed(metric);
}

export function isTimed(metric: MetricName): boolean {
  return METRICS[metric].field[0] === 'speed';
}

/** The report that a figure comes from. */
export function stampOf(set: FigureSet, metric: MetricName): ReportStamp {
  return exceptionOf(set, metric).from ?? { seq: set.seq, measuredAtMs: set.measuredAtMs };
}

export function readFigures(report: Report): Pick<FigureSet, 'figures' | 'exceptions'> {
  const figures = figuresOf(report);
  let exceptions: FigureExceptions | null = null;
  for (const name of METRIC_NAMES) {
    if (figures[name] === null) continue;
    const exception = { methodVersion: methodVersionOf(report, name), isLowerBound: isLowerBound(report, name) };
    if (exception.methodVersion === USUAL.methodVersion && !exception.isLowerBound) continue;
    exceptions ??= {};
    exceptions[name] = exception;
  }
  return { figures, exceptions };
}

const OF_INVENTORY = new Set(METRIC_NAMES.filter((name) => METRICS[name].probe === 'inventory'));

function isWanted(set: FigureSet, other: FigureSet, metric: MetricName): boolean {
  if (set.figures[metric] === null) return other.figures[metric] !== null;
  // What the driver and others held belongs to the run that measured what was left.
  const isBetter = OF_INVENTORY.has(metric)
    ? isWanted(set, other, 'usableBytes')
    : isCutShort(set, metric) && !isCutShort(other, metric);
  return isBetter && other.figures[metric] !== null;
}

/** Takes from `other` the figures that `set` lacks, or has only from a probe that was cut short. */
export function filledIn(set: FigureSet, other: FigureSet): FigureSet {
  const wanted = METRIC_NAMES.filter((name) => isWanted(set, other, name));
  if (wanted.length === 0) return set;
  const figures = { ...set.figures };
  const exceptions = { ...set.exceptions };
  for (const name of wanted) {
    figures[name] = other.figures[name];
    exceptions[name] = { ...exceptionOf(other, name), from: stampOf(other, name) };
  }
  return { seq: set.seq, measuredAtMs: set.measuredAtMs, figures, exceptions };
}

/** Two values of a figure can be set against each other if they were taken by one method, and neither was cut short. */
export function areComparable(a: FigureSet, b: FigureSet, metric: MetricName): boolean {
  if (a.exceptions === null && b.exceptions === null) return true;
  const first = exceptionOf(a, metric);
  const second = exceptionOf(b, metric);
  const isSameMethod = first.methodVersion === second.methodVersion && first.isLowerBound === second.isLowerBound;
  return isSameMethod && !isCutShort(a, metric);
}

/** The sets that have a figure, apart by method and with lower bounds by themselves. Exact and common ones come first. */
export function byMethod<Set extends FigureSet>(sets: Set[], metric: MetricName): Set[][] {
  const groups = new Map<number, Set[]>();
  for (const set of sets) {
    if (set.figures[metric] === null) continue;
    const { methodVersion, isLowerBound } = exceptionOf(set, metric);
    const key = isLowerBound ? -1 - methodVersion : methodVersion;
    const group = groups.get(key);
    if (group) group.push(set);
    else groups.set(key, [set]);
  }
  return [...groups]
    .sort(([a, first], [b, second]) => Number(a < 0) - Number(b < 0) || second.length - first.length || b - a)
    .map(([, group]) => group);
}
