import { type Api, type Basis, basisOf, GiB } from '@tare/schema';
import { groupBy } from '../group-by.ts';
import { byMethod, exceptionOf } from '../record/figure-set.ts';
import type { CardModel, Reading, Setup, StoredSource } from '../record/reading.ts';
import { type Breakdown, breakdownOf } from './breakdown.ts';
import { METRIC_NAMES, type MetricName } from './metrics.ts';
import { type Summary, selectRank, summarizeInPlace } from './statistics.ts';

/** Devices are compared only with those that agree in all of this. */
export interface Cohort {
  model: string;
  vendor: string | null;
  api: Api | null;
  driver: string | null;
  os: string | null;
  ecc: boolean | null;
  partition: string | null;
  display: boolean;
  source: StoredSource;
  basis: Basis;
}

/** Where a setup belongs. Setups of one cohort have the same key. */
export interface CohortAssignment {
  model: CardModel;
  cohort: Cohort;
  /** The advertised size or, where there is none, the total to the nearest GiB. */
  sizeBytes: number | null;
  key: string;
}
export type CohortLookup = (setup: Setup) => CohortAssignment;

export function assignCohort(setup: Setup, model: CardModel): CohortAssignment {
  const { api, driver, os, ecc, display, source, totalBytes } = setup;
  const basis = source === 'reference' ? 'measured' : basisOf({ source });
  const cohort = {
    model: model.name,
    vendor: model.vendor,
    api,
    driver,
    os,
    ecc,
    partition: model.partition,
    display,
    source,
    basis,
  };
  // Cards that the catalogue lacks can share a name and differ in size.
  const size = model.advertisedBytes ?? (totalBytes && Math.round(totalBytes / GiB));
  const sizeBytes = model.advertisedBytes ?? (size && size * GiB);
  return { model, cohort, sizeBytes, key: JSON.stringify([...Object.values(cohort), size]) };
}

export interface CohortReadings extends CohortAssignment {
  readings: Reading[];
}

/** Given one reading of each series, a cohort holds each of its devices once. */
export function intoCohorts(readings: Reading[], cohortOf: CohortLookup): CohortReadings[] {
  const groups = groupBy(readings, ({ setup }) => cohortOf(setup).key);
  return [...groups.values()].map((readings) => ({ ...cohortOf((readings[0] as Reading).setup), readings }));
}

export interface CohortSummary extends Cohort {
  devices: number;
  /** Devices whose reading comes from a busy, budget-limited or software run. */
  uncleanDevices: number;
  oldestAt: string;
  latestAt: string;
  advertisedBytes: number | null;
  /** Usable as a share of advertised. */
  usableShare: Summary | null;
  /** Each over the devices whose figure was taken by the cohort's commonest method. */
  metrics: Record<MetricName, Summary | null>;
  /** The figures that no device of the cohort has more than a lower bound of. */
  lowerBounds: MetricName[];
  /** The method behind each figure, where it is not the first. */
  methodVersions: Partial<Record<MetricName, number>>;
  /** That of the device in the middle by usable memory, since medians of the steps would not add up. */
  breakdown: Breakdown | null;
}

const MIDDLE_ORDER = ['usableBytes', 'totalBytes', 'reservedBytes', 'contextBytes', 'otherProcessBytes'] as const;

type FigureSummaries = Pick<CohortSummary, 'metrics' | 'lowerBounds' | 'methodVersions'>;

/** Card by card and not figure by figure, so that each card is fetched from memory once. */
function summarizeAlike(readings: Reading[], names: MetricName[]): (Summary | null)[] {
  const values = new Float64Array(names.length * readings.length);
  const columns = names.map((name, index) => ({ name, start: index * readings.length, count: 0 }));
  for (const { figures } of readings) {
    for (const column of columns) {
      const value = figures[column.name];
      if (value !== null) values[column.start + column.count++] = value;
    }
  }
  return columns.map(({ start, count }) => summarizeInPlace(values.subarray(start, start + count)));
}

function summarizeFigures(readings: Reading[], isUsual: boolean): FigureSummaries {
  const summaries = { metrics: {}, lowerBounds: [], methodVersions: {} } as unknown as FigureSummaries;
  const ofAll = isUsual ? summarizeAlike(readings, METRIC_NAMES) : null;
  for (const [index, name] of METRIC_NAMES.entries()) {
    const [alike = []] = isUsual ? [readings] : byMethod(readings, name);
    summaries.metrics[name] = (ofAll ? ofAll[index] : summarizeAlike(alike, [name])[0]) ?? null;
    const exception = alike[0] && exceptionOf(alike[0], name);
    if (exception?.isLowerBound) summaries.lowerBounds.push(name);
    if (exception && exception.methodVersion !== 1) summaries.methodVersions[name] = exception.methodVersion;
  }
  return summaries;
}

export function summarizeCohort({ cohort, model, readings }: CohortReadings): CohortSummary {
  const isUsual = readings.every(({ exceptions }) => exceptions === null);
  const summaries = summarizeFigures(readings, isUsual);
  const { advertisedBytes } = model;
  const usable = summaries.metrics.usableBytes;
  const oldestMs = readings.reduce((ms, { measuredAtMs }) => Math.min(ms, measuredAtMs), Infinity);
  const latestMs = readings.reduce((ms, { measuredAtMs }) => Math.max(ms, measuredAtMs), -Infinity);
  // Mostly all cards have the same sizes, and the first is as good as any.
  const isEven = (summary: Summary | null): boolean =>
    summary === null || (summary.count === readings.length && summary.min === summary.max);
  const areAlike = isUsual && MIDDLE_ORDER.every((name) => isEven(summaries.metrics[name]));
  const middle = middleReading(areAlike ? readings.slice(0, 1) : (byMethod(readings, 'usableBytes')[0] ?? []));
  const share = (summary: Summary, whole: number): Summary => ({
    count: summary.count,
    median: summary.median / whole,
    min: summary.min / whole,
    max: summary.max / whole,
  });
  return {
    ...cohort,
    devices: readings.length,
    uncleanDevices: readings.filter(({ clean }) => !clean).length,
    oldestAt: new Date(oldestMs).toISOString(),
    latestAt: new Date(latestMs).toISOString(),
    advertisedBytes,
    usableShare: usable && advertisedBytes ? share(usable, advertisedBytes) : null,
    ...summaries,
    breakdown: middle && breakdownOf(middle.setup, model, [middle]),
  };
}

/** Ties go by the other figures, so that the choice does not depend on the order in which reports arrived. */
export function middleReading(readings: Reading[]): Reading | null {
  let tied = readings.filter(({ figures }) => figures.usableBytes !== null);
  for (const name of MIDDLE_ORDER) {
    const first = tied[0]?.figures[name];
    if (tied.every(({ figures }) => figures[name] === first)) continue;
    const values = tied.map(({ figures }) => figures[name] ?? -1);
    const middle = selectRank(new Float64Array(values), (values.length - 1) >> 1);
    tied = tied.filter((_, index) => values[index] === middle);
  }
  return tied[0] ?? null;
}
