import {
  APIS,
  DEVICE_KINDS,
  InputError,
  METRIC_NAMES,
  METRICS,
  type MetricName,
  memorySchema,
  REPORT_SCHEMA_VERSION,
  type Report,
  SOURCES,
  sectionsOf,
} from '@tare/schema';
import type { CsvTable } from '../table.ts';
import { within } from '../text.ts';
import { timestampOf } from '../timestamp.ts';
import { parseCount, parseFlag, parseToolSize } from '../values.ts';
import { readTareReport } from './tare-json.ts';

type Cell = (column: string) => string | null;

const DEVICE_TEXTS = ['name', 'pciId', 'pciRevision', 'boardName', 'driver', 'firmware', 'kernelModule'];
const SIZES = Object.keys(memorySchema.shape).filter((name) => name.endsWith('Bytes'));
const KNOWN_WORDS = new Set<string>([
  ...SOURCES,
  ...APIS,
  ...DEVICE_KINDS,
  ...['mig', 'vgpu', 'driver', 'budget', 'linux', 'windows', 'macos', 'nvidia', 'amd', 'intel', 'apple'],
]);
const MAX_FINDINGS = 64;
const FAILED = 'probe-failed';
const NOT_KEPT = 'A CSV export does not keep the details.';

/** `Device ID` and `device_id` are the column `deviceId`. */
function keyOf(column: string): string {
  return column.toLowerCase().replace(/[\s_-]/g, '');
}

export function isTareCsvHeader(columns: string[]): boolean {
  return ['id', 'measuredat', 'source', 'deviceid'].every((name) => columns.some((column) => keyOf(column) === name));
}

/** Reads `tare export --format csv`, which holds what comparisons use and no more. */
export function readTareCsv({ columns, rows }: CsvTable): Report[] {
  const keys = columns.map(keyOf);
  return rows.map(({ line, cells }) =>
    within(`line ${line}`, () => readRow((column) => cells[keys.indexOf(column.toLowerCase())] || null)),
  );
}

function readRow(cell: Cell): Report {
  const word = (column: string): string | null => wordOf(cell(column));
  const each = (names: string[], read: (name: string) => unknown): object =>
    Object.fromEntries(names.map((name) => [name, read(name)]));
  const codes = cell('findings')?.toLowerCase().split(/\s+/, MAX_FINDINGS) ?? [];
  const { costs, speed } = sectionsOf(each(METRIC_NAMES, (name) => figureOf(cell(name), name as MetricName)));
  const methods = cell('methodVersions')?.split(/\s+/, METRIC_NAMES.length) ?? [];
  const probes = methods.map((text) => {
    const [name, version = ''] = text.toLowerCase().split('=');
    return { name, status: 'ok', methodVersion: parseCount(version) ?? undefined };
  });
  return readTareReport({
    schemaVersion: REPORT_SCHEMA_VERSION,
    id: cell('id'),
    measuredAt: timestampOf(cell('measuredAt') ?? '') ?? cell('measuredAt'),
    source: word('source'),
    api: word('api'),
    suiteVersion: parseCount(cell('suiteVersion')),
    host: { name: cell('host'), os: word('os'), kernel: cell('kernel') },
    device: {
      ...each(DEVICE_TEXTS, cell),
      id: cell('deviceId'),
      vendor: word('vendor'),
      kind: word('kind'),
      ecc: parseFlag(cell('ecc')),
      display: parseFlag(cell('display')),
      migEnabled: parseFlag(cell('migEnabled')),
      partition: word('partitionKind') && { kind: word('partitionKind'), profile: cell('partitionProfile') },
    },
    memory: { ...each(SIZES, (name) => parseToolSize(cell(name), 'B', name)), limitedBy: word('limitedBy') },
    costs,
    speed,
    ...(cell('lowerBounds') && { lowerBounds: cell('lowerBounds')?.split(/\s+/) }),
    probes: codes.includes(FAILED) ? [...probes, { name: 'unknown', status: 'failed', reason: NOT_KEPT }] : probes,
    findings: codes.filter((code) => code !== FAILED).map((code) => ({ code, message: NOT_KEPT })),
  });
}

/** Letter case means nothing in a word that this release knows. A newer writer's word is kept as it is. */
function wordOf(text: string | null): string | null {
  return text !== null && KNOWN_WORDS.has(text.toLowerCase()) ? text.toLowerCase() : text;
}

function figureOf(text: string | null, column: MetricName): number | null {
  if (text === null || METRICS[column].unit === 'bytes') return parseToolSize(text, 'B', column);
  const value = Number(text.replace(',', '.'));
  if (!Number.isFinite(value)) throw new InputError(`${column} is "${text.slice(0, 40)}", not a plain number`);
  return value;
}
