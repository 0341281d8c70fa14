import {
  type CohortSummary,
  countOf,
  describeCohort,
  type Effect,
  exceptionOf,
  formatMetric,
  METRIC_NAMES,
  METRICS,
  type MetricName,
} from '@tare/analysis';
import type { PeerComparison } from '@tare/answers';
import { apiLabel, formatShare } from '@tare/schema';
import { Badge, Panel, Table, type View } from '../../frame/mod.ts';
import { Figure } from './cohorts.tsx';
import { formatTime } from './lists.tsx';

/** The headline figures, and all that drift judges. */
const SHOWN_METRICS = METRIC_NAMES.filter((name) => METRICS[name].isHeadline || METRICS[name].tolerance);

interface DifferenceProps {
  metric: MetricName;
  value: number | null;
  other: number | undefined;
  outlying?: Effect;
}

function Difference({ metric, value, other, outlying }: DifferenceProps): View {
  if (value === null || other === undefined) return <span class="muted">–</span>;
  const size = Math.abs(value - other);
  if (size === 0) return <span class="muted">the same</span>;
  const amount =
    METRICS[metric].unit === 'bytes' || other === 0 ? METRICS[metric].format(size) : formatShare(size / other);
  const text = `${value > other ? '+' : '−'}${amount}`;
  return outlying ? <Badge tone={outlying.worse ? 'bad' : 'good'}>{text}</Badge> : <span>{text}</span>;
}

/** Answers "is my number normal?". `outlying` holds the figures in which drift finds it apart from its peers. */
export function PeersPanel({ comparison, outlying }: { comparison: PeerComparison; outlying: Effect[] }): View {
  const { reading, cohort, reference } = comparison;
  const { figures, setup } = reading;
  const others = [
    { name: 'Cohort', summary: cohort && cohort.devices > 1 ? cohort : null },
    { name: 'Reference', summary: reference },
  ];
  const isBound = (metric: MetricName, { lowerBounds }: CohortSummary): boolean =>
    exceptionOf(reading, metric).isLowerBound || lowerBounds.includes(metric);
  const hint = [
    `As of ${formatTime(reading.measuredAtMs)}.`,
    cohort && cohort.devices > 1
      ? `${countOf(cohort.devices, 'card')} share ${describeCohort(cohort)}.`
      : 'No other card has the same model and settings.',
    reference
      ? `The reference was measured with ${describeCohort(reference)}.`
      : setup.source !== 'reference' && 'Tare ships no reference result for it.',
  ];
  return (
    <Panel
      title={`Against its cohort${setup.api ? `, through ${apiLabel(setup.api)}` : ''}`}
      hint={hint.filter(Boolean).join(' ')}
    >
      <Table
        caption={`This card against others, through ${setup.api}, ${setup.source}`}
        rows={SHOWN_METRICS.filter((metric) => figures[metric] !== null)}
        columns={[
          { head: 'Figure', cell: (metric) => METRICS[metric].label },
          {
            head: 'This card',
            numeric: true,
            cell: (metric) => {
              const { isLowerBound, from = reading } = exceptionOf(reading, metric);
              return (
                <>
                  <strong>{formatMetric(metric, figures[metric], isLowerBound)}</strong>
                  {from.seq !== reading.seq && <small>of {formatTime(from.measuredAtMs)}</small>}
                </>
              );
            },
          },
          ...others.flatMap(({ name, summary }) =>
            summary
              ? [
                  {
                    head: name,
                    numeric: true,
                    cell: (metric: MetricName) => (
                      <Figure
                        summary={summary.metrics[metric]}
                        format={METRICS[metric].format}
                        devices={summary.devices}
                        isLowerBound={summary.lowerBounds.includes(metric)}
                      />
                    ),
                  },
                  {
                    head: 'Difference',
                    numeric: true,
                    cell: (metric: MetricName) => (
                      <Difference
                        outlying={summary === cohort ? outlying.find((effect) => effect.metric === metric) : undefined}
                        metric={metric}
                        value={isBound(metric, summary) ? null : figures[metric]}
                        other={summary.metrics[metric]?.median}
                      />
                    ),
                  },
                ]
              : [],
          ),
        ]}
      />
    </Panel>
  );
}
