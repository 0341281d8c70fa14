import { type Attributes, ValueType } from '@opentelemetry/api';
import { PrometheusSerializer } from '@opentelemetry/exporter-prometheus';
import { emptyResource } from '@opentelemetry/resources';
import { AggregationTemporality, type DataPoint, DataPointType, type MetricData } from '@opentelemetry/sdk-metrics';

/** A label or a value that is unknown is left out. */
export type GaugeLabels = Record<string, string | boolean | null>;
export type GaugeSample = [labels: GaugeLabels, value: number | null | undefined];

export interface Gauge {
  name: string;
  help: string;
  samples: GaugeSample[];
}

/** The samples carry no time, so Prometheus takes that of its scrape. */
const NO_TIME: [number, number] = [0, 0];

function knownLabels(labels: GaugeLabels): Attributes {
  if (!Object.values(labels).includes(null)) return labels as Attributes;
  return Object.fromEntries(Object.entries(labels).filter(([, label]) => label !== null)) as Attributes;
}

function metricOf({ name, help, samples }: Gauge): MetricData {
  const dataPoints: DataPoint<number>[] = [];
  for (const [labels, value] of samples) {
    if (typeof value !== 'number') continue;
    dataPoints.push({ attributes: knownLabels(labels), value, startTime: NO_TIME, endTime: NO_TIME });
  }
  return {
    descriptor: { name, description: help, unit: '', valueType: ValueType.DOUBLE },
    aggregationTemporality: AggregationTemporality.CUMULATIVE,
    dataPointType: DataPointType.GAUGE,
    dataPoints,
  };
}

/** In Prometheus's text format. */
export function formatGauges(gauges: Gauge[]): string {
  const appendTimestamp = false;
  // OpenTelemetry would add a metric and a label about itself.
  const withoutTargetInfo = true;
  const withoutScopeInfo = true;
  const serializer = new PrometheusSerializer(
    undefined,
    appendTimestamp,
    undefined,
    withoutTargetInfo,
    withoutScopeInfo,
  );
  const scopeMetrics = [{ scope: { name: 'tare' }, metrics: gauges.map(metricOf) }];
  return serializer.serialize({ resource: emptyResource(), scopeMetrics });
}
