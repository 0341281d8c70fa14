import { type Change, compareValues, differencesBetween, groupBy } from '@tare/analysis';
import type { HistoryLine, HistoryMark } from './history.ts';
import { iso } from './shapes.ts';

/** A line, and the changes that led to its setups, in one list for each pair of setups. */
export interface FoundLine {
  line: HistoryLine;
  changes: Change[][];
}

/** The changes that made the same differences, and when the first of them showed. */
interface Step extends Omit<HistoryMark, 'devices'> {
  lists: Change[][];
}

function stepsOf(lists: Change[][]): Step[] {
  const parts = lists.flatMap((list) => {
    const { before, after } = list[0] as Change;
    const differences = differencesBetween(before.setup, after.setup);
    const changes = list.filter(({ skipsSetups }) => !skipsSetups);
    const firstMs = changes.reduce((ms, change) => Math.min(ms, change.after.measuredAtMs), Infinity);
    return differences.length > 0 && changes.length > 0 ? { differences, changes, firstMs } : [];
  });
  return [...groupBy(parts, ({ differences }) => JSON.stringify(differences)).values()].map((same) => ({
    at: iso(Math.min(...same.map(({ firstMs }) => firstMs))),
    differences: same[0]?.differences ?? [],
    lists: same.map(({ changes }) => changes),
  }));
}

function changeMarks(lists: Change[][]): HistoryMark[] {
  return stepsOf(lists).map(({ at, differences, lists }) => {
    const deviceKeys = new Set(lists.flat().map(({ after }) => after.series.deviceKey));
    return { at, differences, devices: deviceKeys.size };
  });
}

/** A step where the method changed is no change to the card. */
function methodMarks(lines: HistoryLine[]): HistoryMark[] {
  const steps = lines.flatMap(({ points }) =>
    points.flatMap(({ at, devices, methodVersion: to = 1 }, index) => {
      const from = index === 0 ? to : (points[index - 1]?.methodVersion ?? 1);
      return from === to
        ? []
        : { at, devices, differences: [{ setting: 'suiteVersion', from: `${from}`, to: `${to}` }] };
    }),
  );
  steps.sort((a, b) => compareValues(a.at, b.at));
  return [...groupBy(steps, ({ differences }) => JSON.stringify(differences)).values()].map((same) => ({
    ...(same[0] as HistoryMark),
    devices: same.reduce((sum, { devices }) => sum + devices, 0),
  }));
}

export const inOrder = <Mark extends Omit<HistoryMark, 'devices'>>(marks: Mark[]): Mark[] =>
  marks.sort(
    (a, b) => compareValues(a.at, b.at) || compareValues(JSON.stringify(a.differences), JSON.stringify(b.differences)),
  );

export function marksOf(lines: FoundLine[]): HistoryMark[] {
  const changed = changeMarks(lines.flatMap(({ changes }) => changes));
  return inOrder([...changed, ...methodMarks(lines.map(({ line }) => line))]);
}

/** Notes each change on the first point that shows it. A model's point stands for its whole day. */
export function withChanges({ line, changes }: FoundLine): FoundLine {
  // A card can go through one change twice, and each is a step in its own line.
  const steps = line.device ? changes.flat().flatMap((change) => stepsOf([[change]])) : stepsOf(changes);
  const points = [...line.points];
  for (const { at, differences } of inOrder([...steps, ...methodMarks([line])])) {
    const start = line.device ? at : at.slice(0, 10);
    const index = points.findIndex((point) => point.at >= start);
    const point = points[index];
    if (point) points[index] = { ...point, changes: [...(point.changes ?? []), differences] };
  }
  return { line: { ...line, points }, changes };
}
