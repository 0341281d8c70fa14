import {
  compareValues,
  GROUPINGS,
  groupNameOf,
  intoCohorts,
  METRIC_NAMES,
  type MetricName,
  summarizeCohort,
  totalsBy,
} from '@tare/analysis';
import { InputError } from '@tare/schema';
import type { Store } from '@tare/store';
import * as z from 'zod';
import { COMPARISON_TABLES, comparisonCsv } from './compare-csv.ts';
import { declareQuery } from './declaration.ts';
import { effectShape, effectsIn } from './effects.ts';
import { FILTER, ofBoxSize } from './filter.ts';
import { catalogMarks, fleetMarks, inSizeOrder, type ModelMark, modelMarkShape } from './model-marks.ts';
import { boxSizeOf, idOf } from './models.ts';
import {
  choiceParameter,
  listParameter,
  PAGING,
  pageOf,
  parameter,
  sortParameter,
  textParameter,
} from './parameters.ts';
import { MOMENT, readingsAt, scopeAt } from './readings.ts';
import { breakdownShape, bytesOrNull, cohortShape, fields, pageShape, summaryShape, time } from './shapes.ts';
import { sideBySide, sideBySideShape } from './side-by-side.ts';

export * from './effects.ts';
export { describeMark, type ModelMark } from './model-marks.ts';
export * from './side-by-side.ts';
export * from './side-words.ts';
export { comparisonCsv };

const rowShape = cohortShape.extend({
  id: z.string().describe('Names the cohort in `pick`.'),
  group: z.string(),
  devices: z.int(),
  uncleanDevices: z.int(),
  oldestAt: time,
  latestAt: time,
  advertisedBytes: bytesOrNull,
  usableShare: summaryShape.nullable(),
  metrics: fields(METRIC_NAMES, summaryShape.nullable()).describe("Each by the cohort's commonest method."),
  lowerBounds: z.array(z.enum(METRIC_NAMES)).describe('The figures of which the cards may give more.'),
  methodVersions: z.partialRecord(z.enum(METRIC_NAMES), z.int()).describe('Where it is not the first.'),
  breakdown: breakdownShape.nullable(),
});
export type CompareRow = z.output<typeof rowShape>;

const groupShape = cohortShape.pick({ ecc: true, source: true }).extend({
  name: z.string(),
  display: z.boolean().nullable(),
  devices: z.int(),
  advertisedBytes: z.int(),
  breakdown: breakdownShape,
});

const comparisonShape = pageShape(rowShape).extend({
  by: z.enum(GROUPINGS),
  table: z.enum(COMPARISON_TABLES).describe('The one that CSV holds.'),
  groups: z
    .array(groupShape)
    .describe('An inventory, and no comparison: sums over unlike cards, the most memory first.'),
  effects: z.array(effectShape).describe('By driver or API: one for each model, setup, pair and figure.'),
  unpairedModels: z.array(z.string()).describe('By driver or API: the models of which no effect is known.'),
  models: z.array(modelMarkShape).describe('By vendor: each model and setup, the largest first.'),
  sideBySide: sideBySideShape.describe('The picks, against their baseline.'),
});
export type Comparison = z.output<typeof comparisonShape>;

const SORT_VALUES = {
  model: (row: CompareRow): string => row.model,
  driver: (row: CompareRow): string | null => row.driver,
  devices: (row: CompareRow): number => row.devices,
  latestAt: (row: CompareRow): string => row.latestAt,
  usableShare: (row: CompareRow): number | null => row.usableShare?.median ?? null,
};
type SortKey = keyof typeof SORT_VALUES | MetricName;

function readBoxSize(text: string): number {
  const size = Number(text.trim().replace(/gi?b$/i, ''));
  if (size > 0 && Number.isFinite(size)) return size;
  throw new InputError(`${JSON.stringify(text)} is not a size on a box: write 24, or 24GB`);
}

