import { countOf, describeCohort, describeDifferences, formatMetric, formatMinute, METRICS } from '@tare/analysis';
import type { History } from '@tare/answers';
import { printLine, printTable } from '../output.ts';
import { noteNothingMatches } from './ask.ts';

export function printHistory({ metric, items, marks }: History): void {
  const { label } = METRICS[metric];
  if (items.length === 0) noteNothingMatches();
  for (const { device, points, ...cohort } of items) {
    const subject = device ? `${device.id} on ${device.host ?? 'an unnamed host'}, now ` : '';
    printLine(`${cohort.model}: ${subject}${describeCohort(cohort)} (${cohort.source})`);
    const rows = points.map(({ at, value, min, max, devices, isLowerBound, changes = [] }) => {
      const format = (figure: number): string => formatMetric(metric, figure, isLowerBound);
      const cells = device
        ? [formatMinute(at), format(value)]
        : [at.slice(0, 10), format(value), format(min), format(max), `${devices}`];
      return [...cells, changes.map(describeDifferences).join('; ')];
    });
    printTable(rows, {
      head: device ? ['Measured', label, ''] : ['Day', `${label}, mean`, 'Lowest', 'Highest', 'Cards', ''],
      alignRight: device ? [1] : [1, 2, 3, 4],
      indent: 2,
    });
    printLine();
  }
  printTable(
    marks.map(({ at, differences, devices }) => [
      at.slice(0, 10),
      describeDifferences(differences),
      countOf(devices, 'card'),
    ]),
    { head: ['First seen', 'Change', 'On'] },
  );
}
