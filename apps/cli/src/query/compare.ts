import {
  basisWordOf,
  countOf,
  describeCohort,
  formatAge,
  formatMetric,
  METRIC_NAMES,
  METRICS,
  type MetricName,
} from '@tare/analysis';
import type { CompareRow, Comparison } from '@tare/answers';
import { formatBytes, formatShare } from '@tare/schema';
import { printLine, printTable } from '../output.ts';
import { noteNothingMatches } from './ask.ts';
import { printEffects, printModels, printSideBySide } from './compare-tables.ts';

const OTHER_FIGURES = METRIC_NAMES.filter((name) => METRICS[name].isHeadline && name !== 'usableBytes');

function cellsOf(row: CompareRow): string[] {
  const median = (metric: MetricName): string => {
    const summary = row.metrics[metric];
    return summary ? formatMetric(metric, summary.median, row.lowerBounds?.includes(metric)) : '-';
  };
  const usable = row.metrics.usableBytes;
  return [
    row.model,
    describeCohort(row),
    `${row.devices}${row.uncleanDevices > 0 ? ` (${row.uncleanDevices} not clean)` : ''}`,
    median('usableBytes'),
    usable ? formatBytes(usable.max - usable.min) : '-',
    row.usableShare ? formatShare(row.usableShare.median) : '-',
    ...OTHER_FIGURES.map(median),
    formatAge(Date.now() - Date.parse(row.latestAt)),
    basisWordOf(row),
  ];
}

export function printComparison(comparison: Comparison): void {
  // An older site's answer has only cohorts and groups.
  const { by, groups, items, effects, models = [], sideBySide = { columns: [], leftOut: [] } } = comparison;
  const picks = sideBySide.columns.length + sideBySide.leftOut.length;
  if (picks > 0) printSideBySide(sideBySide);
  if (picks + items.length + models.length === 0) noteNothingMatches();
  if (effects && (by === 'driver' || by === 'api')) printEffects(by, comparison);
  printModels(models);
  printTable(items.map(cellsOf), {
    head: [
      'Model',
      'Cohort',
      'Cards',
      'Usable',
      'Spread',
      'Share',
      ...OTHER_FIGURES.map((name) => METRICS[name].label),
      'Latest',
      'Basis',
    ],
    alignRight: [2, 3, 4, 5, ...OTHER_FIGURES.map((_, index) => 6 + index)],
  });
  if (by === 'model' || groups.length === 0) return;
  printLine();
  printTable(
    groups.map(({ name, source, devices, advertisedBytes, breakdown: { usableBytes } }) => [
      name,
      countOf(devices, 'card'),
      formatBytes(advertisedBytes),
      formatBytes(usableBytes),
      source,
    ]),
    { head: [`Inventory, by ${by}`, '', 'Advertised', 'Usable', 'Source'], alignRight: [1, 2, 3] },
  );
  printLine('These are sums over unlike cards, and cannot say which is better.');
}
