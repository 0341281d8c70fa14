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
