import { exceptionOf, type Reading, stampOf } from '@tare/analysis';
import {
  METRIC_NAMES,
  METRICS,
  parseReport,
  REPORT_SCHEMA_VERSION,
  type Report,
  SPEED_METRIC_NAMES,
  sectionsOf,
} from '@tare/schema';
import { REPAIR_ADVICE, readSoundReport, type Store } from '@tare/store';
import { iso } from './shapes.ts';

/** Stands in for a damaged report, with the figures that were read from it when it came. */
function reportOfFigures(reading: Reading): Report {
  const { seq, series, setup, measuredAtMs, figures, clean } = reading;
  const { source, api, os, kernel, partitionKind: kind, partitionProfile: profile, ...device } = setup;
  const { memory, ...sections } = sectionsOf(figures);
  return parseReport({
    schemaVersion: REPORT_SCHEMA_VERSION,
    id: `damaged-${seq}`,
    measuredAt: iso(measuredAtMs),
    source: source === 'reference' ? 'measured' : source,
    api,
    host: { name: series.host, os, kernel },
    device: { ...device, id: series.deviceId, partition: kind && { kind, profile } },
    memory: { ...memory, limitedBy: clean ? null : 'budget' },
    ...sections,
    lowerBounds: SPEED_METRIC_NAMES.filter((name) => exceptionOf(reading, name).isLowerBound),
    findings: [
      {
        code: 'damaged',
        message: 'Its report is damaged, so only the main figures are known.',
        advice: `${REPAIR_ADVICE}.`,
      },
    ],
  });
}

/** A reading as one report: that which measured its capacity, with what other runs have measured since or before. */
export function reportOfReading(store: Store, reading: Reading): Report {
  const seqs = new Set(METRIC_NAMES.map((name) => stampOf(reading, name).seq));
  const reports = new Map(
    [...seqs].map((seq) => [seq, readSoundReport(store, seq)?.report ?? reportOfFigures(reading)]),
  );
  const report = reports.get(stampOf(reading, 'usableBytes').seq) as Report;
  const known = METRIC_NAMES.filter((name) => reading.figures[name] !== null);
  for (const name of known) {
    const [section, field] = METRICS[name].field;
    const from = reports.get(stampOf(reading, name).seq) as Report;
    Object.assign(report[section], { [field]: (from[section] as Record<string, unknown>)[field] });
  }
  const lowerBounds = known.filter((name) => reports.get(stampOf(reading, name).seq)?.lowerBounds?.includes(name));
  return { ...report, lowerBounds };
}
