import { METRIC_NAMES, METRICS } from '../compare/mod.ts';
import { PROBE_FAILED, type Reading, type Setup, type StandingFinding } from '../record/mod.ts';

/** A probe that has failed ever since a change of setup. */
export interface Failure {
  probe: string;
  sinceMs: number;
  before: Reading;
  setup: Setup;
}

/** Of one series' standing findings, the failures that came with its setup. */
export function failuresAfterChange(
  findings: StandingFinding[],
  periods: { first: Reading; last: Reading }[],
  setups: Map<number, Setup>,
): Failure[] {
  return findings.flatMap(({ code, probes: [probe], sinceMs, setupId }) => {
    const setup = setups.get(setupId);
    if (code !== PROBE_FAILED || !probe || !setup) return [];
    const figures = METRIC_NAMES.filter((name) => METRICS[name].probe === probe);
    const mayHaveWorked = ({ last }: { last: Reading }): boolean =>
      figures.length === 0 || figures.some((name) => last.figures[name] !== null);
    const before = periods.findLast((period) => period.first.measuredAtMs < sinceMs && mayHaveWorked(period))?.last;
    return before && before.setup.id !== setupId ? [{ probe, sinceMs, before, setup }] : [];
  });
}

/** An idle card that no API reaches gives a report with no API, and so no probe that could fail. */
export function unreachedAfterChange(
  series: { latest: Reading; latestClean: Reading | null; flags: string[] }[],
): Failure[] {
  const unreached = series.find(({ latest: { setup } }) => setup.api === null && setup.source !== 'imported');
  if (!unreached || unreached.flags.includes('busy')) return [];
  const { measuredAtMs: sinceMs, setup } = unreached.latest;
  const others = series.filter(({ latest }) => latest.setup.api !== null && latest.setup.source === setup.source);
  if (others.some(({ latest }) => latest.measuredAtMs >= sinceMs)) return [];
  return others.flatMap(({ latestClean: before }) =>
    before && before.setup.driver !== setup.driver
      ? { probe: 'context', sinceMs, before, setup: { ...setup, api: before.setup.api } }
      : [],
  );
}
