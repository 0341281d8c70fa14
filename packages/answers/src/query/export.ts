import { setImmediate } from 'node:timers/promises';
import { isComparable } from '@tare/analysis';
import { anonymizeReports } from '@tare/importers';
import { figuresOf, METRIC_NAMES, METRICS, methodVersionOf, type Report } from '@tare/schema';
import {
  countSelectedReports,
  DamagedReportError,
  listPositions,
  type Position,
  readReportJson,
  type Store,
  setupOf,
} from '@tare/store';
import * as z from 'zod';
import { toCsv } from './csv.ts';
import { FILTER, PERIOD, scopeOf, selectionOf } from './filter.ts';
import { modelOfReport } from './models.ts';
import { choiceParameter } from './parameters.ts';

export const EXPORT_FORMATS = ['jsonl', 'csv'] as const;

/** Tells a client over HTTP how many reports to expect, so that it can tell when some were left out. */
export const EXPORT_TOTAL_HEADER = 'X-Total-Count';

export const exportQuerySchema = z.strictObject({
  ...FILTER,
  ...PERIOD,
  format: choiceParameter('whole reports, one a line, or a table of their main figures', EXPORT_FORMATS),
  anonymize: choiceParameter('strip host names, user names, serials and UUIDs', ['true', 'false']),
});
export type ExportQuery = z.output<typeof exportQuerySchema>;

/** Looking up where the next reports are costs as much for a few as for this many. */
const REPORTS_PER_LOOKUP = 2000;
/** Other work, such as ingest, waits no longer than this many take. */
const REPORTS_PER_CHUNK = 25;

const CSV_COLUMNS = [
  ...['id', 'measuredAt', 'source', 'api', 'host', 'deviceId', 'name', 'model', 'vendor', 'kind', 'pciId'],
  ...['pciRevision', 'boardName', 'partitionKind', 'partitionProfile', 'migEnabled', 'ecc', 'driver', 'firmware'],
  ...['kernelModule', 'os', 'kernel', 'suiteVersion', 'display', 'displayMarginBytes', 'limitedBy', 'clean'],
  ...['findings', ...METRIC_NAMES, 'lowerBounds', 'methodVersions'],
];

/** As in `bandwidth=2`, for the probes whose method is not the suite's. */
function methodsOf(report: Report): string {
  const later = METRIC_NAMES.filter(
    (name) => METRICS[name].probe !== 'inventory' && METRICS[name].read(report) !== null,
  )
    .map((name) => [METRICS[name].probe, methodVersionOf(report, name)])
    .filter(([, version]) => version !== (report.suiteVersion ?? 1));
  return [...new Set(later.map((pair) => pair.join('=')))].join(' ');
}

function csvRowOf(report: Report, model: string): object {
  return Object.assign(setupOf(report, report.source), figuresOf(report), {
    id: report.id,
    measuredAt: report.measuredAt,
    host: report.host.name,
    deviceId: report.device.id,
    model,
    suiteVersion: report.suiteVersion,
    display: report.device.display,
    displayMarginBytes: report.memory.displayMarginBytes,
    limitedBy: report.memory.limitedBy,
    clean: isComparable(report),
    findings: report.findings.map(({ code }) => code).join(' '),
    lowerBounds: report.lowerBounds?.join(' '),
    methodVersions: methodsOf(report),
  });
}

export interface ReportExport extends AsyncGenerator<string> {
  /** How many reports match, the damaged ones included. */
  total: number;
}

/**
 * Streams the reports that are stored now, the oldest first. A bad query throws at once, before anything is sent.
 * A damaged report is left out, and passed to `onDamaged`.
 */
export function exportReports(
  store: Store,
  query: ExportQuery,
  onDamaged: (error: DamagedReportError) => void = () => {},
): ReportExport {
  const scope = scopeOf(store, query);
  const selection = selectionOf(scope, query);
  const lastSeq = scope.snapshot.seq;

  const lineOf = (seq: number): string => {
    try {
      const stored = readReportJson(store, seq);
      if (!stored) return '';
      const anonymous = query.anonymize === 'true' ? anonymizeReports([stored.report])[0] : undefined;
      if (query.format !== 'csv') return `${anonymous ? JSON.stringify(anonymous) : stored.json}\n`;
      const setup = scope.snapshot.setups.get(stored.setupId);
      const model = setup ? scope.cohortOf(setup).model : modelOfReport(store, stored.report);
      return toCsv(CSV_COLUMNS, [csvRowOf(anonymous ?? stored.report, model.name)], false);
    } catch (error) {
      if (!(error instanceof DamagedReportError)) throw error;
      onDamaged(error);
      return '';
    }
  };
  const render = (seqs: number[]): string => seqs.map(lineOf).join('');

  async function* chunks(): AsyncGenerator<string> {
    if (query.format === 'csv') yield toCsv(CSV_COLUMNS, []);
    let positions: Position[] = [];
    do {
      positions = listPositions(store, selection, {
        order: 'oldest-first',
        after: positions.at(-1),
        limit: REPORTS_PER_LOOKUP,
      });
      const seqs = positions.map(([, seq]) => seq).filter((seq) => seq <= lastSeq);
      for (let start = 0; start < seqs.length; start += REPORTS_PER_CHUNK) {
        yield render(seqs.slice(start, start + REPORTS_PER_CHUNK));
        await setImmediate();
      }
    } while (positions.length === REPORTS_PER_LOOKUP);
  }
  return Object.assign(chunks(), { total: countSelectedReports(store, selection, lastSeq) });
}
