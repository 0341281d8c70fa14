// A report's row, as the rest of the record is derived from it.
import {
  type CardLocation,
  checksOf,
  type FigureSet,
  isComparable,
  type Run,
  readFigures,
  type Setup,
} from '@tare/analysis';
import { type Figures, METRIC_NAMES, type Report, SOURCES } from '@tare/schema';
import { eq, sql } from 'drizzle-orm';
import { idDigestOf, machineOf, setupOf } from '../facts/identity.ts';
import { perStore, type Store } from '../store.ts';
import { series } from '../tables/derived.ts';
import { type Origin, reports, setups } from '../tables/reports.ts';

export interface ReportSender {
  origin: Origin;
  /** An agent's name is also the host that its reports are filed under, whatever they claim. */
  agent: string;
}

export interface StoredRun extends Run, CardLocation {
  setup: Omit<Setup, 'id'>;
  seriesId: number;
}

/** What follows from one report alone. */
export type IndexedReport = Omit<StoredRun, 'seq' | 'seriesId' | 'setupId'> & { idDigest: string };

export function indexReport({ origin, agent }: ReportSender, report: Report): IndexedReport {
  // A source that only a newer Tare knows is filed with the imports, and so passes for no measurement.
  const ownSource = SOURCES.includes(report.source) ? report.source : 'imported';
  const source = origin === 'reference' ? origin : ownSource;
  const host = origin === 'agent' ? agent : report.host.name;
  return {
    idDigest: idDigestOf(report.device.id, host, source),
    isFromAgent: origin === 'agent',
    host,
    machine: machineOf(report.host),
    deviceId: report.device.id,
    pciAddress: report.device.pciAddress,
    setup: setupOf(report, source),
    measuredAtMs: Date.parse(report.measuredAt),
    clean: isComparable(report),
    ...checksOf(report),
    ...readFigures(report),
  };
}

export type DerivedColumns = Omit<typeof reports.$inferSelect, 'seq' | 'id' | 'agent' | 'origin' | 'receivedAtMs'>;

export const DERIVED_COLUMNS = [
  ...(['source', 'host', 'machine', 'deviceId', 'pciAddress', 'seriesId', 'setupId', 'measuredAtMs'] as const),
  ...(['clean', 'flags', 'checks', 'exceptions'] as const),
  ...METRIC_NAMES,
];

export function columnsOf(indexed: IndexedReport, seriesId: number, setupId: number): DerivedColumns {
  const { host, machine, deviceId, pciAddress, measuredAtMs, clean, raised, passed, exceptions } = indexed;
  return {
    source: indexed.setup.source,
    host,
    machine,
    deviceId,
    pciAddress,
    seriesId,
    setupId,
    measuredAtMs,
    clean,
    flags: [...new Set(raised.map(({ code }) => code))],
    checks: { raised, passed },
    exceptions: exceptions && JSON.stringify(exceptions),
    ...indexed.figures,
  };
}

/** `figureSetOf` reads these from a row of values, given the place of the first. */
export const FIGURE_SET_COLUMNS = {
  seq: reports.seq,
  measuredAtMs: reports.measuredAtMs,
  exceptions: reports.exceptions,
  ...Object.fromEntries(METRIC_NAMES.map((name) => [name, reports[name]])),
};

export function figureSetOf(row: unknown[], start = 0): FigureSet {
  const [seq, measuredAtMs, exceptions] = row.slice(start, start + 3) as [number, number, string | null];
  const figures = { ...NO_FIGURES };
  METRIC_NAMES.forEach((name, index) => {
    figures[name] = row[start + 3 + index] as number | null;
  });
  return { seq, measuredAtMs, figures, exceptions: exceptions === null ? null : JSON.parse(exceptions) };
}

const NO_FIGURES = Object.fromEntries(METRIC_NAMES.map((name) => [name, null])) as Figures;

const statements = perStore(({ db }) => {
  const { seriesId, setupId, origin, host, machine, deviceId, pciAddress, clean, checks } = reports;
  return {
    runs: db
      .select({ seriesId, setupId, origin, host, machine, deviceId, pciAddress, clean, checks, ...FIGURE_SET_COLUMNS })
      .from(series)
      .innerJoin(reports, eq(seriesId, series.id))
      .where(eq(series.idDigest, sql.placeholder('idDigest')))
      .prepare(),
    setup: db
      .select()
      .from(setups)
      .where(eq(setups.id, sql.placeholder('setupId')))
      .prepare(),
  };
});

/** Every report of the cards that go by one id, in no order. */
export function readStoredRuns(store: Store, idDigest: string): StoredRun[] {
  const { runs, setup } = statements(store);
  const known = new Map<unknown, Setup | undefined>();
  return runs.values({ idDigest }).map((row) => {
    const [seriesId, setupId, origin, host, machine, deviceId, pciAddress, clean, checks, ...figures] = row;
    if (!known.has(setupId)) known.set(setupId, setup.get({ setupId }));
    const place = { isFromAgent: origin === 'agent', host, machine, deviceId, pciAddress };
    const indexed = { seriesId, setupId, setup: known.get(setupId), clean: clean === 1 };
    return { ...place, ...indexed, ...JSON.parse(checks as string), ...figureSetOf(figures) };
  });
}
