import {
  type CardModel,
  type Cohort,
  type CohortReadings,
  type CohortSummary,
  exceptionOf,
  intoCohorts,
  METRIC_NAMES,
  PROBE_FAILED,
  type Reading,
  STORED_SOURCES,
  stampOf,
  summarizeCohort,
} from '@tare/analysis';
import type { Api, Finding, Report } from '@tare/schema';
import { readSoundReport, type SeriesState, type Store, type StoredReport } from '@tare/store';
import { type DeviceRow, deviceRowOf, devicesIn, readingOfDevice } from './devices.ts';
import { cleanReadingsIn, scopeOf } from './filter.ts';
import { reportOfReading } from './reading-report.ts';
import { iso } from './shapes.ts';

/** A device through one API, beside its cohort and the reference results for its model. */
export interface PeerComparison {
  reading: Reading;
  cohort: CohortSummary | null;
  reference: CohortSummary | null;
}

export interface DeviceFinding extends Finding {
  api: Api | null;
  /** When it was first raised, of the runs in a row that raised it. */
  since: string;
  /** The probes that must run clean to clear it. */
  probes: string[];
}

export interface DeviceDetail {
  row: DeviceRow;
  model: CardModel;
  /** The row's figures, each from the latest report that has it. */
  report: Report;
  /** The report that measured its capacity, unless that is damaged. */
  main: StoredReport | null;
  findings: DeviceFinding[];
  /** Some probe has written to its memory and read it back. */
  isTested: boolean;
  standings: PeerComparison[];
}

/** The findings that stand, in the words of the last report that raised each. */
export function findingsOfDevice(store: Store, series: SeriesState[]): DeviceFinding[] {
  return series.flatMap(({ findings, latest }) =>
    findings.map(({ code, probes, seq, sinceMs }): DeviceFinding => {
      const report = readSoundReport(store, seq)?.report;
      const reason = report?.probes.find(({ name, status }) => name === probes[0] && status === 'failed')?.reason;
      const wording =
        code === PROBE_FAILED
          ? { message: `${probes[0]}: ${reason ?? 'no reason was given'}` }
          : (report?.findings.find((one) => one.code === code) ?? {
              message: 'The report that tells of it is damaged.',
            });
      return { ...wording, code, api: latest.setup.api, since: iso(sinceMs), probes };
    }),
  );
}

/** Leaves out the others' figures that were taken by another method than this card's. */
function summaryBeside(reading: Reading, others: CohortReadings): CohortSummary {
  const readings = others.readings.map((other) => {
    if (other.exceptions === null && reading.exceptions === null) return other;
    const figures = { ...other.figures };
    for (const name of METRIC_NAMES) {
      if (exceptionOf(other, name).methodVersion !== exceptionOf(reading, name).methodVersion) figures[name] = null;
    }
    return { ...other, figures };
  });
  return summarizeCohort({ ...others, readings });
}

export function describeDevice(store: Store, deviceKey: string): DeviceDetail | null {
  const scope = scopeOf(store, { source: [...STORED_SOURCES], device: deviceKey });
  const [series] = devicesIn(scope);
  if (!series) return null;
  const main = readingOfDevice(series);
  const { model } = scope.cohortOf(main.setup);
  const fleet = scopeOf(store, { source: [...STORED_SOURCES], model: model.name, state: ['present'] });
  const cohorts = intoCohorts(cleanReadingsIn(fleet), scope.cohortOf);

  const standingOf = (reading: Reading): PeerComparison => {
    const { key, cohort } = scope.cohortOf(reading.setup);
    const isReference = ({ source, api, ecc }: Cohort): boolean =>
      source === 'reference' && api === cohort.api && ecc === cohort.ecc;
    const own = cohorts.find((other) => other.key === key);
    const reference = cohorts.find((other) => other !== own && isReference(other.cohort));
    return {
      reading,
      cohort: own ? summaryBeside(reading, own) : null,
      reference: reference ? summaryBeside(reading, reference) : null,
    };
  };
  return {
    row: deviceRowOf(scope, series),
    model,
    report: reportOfReading(store, main),
    main: readSoundReport(store, stampOf(main, 'usableBytes').seq),
    findings: findingsOfDevice(store, series),
    isTested: main.figures.usableBytes !== null,
    standings: series.flatMap(({ latestClean }) => (latestClean?.setup.api ? [standingOf(latestClean)] : [])),
  };
}
