import { compareValues, DEVICE_STATES, exceptionOf, groupBy, mainReadingOf, type Reading } from '@tare/analysis';
import { APIS } from '@tare/schema';
import type { SeriesState, Store } from '@tare/store';
import * as z from 'zod';
import { COHORT_COLUMNS, toCsv } from './csv.ts';
import { declareQuery } from './declaration.ts';
import { EVER, FILTER, type Scope, scopeOf, seriesByDevice, setupsIn, TODAY } from './filter.ts';
import { idOf } from './models.ts';
import { choiceParameter, PAGING, type Page, pageOf, sortParameter, textParameter } from './parameters.ts';
import { MOMENT, readingsAt } from './readings.ts';
import { bytesOrNull, cohortShape, deviceNameOf, deviceNameShape, iso, pageShape, time } from './shapes.ts';

const deviceShape = cohortShape.extend({
  ...deviceNameShape.shape,
  state: z.enum(DEVICE_STATES),
  apis: z.array(z.enum(APIS)),
  advertisedBytes: bytesOrNull,
  totalBytes: bytesOrNull,
  usableBytes: bytesOrNull,
  usableShare: z.number().nullable(),
  isLowerBound: z.boolean().describe('The card may give more than `usableBytes`.'),
  clean: z.boolean().describe('False where no run has shown the card itself.'),
  findings: z.array(z.string()).describe('The codes of those that stand.'),
  latestAt: time,
  isSoftware: z.boolean().describe('A CPU that stood in for a GPU, and no card.'),
});
/** One physical device, with the figures of its main API. */
export type DeviceRow = z.output<typeof deviceShape>;

export const devicesQuerySchema = z.strictObject({
  ...FILTER,
  ...MOMENT,
  cohort: textParameter('the cards of one cohort, by its id in `compare`, with their figures in it'),
  finding: textParameter("a finding's code, such as spill"),
  kind: choiceParameter('only cards, or only the CPUs that stood in for one', ['card', 'software']),
  sort: sortParameter(['host', 'model', 'usableBytes', 'usableShare', 'latestAt']),
  ...PAGING,
});
export type DevicesQuery = z.output<typeof devicesQuerySchema>;

export function latestOf(series: SeriesState[]): SeriesState {
  return series.reduce((a, b) => (b.latest.measuredAtMs > a.latest.measuredAtMs ? b : a));
}

/** The reading that stands for a device: a clean one where it has any. */
export function readingOfDevice(series: SeriesState[]): Reading {
  return mainReadingOf(series.map(({ latest, latestClean }) => latestClean ?? latest));
}

const isSoftware = ({ setup }: Reading): boolean => setup.kind === 'software';

export function deviceRowOf({ cohortOf }: Scope, series: SeriesState[], reading = readingOfDevice(series)): DeviceRow {
  const { cohort, model } = cohortOf(reading.setup);
  const { usableBytes, totalBytes } = reading.figures;
  const last = latestOf(series);
  const { key, id, host } = deviceNameOf(last);
  return {
    key,
    id,
    host,
    ...cohort,
    state: last.state,
    apis: [...new Set(series.flatMap(({ latest }) => latest.setup.api ?? []))].sort(),
    advertisedBytes: model.advertisedBytes,
    totalBytes,
    usableBytes,
    usableShare: usableBytes !== null && model.advertisedBytes ? usableBytes / model.advertisedBytes : null,
    isLowerBound: exceptionOf(reading, 'usableBytes').isLowerBound,
    clean: reading.clean,
    findings: [...new Set(series.flatMap(({ flags }) => flags))],
    latestAt: iso(last.latest.measuredAtMs),
    isSoftware: isSoftware(reading),
  };
}

/** The series of each device in scope. */
export function devicesIn(scope: Scope): SeriesState[][] {
  const inScope = ({ latest }: SeriesState): boolean => scope.setupIds.has(latest.setup.id);
  return seriesByDevice(scope)
    .map((series) => series.filter(inScope))
    .filter((series) => series.length > 0);
}

/** A device, and the reading that stands for it. */
interface Listed {
  series: SeriesState[];
  reading: Reading;
}

/** A cohort, a date or `runs` finds the cards as a comparison does, so that its counts lead to their cards. */
function listedIn(store: Store, scope: Scope, query: DevicesQuery): Listed[] {
  const { cohort, asOf, runs } = query;
  if (cohort === undefined && asOf === undefined && runs === undefined) {
    return devicesIn(scope).map((series) => ({ series, reading: readingOfDevice(series) }));
  }
  const inCohort = setupsIn(scope).filter(
    (setup) => cohort === undefined || idOf(scope.cohortOf(setup).key) === cohort,
  );
  const readings = readingsAt(store, { ...scope, setupIds: new Set(inCohort.map(({ id }) => id)) }, query);
  return [...groupBy(readings, ({ series }) => series.deviceKey)].map(([deviceKey, own]) => ({
    series: scope.snapshot.devices.get(deviceKey) as SeriesState[],
    reading: mainReadingOf(own),
  }));
}

export function listDevices(store: Store, query: DevicesQuery): Page<DeviceRow> {
  const { finding, kind, sort: { key, direction } = { key: 'host', direction: 1 } } = query;
  const scope = scopeOf(store, query, query.device === undefined && query.asOf === undefined ? TODAY : EVER);
  const sortValue = ({ series, reading }: Listed): string | number | null => {
    if (key === 'host') return latestOf(series).host;
    if (key === 'latestAt') return latestOf(series).latest.measuredAtMs;
    const { setup, figures } = reading;
    const { name, advertisedBytes } = scope.cohortOf(setup).model;
    if (key === 'model') return name;
    if (key === 'usableBytes' || figures.usableBytes === null) return figures.usableBytes;
    return advertisedBytes ? figures.usableBytes / advertisedBytes : null;
  };
  const devices = listedIn(store, scope, query)
    .filter(({ series }) => !finding || series.some(({ flags }) => flags.includes(finding)))
    .filter(({ reading }) => !kind || isSoftware(reading) === (kind === 'software'));
  // Many devices share a host or a model, and comparing names is slow.
  const sorted = [...groupBy(devices, sortValue)]
    .sort(([a], [b]) => compareValues(a, b, direction))
    .flatMap(([, tied]) => tied);
  const page = pageOf(sorted, query);
  return { ...page, items: page.items.map(({ series, reading }) => deviceRowOf(scope, series, reading)) };
}

function devicesCsv({ items }: Page<DeviceRow>): string {
  // Newer columns come last, so that the released ones keep their places.
  const last = [...COHORT_COLUMNS, 'isSoftware'];
  const own = Object.keys(deviceShape.shape).filter((name) => !last.includes(name));
  const rows = items.map((row) => ({ ...row, apis: row.apis.join(' '), findings: row.findings.join(' ') }));
  return toCsv([...own, ...last], rows);
}

export const devicesQuery = declareQuery({
  name: 'devices',
  summary: 'Physical devices, with the figures of their main API',
  parameters: devicesQuerySchema,
  answer: pageShape(deviceShape),
  run: listDevices,
  csv: devicesCsv,
});
