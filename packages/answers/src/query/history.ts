import { describeDifferences, groupBy, METRIC_NAMES } from '@tare/analysis';
import { InputError } from '@tare/schema';
import type { Store } from '@tare/store';
import * as z from 'zod';
import { COHORT_COLUMNS, toCsv } from './csv.ts';
import { declareQuery } from './declaration.ts';
import { FILTER, PERIOD, scopeOf, spanOf } from './filter.ts';
import { deviceLines, modelLines } from './history-lines.ts';
import { type FoundLine, inOrder, marksOf } from './history-marks.ts';
import { choiceParameter, PAGING, type Page } from './parameters.ts';
import { cohortShape, deviceNameShape, differencesShape, fields, pageShape, time } from './shapes.ts';

export { MAX_DEVICE_POINTS } from './history-lines.ts';

export const historyQuerySchema = z.strictObject({
  ...FILTER,
  ...PERIOD,
  metric: choiceParameter('the figure to follow, if not usableBytes', METRIC_NAMES),
  by: choiceParameter("a line for each of a model's cohorts, or for each device", ['model', 'device']),
  drivers: choiceParameter('by model, a line for each driver, or one through them all', ['apart', 'joined']),
  ...PAGING,
});
export type HistoryQuery = z.output<typeof historyQuerySchema>;

const pointShape = fields(['value', 'min', 'max', 'devices'], z.number())
  .extend({
    at: time,
    methodVersion: z.int().optional().describe("Its probe's method, where it is not the first."),
    isLowerBound: z.boolean().optional().describe('Set on a speed that a faster instruction would beat.'),
    drivers: z.array(z.string()).optional().describe("On a joined line, those of that day's cards."),
    setup: cohortShape
      .pick({ driver: true, os: true, ecc: true, display: true })
      .optional()
      .describe("A device's, then."),
    changes: z.array(differencesShape).optional().describe('Those that the line first shows here.'),
  })
  .describe("By device, one report. By model, a UTC day's mean and range over the devices that were probed on it.");
export type HistoryPoint = z.output<typeof pointShape>;

const lineShape = cohortShape
  .extend({ device: deviceNameShape.nullable(), points: z.array(pointShape) })
  .describe("A device's line names the cohort of its last point, and a joined line no driver.");
export type HistoryLine = z.output<typeof lineShape>;

const markShape = z.object({
  at: time.describe('When the first device showed the change.'),
  differences: differencesShape,
  devices: z.int(),
});
export type HistoryMark = z.output<typeof markShape>;

const historyShape = pageShape(lineShape).extend({
  metric: z.enum(METRIC_NAMES),
  by: z.enum(['model', 'device']),
  marks: z.array(markShape).describe("The changes on this page's lines."),
});
export type History = z.output<typeof historyShape>;

type HistoryHeader = Pick<History, 'metric' | 'by'>;

function findLines(store: Store, query: HistoryQuery): HistoryHeader & Page<FoundLine> {
  const scope = scopeOf(store, query);
  const span = spanOf(query);
  const isOfDevices = query.host !== undefined || query.device !== undefined;
  const { metric = 'usableBytes', by = isOfDevices ? 'device' : 'model' } = query;
  if (by === 'model' && isOfDevices) throw new InputError('by: the history of a host or a device is by device');
  const linesOf = by === 'model' ? modelLines : deviceLines;
  return { metric, by, ...linesOf(store, scope, metric, span, query) };
}

function historyOf({ items, ...page }: HistoryHeader & Page<FoundLine>): History {
  return { ...page, marks: marksOf(items), items: items.map(({ line }) => line) };
}

export function history(store: Store, query: HistoryQuery): History {
  return historyOf(findLines(store, query));
}

/** The same lines with each model apart, since unlike models on one axis would flatten each other's changes. */
export function historiesByModel(
  store: Store,
  query: HistoryQuery,
): HistoryHeader & Page<HistoryLine> & { models: History[] } {
  const found = findLines(store, query);
  const models = [...groupBy(found.items, ({ line }) => line.model).values()].map((items) =>
    historyOf({ ...found, items, total: items.length, next: null }),
  );
  return { ...found, items: models.flatMap(({ items }) => items), models };
}

export function historyCsv({ metric, items }: History): string {
  const rows = items.flatMap(({ points, device, ...cohort }) =>
    points.map(({ drivers, setup, changes = [], ...point }) => ({
      ...cohort,
      ...(drivers && { driver: drivers.join('; ') }),
      ...setup,
      host: device?.host,
      deviceId: device?.id,
      metric,
      ...point,
      changes: changes.map(describeDifferences).join('; '),
    })),
  );
  const figures = ['metric', 'value', 'min', 'max', 'devices', 'changes', 'isLowerBound'];
  return toCsv(['at', ...COHORT_COLUMNS, 'host', 'deviceId', ...figures], rows);
}

export const historyQuery = declareQuery({
  name: 'history',
  summary: 'One figure over time',
  parameters: historyQuerySchema,
  answer: historyShape,
  run: history,
  csv: historyCsv,
  joinPages: (whole, page) => {
    whole.marks = inOrder([...whole.marks, ...page.marks]);
  },
});
