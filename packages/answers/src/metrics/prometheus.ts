import {
  type CohortAssignment,
  exceptionOf,
  METRIC_NAMES,
  METRICS,
  type MetricName,
  SEVERITIES,
  snakeCase,
} from '@tare/analysis';
import { TARE_VERSION } from '@tare/schema';
import { countRejects, type HostSummary, listHostStatuses, type SeriesState, type Store } from '@tare/store';
import * as z from 'zod';
import { commonSubject, findProblems, type RankedProblem } from '../problems/problems.ts';
import type { Reader } from '../query/declaration.ts';
import { regressionsIn } from '../query/drift.ts';
import { DRIFT_KINDS } from '../query/drift-events.ts';
import { FILTER, type Filter, hostMatcher, OWN_SOURCES, type Scope, scopeOf, TODAY } from '../query/filter.ts';
import { choicesParameter } from '../query/parameters.ts';
import { formatGauges, type Gauge, type GaugeLabels, type GaugeSample } from './gauge.ts';
import { usageGauges } from './usage-gauges.ts';

export const metricsQuerySchema = z.strictObject({
  ...FILTER,
  metric: choicesParameter('figures to give beside the headline ones', [...METRIC_NAMES, 'all']),
});

function gaugeOf(name: string, help: string, samples: GaugeSample[]): Gauge {
  return { name, help, samples };
}

interface Device {
  series: SeriesState;
  assignment: CohortAssignment;
  labels: GaugeLabels;
}

/** A device and API that has both a measured report and a vendor's dump would give the same labels twice. */
function devicesOf({ snapshot, series, setupIds, cohortOf }: Scope): Device[] {
  const isInScope = ({ latest }: SeriesState): boolean => setupIds.has(latest.setup.id);
  const isShadowed = ({ deviceKey, latest: { setup } }: SeriesState): boolean =>
    setup.source === 'imported' &&
    (snapshot.devices.get(deviceKey) ?? []).some(
      (other) => isInScope(other) && other.latest.setup.source !== 'imported' && other.latest.setup.api === setup.api,
    );
  return series
    .filter((one) => isInScope(one) && !isShadowed(one))
    .map((one) => {
      const assignment = cohortOf((one.latestClean ?? one.latest).setup);
      const labels = { host: one.host, device: one.deviceKey, api: assignment.cohort.api };
      return { series: one, assignment, labels };
    });
}

function figureGauge(metric: MetricName, devices: Device[]): Gauge {
  const name = `tare_device_${snakeCase(metric)}`;
  const samples = devices.map(({ labels, series }): GaugeSample => [labels, series.latestClean?.figures[metric]]);
  return gaugeOf(name, `${METRICS[metric].label}, by the latest clean report that has it.`, samples);
}

function deviceGauges(devices: Device[], metrics: MetricName[]): Gauge[] {
  const infoOf = ({ labels, series, assignment }: Device): GaugeSample => {
    const { model, vendor, driver, ecc, source } = assignment.cohort;
    return [{ ...labels, id: series.deviceId, model, vendor, driver, ecc, source }, 1];
  };
  const boundsOf = ({ labels, series: { latestClean: reading } }: Device): GaugeSample[] => {
    const bounded = metrics.filter((metric) => reading && exceptionOf(reading, metric).isLowerBound);
    return bounded.map((metric) => [{ ...labels, metric }, 1]);
  };
  return [
    gaugeOf('tare_device_info', 'What the device is and runs under.', devices.map(infoOf)),
    gaugeOf(
      'tare_device_advertised_bytes',
      'The size on the box.',
      devices.map(({ labels, assignment }) => [labels, assignment.model.advertisedBytes]),
    ),
    ...metrics.map((metric) => figureGauge(metric, devices)),
    gaugeOf('tare_device_lower_bound', 'The card may give more than this figure says.', devices.flatMap(boundsOf)),
    gaugeOf(
      'tare_device_last_clean_report_timestamp_seconds',
      'When the card last had a clean run.',
      devices.map(({ labels, series: { latestClean } }) => [
        labels,
        latestClean && Math.floor(latestClean.measuredAtMs / 1000),
      ]),
    ),
    gaugeOf(
      'tare_device_finding',
      'A finding that stands.',
      devices.flatMap(({ labels, series }) => series.flags.map((code): GaugeSample => [{ ...labels, code }, 1])),
    ),
  ];
}

function hostGauges(store: Store, filter: Filter, agents: HostSummary[]): Gauge[] {
  const isWanted = hostMatcher(store, filter);
  const hosts = agents
    .filter(({ name, status }) => !['new', 'revoked', 'retired'].includes(status) && isWanted(name))
    .map((host) => ({ labels: { host: host.name }, ...host }));
  return [
    gaugeOf(
      'tare_host_up',
      "Whether the agent's heartbeats arrive, or its next scheduled run is not yet late.",
      hosts.map(({ labels, status }) => [labels, Number(status === 'online' || status === 'scheduled')]),
    ),
    gaugeOf(
      'tare_host_problem',
      'Whether the agent reports a problem, such as a full disk, or several machines use its join file.',
      hosts.map(({ labels, problem, duplicates }) => [labels, Number(problem !== null || duplicates.length > 0)]),
    ),
  ];
}

function problemGauges(
  store: Store,
  { source = OWN_SOURCES, host, device, label }: Filter,
  agents: HostSummary[],
): Gauge[] {
  const problems = findProblems(store, { source, host, device, label }, Date.now(), agents);
  const sampleOf = (problem: RankedProblem): GaugeSample => {
    const { id, code, severity, acknowledged } = problem;
    const { host, deviceKey: device } = commonSubject(problem);
    return [{ id, code, severity, host, device }, Number(!acknowledged)];
  };
  const countOf = (severity: string): number =>
    problems.filter((one) => one.severity === severity && !one.acknowledged).length;
  return [
    gaugeOf('tare_problem', 'A problem: 1 while it is open, and 0 once it is acknowledged.', problems.map(sampleOf)),
    gaugeOf(
      'tare_problems_open',
      'Problems that are not acknowledged.',
      SEVERITIES.map((severity) => [{ severity }, countOf(severity)]),
    ),
  ];
}

export function prometheusText(store: Store, query: z.output<typeof metricsQuerySchema>, reader?: Reader): string {
  const { metric: asked = [], ...filter } = query;
  const metrics = METRIC_NAMES.filter(
    (name) => METRICS[name].isHeadline || asked.includes(name) || asked.includes('all'),
  );
  const regressions = regressionsIn(store, filter);
  const agents = listHostStatuses(store);
  const gauges = [
    gaugeOf('tare_build_info', 'The version of Tare.', [[{ version: TARE_VERSION }, 1]]),
    ...hostGauges(store, filter, agents),
    ...problemGauges(store, filter, agents),
    gaugeOf('tare_rejects', 'Rejected messages that are still kept.', [[{}, countRejects(store)]]),
    gaugeOf(
      'tare_drift_regressions',
      'Regressions that some device still shows.',
      DRIFT_KINDS.map((kind) => [{ kind }, regressions.filter((event) => event.kind === kind).length]),
    ),
    ...deviceGauges(devicesOf(scopeOf(store, filter, TODAY)), metrics),
    ...usageGauges(store, filter, reader),
  ];
  return formatGauges(gauges);
}

/** The same as bytes. The site sends the text, since a large buffer at each scrape sets off full collections. */
export function prometheusMetrics(...asked: Parameters<typeof prometheusText>): Buffer<ArrayBuffer> {
  return Buffer.from(prometheusText(...asked));
}
