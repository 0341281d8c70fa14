import { countOf, describeCohort, describeDifferences, formatMetric, METRICS, type MetricName } from '@tare/analysis';
import type { History, HistoryLine, HistoryPoint } from '@tare/answers';
import { apiLabel } from '@tare/schema';
import { Chart, type Line, paths, Table, type Unit, type View } from '../../frame/mod.ts';
import { lineColor } from './curves.tsx';
import { shortId } from './device-ids.ts';
import { SourceBadge } from './memory.tsx';

const MARKS_SHOWN = 20;

export function unitOf(metric: MetricName): Unit {
  if (metric.endsWith('Bytes')) return 'bytes';
  if (metric.endsWith('BytesPerSecond')) return 'bandwidth';
  return metric.endsWith('FlopsPerSecond') ? 'flops' : 'seconds';
}

/** Names a line by what tells it from the others. */
export function lineName(line: HistoryLine, all: HistoryLine[]): string {
  const { device, model, api, source, points } = line;
  const parts: (string | null)[] = [];
  if (device) {
    const ids = all.flatMap((other) => other.device?.id ?? []);
    if (all.some((other) => other.device?.key !== device.key))
      parts.push(`${device.host ?? model} ${shortId(device.id, ids)}`);
    parts.push(api && apiLabel(api));
  } else {
    if (all.some((other) => other.model !== model)) parts.push(model);
    parts.push(describeCohort(line));
  }
  if (all.some((other) => other.source !== source)) parts.push(source);
  const name = parts.filter(Boolean).join(' · ') || model;
  return points.some(({ isLowerBound }) => isLowerBound) ? `${name}, at least` : name;
}

/** `name` tells it from the other charts of a page. */
export function HistoryChart({ history: { metric, items, marks }, name }: { history: History; name?: string }): View {
  const { label } = METRICS[metric];
  if (items.length === 0) return <p class="empty">No clean report holds this figure in this period.</p>;
  const unit = unitOf(metric);
  const lines = items.map(
    (line, index): Line => ({
      name: lineName(line, items),
      color: lineColor(index),
      style: unit === 'bytes' ? 'step' : undefined,
      points: line.points.map(({ at, value, min, max }) =>
        min === max ? [Date.parse(at), value] : [Date.parse(at), value, min, max],
      ),
    }),
  );
  const numbered = marks
    .slice(-MARKS_SHOWN)
    .map((mark, index) => ({ ...mark, label: `${index + 1}`, text: describeDifferences(mark.differences) }));
  const drawn = numbered.map(({ at, label, text }) => ({ at: Date.parse(at), label, text }));
  return (
    <>
      <Chart
        label={`${label} over time${name ? `: ${name}` : ''}`}
        spec={{ kind: 'lines', x: { label: 'Date', unit: 'date' }, y: { label, unit }, lines, marks: drawn }}
      />
      {numbered.length > 0 && (
        <Table
          caption={name ? `Changes: ${name}` : 'Changes'}
          rows={numbered}
          columns={[
            {
              head: marks.length > MARKS_SHOWN ? `The last ${MARKS_SHOWN} changes` : 'Change',
              cell: ({ label, text }) => (
                <span class="wordy">
                  <span class="mark">{label}</span> {text}
                </span>
              ),
            },
            { head: 'On', numeric: true, cell: ({ devices }) => countOf(devices, 'card') },
            { head: 'First seen', numeric: true, cell: ({ at }) => at.slice(0, 10) },
          ]}
        />
      )}
    </>
  );
}

export function LineTable({ history: { metric, items } }: { history: History }): View {
  const end = (point: HistoryPoint | undefined): View => (
    <>
      {formatMetric(metric, point?.value ?? null, point?.isLowerBound)}
      <small>
        {[point?.at.slice(0, 10), point?.drivers?.join(', ') ?? point?.setup?.driver].filter(Boolean).join(' · ')}
      </small>
    </>
  );
  return (
    <Table
      caption={`The first and last value of each line: ${items[0]?.model}`}
      rows={items}
      columns={[
        {
          head: 'Line',
          cell: (line) =>
            line.device ? (
              <a class="wordy" href={paths.device(line.device.key)}>
                {lineName(line, items)}
              </a>
            ) : (
              <span class="wordy">{lineName(line, items)}</span>
            ),
        },
        { head: 'First', numeric: true, cell: ({ points }) => end(points[0]) },
        { head: 'Last', numeric: true, cell: ({ points }) => end(points.at(-1)) },
        { head: 'Points', numeric: true, cell: ({ points }) => points.length },
        { head: 'Basis', cell: (line) => <SourceBadge cohort={line} /> },
      ]}
    />
  );
}
