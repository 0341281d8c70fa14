import {
  type CohortSummary,
  compareValues,
  describeAssumed,
  describeCohort,
  differenceFromBaseline,
  EFFECT_VERDICTS,
  intoCohorts,
  METRIC_NAMES,
  type MetricName,
  mainReadingOf,
  type Reading,
  STORED_SOURCES,
  summarizeCohort,
} from '@tare/analysis';
import { type Card, findCards } from '@tare/catalog';
import { APIS, BASES, InputError } from '@tare/schema';
import { readCatalog, type Store } from '@tare/store';
import * as z from 'zod';
import { estimatorOf } from '../estimate/estimator.ts';
import { toCsv } from './csv.ts';
import { cleanReadingsIn, type Filter, scopeOf } from './filter.ts';
import { reportedMarks } from './model-marks.ts';
import { type AsOfQuery, readingsAt } from './readings.ts';
import { breakdownShape, bytesOrNull, cohortShape, deviceNameOf, deviceNameShape, time } from './shapes.ts';

export const MOST_PICKS = 8;

const figureShape = z.object({
  basis: z.enum(BASES),
  median: z.number().nullable().describe('Null for an estimate, which is a range.'),
  min: z.number(),
  max: z.number(),
  count: z.int(),
  isLowerBound: z.boolean(),
  methodVersion: z.int(),
  difference: z
    .object({ low: z.number(), high: z.number(), share: z.number().nullable(), verdict: z.enum(EFFECT_VERDICTS) })
    .nullable()
    .describe('This less the baseline. It is a range, and has no share, where either is an estimate.'),
  notCompared: z.enum(['lower-bound', 'method']).nullable().describe('Why two figures have no difference.'),
});
export type SideFigure = z.output<typeof figureShape>;

const columnShape = z.object({
  pick: z.string(),
  kind: z.enum(['cohort', 'device', 'model']),
  isBaseline: z.boolean(),
  model: z.string(),
  setup: z.string(),
  device: deviceNameShape.nullable(),
  source: cohortShape.shape.source.nullable().describe("Null for the catalogue's figures."),
  basis: z.enum(BASES),
  devices: z.int(),
  latestAt: time.nullable(),
  advertisedBytes: bytesOrNull,
  breakdown: breakdownShape.nullable(),
  figures: z.partialRecord(z.enum(METRIC_NAMES), figureShape),
});
export type SideColumn = z.output<typeof columnShape>;

export const sideBySideShape = z.object({
  columns: z.array(columnShape),
  leftOut: z
    .array(z.string())
    .describe(`Picks that name nothing within the filters, or come after ${MOST_PICKS} others.`),
});
export type SideBySide = z.output<typeof sideBySideShape>;

type Column = Omit<SideColumn, 'pick' | 'isBaseline'>;
const PLAIN = { isLowerBound: false, methodVersion: 1, difference: null, notCompared: null };

function columnOf(kind: Column['kind'], summary: CohortSummary): Column {
  const { model, source, basis, devices, latestAt, advertisedBytes, breakdown } = summary;
  const figures: Column['figures'] = {};
  for (const name of METRIC_NAMES) {
    const [figure, methodVersion = 1] = [summary.metrics[name], summary.methodVersions[name]];
    if (figure)
      figures[name] = { ...PLAIN, ...figure, basis, methodVersion, isLowerBound: summary.lowerBounds.includes(name) };
  }
  const setup = describeCohort(summary);
  return { kind, model, setup, device: null, source, basis, devices, latestAt, advertisedBytes, breakdown, figures };
}

/** Through the API that was asked for, or else its main one. */
function deviceColumn(store: Store, device: string, query: Filter & AsOfQuery): Column | null {
  const scope = scopeOf(store, { source: [...STORED_SOURCES], device });
  const all = readingsAt(store, scope, query);
  if (new Set(all.map(({ series }) => series.deviceKey)).size !== 1) return null;
  const asked = all.filter(({ setup }) => setup.api === query.api);
  const reading: Reading = mainReadingOf(asked.length > 0 ? asked : all);
  const summary = summarizeCohort({ ...scope.cohortOf(reading.setup), readings: [reading] });
  return { ...columnOf('device', summary), device: deviceNameOf(reading.series) };
}

