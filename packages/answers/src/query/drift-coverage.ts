// How much of a fleet drift could judge, so that silence does not pass for health.
import { countOf, intoCohorts, LEAST_PEERS, lacksFiguresSinceChange } from '@tare/analysis';
import type { SeriesState } from '@tare/store';
import type { Drift } from './drift.ts';
import type { FoundEvent } from './drift-events.ts';
import { cleanReadingsIn, type Scope, seriesByDevice, wholeFleetOf } from './filter.ts';

type Coverage = Pick<Drift, 'checkedDevices' | 'uncheckedDevices' | 'judgedDevices'>;

/** With `changes`, a card is judged only if it went through one of them. */
export function coverageOf(scope: Scope, changes: FoundEvent[] | null): Coverage {
  const changed = changes && new Set(changes.flatMap(({ subjects }) => subjects.map(({ series }) => series.id)));
  const isChecked = ({ latestClean }: SeriesState): boolean =>
    !!latestClean && scope.setupIds.has(latestClean.setup.id);
  const coverage = { checkedDevices: 0, uncheckedDevices: 0, judgedDevices: 0 };
  for (const series of seriesByDevice(scope)) {
    const isUnchecked = (one: SeriesState): boolean => {
      const { clean, setup } = one.latest;
      if (setup.kind === 'software' || !scope.setupIds.has(setup.id)) return false;
      if (clean || setup.driver === one.latestClean?.setup.driver) return lacksFiguresSinceChange(one);
      // A run that no API reached belongs to none, and a later one through any API makes up for it.
      return (
        setup.api !== null ||
        !series.some(({ latestClean }) => (latestClean?.measuredAtMs ?? 0) > one.latest.measuredAtMs)
      );
    };
    const checked = series.some(isChecked);
    const unchecked = series.some(isUnchecked);
    const hasPast = !changed || series.some(({ id }) => changed.has(id));
    coverage.checkedDevices += Number(checked);
    coverage.uncheckedDevices += Number(unchecked);
    coverage.judgedDevices += Number(checked && !unchecked && hasPast);
  }
  return coverage;
}

export function describeUnchecked(devices: number): string {
  const cause = 'were busy, cut short or failed, or left out a figure that was measured before';
  return `Not judged: ${countOf(devices, 'device')} whose runs under the present driver ${cause}.`;
}

/** The checked devices that have one clean report and too few peers, and so nothing to be set against. */
export function countLoneDevices(scope: Scope): number {
  const hasPast = ({ periods: [first], latestClean }: SeriesState): boolean => first?.first.seq !== latestClean?.seq;
  if (scope.series.every(hasPast)) return 0;
  const few = intoCohorts(cleanReadingsIn(wholeFleetOf(scope)), scope.cohortOf).filter(
    ({ readings }) => readings.length < LEAST_PEERS,
  );
  const withFewPeers = new Set(few.flatMap(({ readings }) => readings.map(({ series }) => series.id)));
  const isChecked = ({ latestClean }: SeriesState): boolean =>
    !!latestClean && scope.setupIds.has(latestClean.setup.id);
  const isLone = (one: SeriesState): boolean => !isChecked(one) || (withFewPeers.has(one.id) && !hasPast(one));
  return seriesByDevice(scope).filter((series) => series.every(isLone) && series.some(isChecked)).length;
}

/** Why finding no regression proves nothing, or null where it does prove something. */
export function whyNothingWasJudged({ checkedDevices, loneDevices }: Drift): string | null {
  if (checkedDevices === 0) return 'No card was checked: none has a clean report within these filters.';
  if (loneDevices !== checkedDevices) return null;
  return 'No card could be judged yet: each has only one clean report, and fewer than two peers.';
}
