import { HEALTH_CODES, METRIC_NAMES, METRICS, type MetricName, type Report } from '@tare/schema';
import { isDisturbed } from '../report/mod.ts';
import { type FigureSet, isCutShort } from './figure-set.ts';

export const PROBE_FAILED = 'probe-failed';

/** A finding, and the probes that must all run clean to clear it. With none, it describes its own run alone. */
export interface RaisedFinding {
  code: string;
  probes: string[];
  /** Rises when it gets worse. */
  level?: number;
}

/** What one run says of a card's faults. */
export interface Checks {
  raised: RaisedFinding[];
  /** The probes that ran to their end with nobody else on the card. */
  passed: string[];
}

export interface StandingFinding extends RaisedFinding {
  /** When it was first raised, of the runs in a row that raised it. */
  sinceMs: number;
  /** The last report that raised it, which has its wording. */
  seq: number;
  setupId: number;
  /** A clean run to the card's end found it, and so one that stopped short cannot clear it. */
  isThorough: boolean;
}

/** A code that is not here, such as a newer agent's, stands until the capacity is measured again. */
const TESTED_BY = new Map<string, string[]>([
  ['allocation-cap', ['largest-allocation']],
  ['limit-not-enforced', ['largest-allocation']],
  ['throttled', ['bandwidth']],
  ['narrow-link', ['bandwidth']],
  ['above-physical-limit', ['bandwidth']],
  // Any run reads the card's counters, and so does its agent at each heartbeat.
  ...HEALTH_CODES.map((code): [string, string[]] => [code, []]),
  ['busy', []],
  ['interrupted', []],
  ['display', []],
  ['lower-bound', []],
]);

function probesThatTest(code: string, { source, memory }: Report): string[] {
  // A vendor's dump runs no probe, and each one says all that there is to say.
  if (source === 'imported') return [];
  if (code !== 'corruption') return TESTED_BY.get(code) ?? ['capacity'];
  const finders = [memory.corruptBytes && 'capacity', memory.corruptAllocationBytes && 'largest-allocation'];
  return finders.some(Boolean) ? (finders.filter(Boolean) as string[]) : ['capacity', 'largest-allocation'];
}

/** A report from a CSV export lists no probes, but its figures show which ran. */
function passedProbes(report: Report): string[] {
  if (isDisturbed(report)) return [];
  const hasFailed = report.probes.some(({ status }) => status === 'failed');
  const passed = new Set(report.probes.filter(({ status }) => status === 'ok').map(({ name }) => name));
  for (const name of METRIC_NAMES) {
    if (METRICS[name].read(report) !== null) passed.add(METRICS[name].probe);
  }
  // A CSV export does not say which probe failed, so any sound run of the capacity clears that.
  if (passed.has('capacity') && !hasFailed) passed.add('unknown');
  return [...passed];
}

export function checksOf(report: Report): Checks {
  const levels = new Map(
    report.findings.map(({ code, level }) => [code, code === 'corruption' ? report.memory.corruptBytes : level]),
  );
  const failed = report.probes.filter(({ status }) => status === 'failed');
  return {
    raised: [
      ...[...levels].map(([code, level]) => ({ code, probes: probesThatTest(code, report), ...(level && { level }) })),
      ...failed.map(({ name }) => ({ code: PROBE_FAILED, probes: [name] })),
    ],
    passed: passedProbes(report),
  };
}

type CheckedRun = Checks & FigureSet & { setupId: number; clean: boolean };

const isSame = (a: RaisedFinding, b: RaisedFinding): boolean => a.code === b.code && `${a.probes}` === `${b.probes}`;

function isThorough(run: CheckedRun, probes: string[]): boolean {
  const stoppedShort = (name: MetricName): boolean => probes.includes(METRICS[name].probe) && isCutShort(run, name);
  return run.clean && !METRIC_NAMES.some(stoppedShort);
}

function clears(run: CheckedRun, finding: StandingFinding): boolean {
  const { code, probes } = finding;
  const isFairTest = code === PROBE_FAILED || !finding.isThorough || isThorough(run, probes);
  return probes.length === 0 || (isFairTest && probes.every((probe) => run.passed.includes(probe)));
}

/** What stands after one more run. A run that skips a probe says nothing of that probe's findings. */
export function findingsAfter(standing: StandingFinding[], run: CheckedRun): StandingFinding[] {
  const { seq, setupId, measuredAtMs, raised } = run;
  const kept = standing.filter((finding) => !raised.some((one) => isSame(one, finding)) && !clears(run, finding));
  const renewed = raised.map((finding) => {
    const earlier = standing.find((one) => isSame(one, finding));
    return {
      ...finding,
      sinceMs: earlier?.sinceMs ?? measuredAtMs,
      seq,
      setupId,
      isThorough: isThorough(run, finding.probes) || !!earlier?.isThorough,
    };
  });
  return [...kept, ...renewed];
}