/** Measured where the team or the reference results have it with no display, and else estimated. */
function modelColumn(store: Store, card: Card, { api: asked }: Filter): Column {
  const api = asked === 'cuda' && card.vendor !== 'nvidia' ? undefined : asked;
  const scope = scopeOf(store, { source: ['measured', 'reference'], model: card.name, api });
  const measured = cleanReadingsIn(scope).filter(
    ({ setup, figures }) => !setup.display && figures.usableBytes !== null,
  );
  const [cohort] = intoCohorts(measured, scope.cohortOf)
    .filter(({ model }) => model.cardId === card.id)
    .sort(
      (a, b) =>
        compareValues(APIS.indexOf(a.cohort.api ?? 'cuda'), APIS.indexOf(b.cohort.api ?? 'cuda')) ||
        b.readings.length - a.readings.length ||
        compareValues(a.key, b.key),
    );
  if (cohort) return columnOf('model', summarizeCohort(cohort));
  const estimate = estimatorOf(store).forCard(card, api);
  const range = (basis: SideFigure['basis'], min: number, max: number): SideFigure => {
    return { ...PLAIN, basis, median: min === max ? min : null, min, max, count: 0 };
  };
  const totals = reportedMarks(card).flatMap(({ lowBytes, highBytes }) => [lowBytes, highBytes]);
  return {
    kind: 'model',
    model: card.name,
    setup: `${estimate.runtime}, ${describeAssumed(estimate.assumes)}`,
    device: null,
    source: null,
    basis: 'estimated',
    devices: 0,
    latestAt: null,
    breakdown: null,
    advertisedBytes: card.advertisedBytes,
    figures: {
      usableBytes: range('estimated', estimate.lowBytes, estimate.highBytes),
      ...(totals.length > 0 && { totalBytes: range('reported', Math.min(...totals), Math.max(...totals)) }),
    },
  };
}

type Picks = Filter & AsOfQuery & { pick?: string[]; baseline?: string };

/** A pick is the id of one of `cohorts`, a device's id or key, or a model of the catalogue. */
export function sideBySide(store: Store, query: Picks, cohorts: (CohortSummary & { id: string })[]): SideBySide {
  const picks = [...new Set(query.pick)];
  if (query.baseline !== undefined && !picks.includes(query.baseline)) {
    throw new InputError(`baseline: ${JSON.stringify(query.baseline)} is not among the picks`);
  }
  const find = (pick: string): Column | null => {
    const cohort = cohorts.find(({ id }) => id === pick);
    const own = cohort ? columnOf('cohort', cohort) : deviceColumn(store, pick, query);
    const cards = own ? [] : findCards(readCatalog(store), pick);
    return cards[0] && cards.length === 1 ? modelColumn(store, cards[0], query) : own;
  };
  const found = picks.slice(0, MOST_PICKS).flatMap((pick) => {
    const column = find(pick);
    return column ? { pick, ...column } : [];
  });
  const baseline = found.find(({ pick }) => pick === query.baseline) ?? found[0];
  const columns = found.map((column) => {
    const figures = { ...column.figures };
    for (const name of column === baseline ? [] : METRIC_NAMES) {
      const own = figures[name];
      const base = baseline?.figures[name];
      if (own && base) figures[name] = { ...own, ...differenceFromBaseline(name, own, base) };
    }
    return { ...column, isBaseline: column === baseline, figures };
  });
  return { columns, leftOut: picks.filter((pick) => !found.some((column) => column.pick === pick)) };
}

/** The figures that some column has more than nothing of. */
export function sideMetrics(columns: SideColumn[]): MetricName[] {
  return METRIC_NAMES.filter((name) => columns.some(({ figures }) => figures[name]?.max));
}

/** A row for each column and figure. */
export function sideBySideCsv({ columns }: SideBySide): string {
  const rows = columns.flatMap(({ figures, device, ...column }) =>
    Object.entries(figures).map(([metric, { difference, ...figure }]) => ({
      ...column,
      ...figure,
      metric,
      host: device?.host,
      deviceId: device?.id,
      lowDifference: difference?.low,
      highDifference: difference?.high,
      differenceShare: difference?.share,
    })),
  );
  const names = ['pick', 'kind', 'isBaseline', 'model', 'setup', 'host', 'deviceId', 'source', 'advertisedBytes'];
  const figure = ['metric', 'basis', 'median', 'min', 'max', 'count', 'isLowerBound', 'methodVersion'];
  return toCsv([...names, ...figure, 'lowDifference', 'highDifference', 'differenceShare', 'notCompared'], rows);
}
