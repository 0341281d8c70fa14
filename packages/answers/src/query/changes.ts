import { type Change, groupBy } from '@tare/analysis';
import type { SeriesState, TimeSpan } from '@tare/store';

/** The changes of these series that led to one of these setups, in one list for each pair of setups. */
export function changesIn(series: SeriesState[], setupIds: Set<number>, { sinceMs, untilMs }: TimeSpan): Change[][] {
  const wanted: Change[] = [];
  for (const { changes } of series) {
    for (const change of changes) {
      const { setup, measuredAtMs } = change.after;
      if (measuredAtMs >= sinceMs && measuredAtMs <= untilMs && setupIds.has(setup.id)) wanted.push(change);
    }
  }
  const byAfter = [...groupBy(wanted, ({ after }) => after.setup.id).values()];
  return byAfter.flatMap((own) => [...groupBy(own, ({ before }) => before.setup.id).values()]);
}