export const compareQuerySchema = z.strictObject({
  ...FILTER,
  by: choiceParameter('what to group by', GROUPINGS),
  ...MOMENT,
  pick: listParameter("side by side: a cohort's id, a device's id or a model of the catalogue", (text) =>
    text
      .split(',')
      .map((pick) => pick.trim())
      .filter(Boolean),
  ),
  baseline: textParameter('the pick that the others are set against, if not the first'),
  catalog: choiceParameter("by vendor, add the catalogue's reported and estimated figures", ['on', 'off']),
  size: parameter('only the models with this many GB on the box', readBoxSize),
  table: choiceParameter('what CSV holds', COMPARISON_TABLES),
  sort: sortParameter([...Object.keys(SORT_VALUES), ...METRIC_NAMES] as SortKey[]),
  ...PAGING,
});
export type CompareQuery = z.output<typeof compareQuerySchema>;

function sortValue(row: CompareRow, key: SortKey): string | number | null {
  return key in SORT_VALUES
    ? SORT_VALUES[key as keyof typeof SORT_VALUES](row)
    : (row.metrics[key as MetricName]?.median ?? null);
}

function checkTable({ table, by, pick }: CompareQuery): void {
  if (table === 'effects' && by !== 'driver' && by !== 'api')
    throw new InputError('table: effects are by driver or api');
  if (table === 'models' && by !== 'vendor') throw new InputError('table: models are by vendor');
  if (table === 'picks' && !pick) throw new InputError('table: nothing is picked');
}

function modelsOf(store: Store, query: CompareQuery, fleet: ModelMark[]): ModelMark[] {
  const marks = query.catalog === 'on' ? [...fleet, ...catalogMarks(store, query, fleet)] : fleet;
  return inSizeOrder(marks.filter((mark) => query.size === undefined || boxSizeOf(mark) === query.size));
}

/** With picks, `items` and `groups` hold only the cohorts among them. All that is not `items` is on every page. */
export function compare(store: Store, query: CompareQuery): Comparison {
  checkTable(query);
  const { by = 'model', sort, pick } = query;
  const scope = ofBoxSize(scopeAt(store, query), query.size);
  const inScope = readingsAt(store, scope, query);
  const cohorts = intoCohorts(inScope, scope.cohortOf).filter(({ key }) => !pick || pick.includes(idOf(key)));
  const readings = pick ? cohorts.flatMap((cohort) => cohort.readings) : inScope;
  const groups = totalsBy(by, readings, scope.cohortOf);
  const rankOf = ({ group }: CompareRow): number | null => groups.findIndex(({ name }) => name === group) + 1 || null;
  const rows = cohorts
    .map((cohort) => ({ id: idOf(cohort.key), group: groupNameOf(by, cohort.cohort), ...summarizeCohort(cohort) }))
    .sort(
      (a, b) =>
        (sort ? compareValues(sortValue(a, sort.key), sortValue(b, sort.key), sort.direction) : 0) ||
        compareValues(rankOf(a), rankOf(b)) ||
        compareValues(a.group, b.group) ||
        compareValues(a.model, b.model) ||
        compareValues(a.api, b.api) ||
        compareValues(a.driver, b.driver, -1) ||
        compareValues(a.id, b.id),
    );
  const side = sideBySide(store, query, rows);
  const hasEffects = by === 'driver' || by === 'api';
  const effects = hasEffects ? effectsIn(store, by, query) : [];
  const paired = new Set(effects.map(({ model }) => model));
  const unpaired = new Set(hasEffects ? rows.map(({ model }) => model).filter((model) => !paired.has(model)) : []);
  return {
    by,
    table: query.table ?? (side.columns.some(({ kind }) => kind !== 'cohort') ? 'picks' : 'cohorts'),
    groups,
    effects,
    unpairedModels: [...unpaired].sort((a, b) => compareValues(a, b)),
    models: by === 'vendor' ? modelsOf(store, query, fleetMarks(inScope, scope.cohortOf)) : [],
    sideBySide: side,
    ...pageOf(rows, query),
  };
}

export const compareQuery = declareQuery({
  name: 'compare',
  summary: 'Cards compared like with like, each counted once',
  parameters: compareQuerySchema,
  answer: comparisonShape,
  run: compare,
  csv: comparisonCsv,
});
