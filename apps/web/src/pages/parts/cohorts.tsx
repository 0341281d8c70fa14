import {
  compareValues,
  countOf,
  describeCohort,
  formatMetric,
  groupBy,
  METRICS,
  type MetricName,
  type Summary,
  withBound,
} from '@tare/analysis';
import type { CompareRow } from '@tare/answers';
import { formatBytes, formatNumber, formatShare, MEMORY_TOLERANCE_BYTES, SPEED_METRIC_NAMES } from '@tare/schema';
import { Age, Badge, type Column, Table, type View } from '../../frame/mod.ts';
import { SourceBadge } from './memory.tsx';

/** The median, and under it the range: in full on hover, and in short as its width. */
export function Figure({
  summary,
  format,
  devices,
  isLowerBound,
}: {
  summary: Summary | null;
  format: (value: number) => string;
  devices?: number;
  isLowerBound?: boolean;
}): View {
  if (!summary)
    return (
      <span class="muted" title="unknown">
        –
      </span>
    );
  const { count, median, min, max } = summary;
  const width = max - min;
  const spread = format === formatBytes ? formatBytes(width) : formatShare(median > 0 ? width / median : 0);
  const notes = [
    count > 1 && (width > 0 ? `spread ${spread}` : 'all equal'),
    count !== devices && `of ${formatNumber(count)}`,
  ];
  return (
    <span title={`${format(min)} to ${format(max)} over ${countOf(count, 'device')}`}>
      {withBound(format(median), isLowerBound)}
      <small>{notes.filter(Boolean).join(', ')}</small>
    </span>
  );
}

const SHORT_HEADS: Partial<Record<MetricName, string>> = {
  largestAllocationBytes: 'Largest buffer',
  triadBytesPerSecond: 'Bandwidth',
};

function metricColumn(metric: MetricName): Column<CompareRow> {
  return {
    head: SHORT_HEADS[metric] ?? METRICS[metric].label,
    numeric: true,
    sort: metric,
    cell: (row) => (
      <Figure
        summary={row.metrics[metric]}
        format={METRICS[metric].format}
        devices={row.devices}
        isLowerBound={row.lowerBounds.includes(metric)}
      />
    ),
  };
}

export function CohortTable({
  rows,
  picked,
  grouped,
  cardsUrl,
}: {
  rows: CompareRow[];
  picked: string[];
  grouped: boolean;
  cardsUrl: (row: CompareRow) => string;
}): View {
  const speeds = SPEED_METRIC_NAMES.filter((name) => METRICS[name].isHeadline && rows.some((row) => row.metrics[name]));
  const columns: Column<CompareRow>[] = [
    {
      head: 'Cohort',
      sort: 'model',
      cell: (row) => (
        <label class="pick">
          <input type="checkbox" name="pick" value={row.id} checked={picked.includes(row.id)} />
          <span class="wordy">
            <strong>{row.model}</strong>
            <small>{describeCohort(row)}</small>
          </span>
        </label>
      ),
    },
    {
      head: 'Cards',
      numeric: true,
      sort: 'devices',
      cell: (row) => <a href={cardsUrl(row)}>{formatNumber(row.devices)}</a>,
    },
    metricColumn('usableBytes'),
    {
      head: 'Of advertised',
      numeric: true,
      sort: 'usableShare',
      cell: (row) => (
        <>
          <Figure
            summary={row.usableShare && { ...row.usableShare, count: 1 }}
            format={formatShare}
            devices={1}
            isLowerBound={row.lowerBounds.includes('usableBytes')}
          />
          {row.advertisedBytes !== null && <small>of {formatBytes(row.advertisedBytes)}</small>}
        </>
      ),
    },
    metricColumn('largestAllocationBytes'),
    metricColumn('contextBytes'),
    ...speeds.map((name) => metricColumn(name)),
    {
      head: 'Basis and age',
      numeric: true,
      sort: 'latestAt',
      cell: (row) => (
        <>
          {row.uncleanDevices > 0 && (
            <>
              <Badge tone="warn">{row.uncleanDevices} not clean</Badge>{' '}
            </>
          )}
          <SourceBadge cohort={row} />
          <small title={`The oldest is from ${row.oldestAt}`}>
            <Age at={row.latestAt} />
          </small>
        </>
      ),
    },
  ];
  return (
    <Table
      caption="Cohorts"
      columns={columns}
      rows={rows}
      groupOf={grouped ? ({ group }) => group : undefined}
      empty="No device matches these filters."
    />
  );
}

/** A row is a cohort but for its driver, so that the driver is all that differs along it. */
export function DriverMatrix({ rows }: { rows: CompareRow[] }): View {
  const measured = rows.filter(({ metrics }) => metrics.usableBytes);
  const lines = [
    ...groupBy(measured, (row) =>
      JSON.stringify([row.model, row.partition, row.api, row.os, row.ecc, row.display, row.source]),
    ).values(),
  ];
  const usable = (row: CompareRow): number => row.metrics.usableBytes?.median ?? 0;
  const drivers = [
    ...new Set(
      measured
        .toSorted((a, b) => compareValues(a.vendor, b.vendor, -1) || compareValues(a.driver, b.driver))
        .map(({ driver }) => driver),
    ),
  ];
  const cell = (line: CompareRow[], driver: string | null): View => {
    const row = line.find((one) => one.driver === driver);
    if (!row) return <span class="muted">–</span>;
    const isBound = ({ lowerBounds }: CompareRow): boolean => lowerBounds.includes('usableBytes');
    const alike = line.filter(
      (other) => !isBound(other) && other.methodVersions.usableBytes === row.methodVersions.usableBytes,
    );
    const lossBytes = isBound(row) ? 0 : Math.max(...alike.map(usable)) - usable(row);
    return (
      <>
        {lossBytes > MEMORY_TOLERANCE_BYTES && (
          <>
            <Badge tone="bad">−{formatBytes(lossBytes)}</Badge>{' '}
          </>
        )}
        {formatMetric('usableBytes', usable(row), isBound(row))}
        <small>{countOf(row.devices, 'card')}</small>
      </>
    );
  };
  return (
    <Table
      caption="Usable memory by model and driver"
      pinned
      rows={lines}
      columns={[
        {
          head: 'Model',
          cell: ([row]) =>
            row && (
              <span class="wordy">
                <strong>{row.model}</strong>
                <small>
                  {describeCohort({ ...row, driver: null })} · {row.source}
                </small>
              </span>
            ),
        },
        ...drivers.map((driver) => ({
          head: <span class="name">{driver ?? 'unknown'}</span>,
          numeric: true,
          cell: (line: CompareRow[]) => cell(line, driver),
        })),
      ]}
    />
  );
}
