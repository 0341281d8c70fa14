// Every figure that Tare compares or follows over time. The store's columns, comparison, drift, CSV, Prometheus, the
// terminal and the pages all read this list.
import type { Report } from './report.ts';
import type { Costs, Memory } from './report-figures.ts';
import { formatBandwidth, formatBytes, formatFlops, formatLatency, KiB, MiB } from './units.ts';

const FORMATS = {
  bytes: formatBytes,
  bytesPerSecond: formatBandwidth,
  flopsPerSecond: formatFlops,
  seconds: formatLatency,
};

export interface SpeedMetric {
  label: string;
  unit: keyof typeof FORMATS;
  format: (value: number | null) => string;
  higherIsBetter: boolean;
  /** The probe that gives it. Two values are compared only if that probe's method was the same. */
  probe: string;
  /** The difference that still counts as none on one card. Drift does not judge a figure that has none. */
  tolerance?: { bytes: number } | { share: number };
  /** It explains a change of usable memory, and is no verdict by itself. */
  isCause?: boolean;
  /** It is among the few that the terminal's table and /metrics show unasked. */
  isHeadline?: boolean;
}

export interface Metric extends SpeedMetric {
  /** Where a report holds it, together with the details that belong to it. */
  field: [section: 'memory' | 'costs' | 'speed', name: string];
  read: (report: Report) => number | null;
  /** The least that the field must hold to give this value, for a CSV export, which keeps the value alone. */
  toField: (value: number) => unknown;
}

type Traits = Partial<Pick<SpeedMetric, 'tolerance' | 'isCause' | 'isHeadline' | 'higherIsBetter'>>;

function described(unit: SpeedMetric['unit'], label: string, probe: string, traits: Traits = {}): SpeedMetric {
  return { label, unit, format: FORMATS[unit], higherIsBetter: true, probe, ...traits };
}

/** Memory is exact but for the probe's smallest step, which is 4 MiB through WebGPU. */
export const MEMORY_TOLERANCE_BYTES = 4 * MiB;
const EXACT = { tolerance: { bytes: MEMORY_TOLERANCE_BYTES } };
/** A cost is the difference of two readings of the card's counter, each to a few steps. */
const COUNTED = { tolerance: { bytes: 16 * MiB } };
/** With 1% noise, two runs of one card differ by 1.4%, and by this much once in 60 million times. */
const TIMED = { tolerance: { share: 0.08 } };
/** The host link also carries other cards' traffic. A link that has lost lanes falls by half. */
const SHARED_LINK = { tolerance: { share: 0.35 } };
const HEADLINE = { isHeadline: true };
const LOSS = { higherIsBetter: false };

/** A report's `speed` has a field for each. Pageable transfers and launches measure the host's CPU, and are not judged. */
export const SPEED_METRICS = {
  copyBytesPerSecond: described('bytesPerSecond', 'Copy', 'bandwidth', TIMED),
  triadBytesPerSecond: described('bytesPerSecond', 'Triad', 'bandwidth', { ...TIMED, ...HEADLINE }),
  readBytesPerSecond: described('bytesPerSecond', 'Read', 'bandwidth', TIMED),
  writeBytesPerSecond: described('bytesPerSecond', 'Write', 'bandwidth', TIMED),
  pinnedToCardBytesPerSecond: described('bytesPerSecond', 'Host to card, pinned', 'transfer', SHARED_LINK),
  pinnedFromCardBytesPerSecond: described('bytesPerSecond', 'Card to host, pinned', 'transfer', SHARED_LINK),
  pageableToCardBytesPerSecond: described('bytesPerSecond', 'Host to card, pageable', 'transfer'),
  pageableFromCardBytesPerSecond: described('bytesPerSecond', 'Card to host, pageable', 'transfer'),
  fp32FlopsPerSecond: described('flopsPerSecond', 'FP32', 'arithmetic', { ...TIMED, ...HEADLINE }),
  fp64FlopsPerSecond: described('flopsPerSecond', 'FP64', 'arithmetic', TIMED),
  fp16FlopsPerSecond: described('flopsPerSecond', 'FP16', 'arithmetic', TIMED),
  matrixBf16FlopsPerSecond: described('flopsPerSecond', 'Matrix BF16', 'matrix', { ...TIMED, ...HEADLINE }),
  matrixFp16FlopsPerSecond: described('flopsPerSecond', 'Matrix FP16', 'matrix', TIMED),
  matrixTf32FlopsPerSecond: described('flopsPerSecond', 'Matrix TF32', 'matrix', TIMED),
  matrixFp8FlopsPerSecond: described('flopsPerSecond', 'Matrix FP8', 'matrix', TIMED),
  matrixFp64FlopsPerSecond: described('flopsPerSecond', 'Matrix FP64', 'matrix', TIMED),
  launchLatencySeconds: described('seconds', 'Launch latency', 'launch-latency', LOSS),
};
export type SpeedMetricName = keyof typeof SPEED_METRICS;
export const SPEED_METRIC_NAMES = Object.keys(SPEED_METRICS) as SpeedMetricName[];

/** A timed figure is represented by its median. A count of 0 samples says that the best and the spread are not known. */
function timed(name: SpeedMetricName): Metric {
  return {
    ...SPEED_METRICS[name],
    field: ['speed', name],
    read: ({ speed }) => speed[name]?.median ?? null,
    toField: (median) => ({ median, best: median, mean: null, spread: 0, samples: 0, pinShare: null }),
  };
}

function size(name: Extract<keyof Memory, `${string}Bytes`>, label: string, probe: string, traits?: Traits): Metric {
  return {
    ...described('bytes', label, probe, traits),
    field: ['memory', name],
    read: ({ memory }) => memory[name],
    toField: (bytes) => bytes,
  };
}

function cost<Name extends keyof Costs>(
  name: Name,
  description: SpeedMetric,
  read: (field: NonNullable<Costs[Name]>) => number | null | undefined,
  toField: (bytes: number) => Costs[Name],
): Metric {
  return {
    ...description,
    ...LOSS,
    field: ['costs', name],
    read: ({ costs: { [name]: field } }) => (field ? (read(field) ?? null) : null),
    toField,
  };
}

/** Of the sizes that the probe tries, the largest that a small card also has room for. */
const LOCAL_BYTES_PER_THREAD = 16 * KiB;

export const METRICS = {
  usableBytes: size('usableBytes', 'Usable', 'capacity', { ...EXACT, ...HEADLINE }),
  fullSpeedBytes: size('fullSpeedBytes', 'Full speed', 'capacity', EXACT),
  largestAllocationBytes: size('largestAllocationBytes', 'Largest allocation', 'largest-allocation', {
    ...EXACT,
    ...HEADLINE,
  }),
  grantedBytes: size('grantedBytes', 'Granted', 'capacity'),
  totalBytes: size('totalBytes', 'Total', 'inventory', { ...EXACT, isCause: true }),
  reservedBytes: size('reservedBytes', 'Reserved', 'inventory', { ...EXACT, ...LOSS, isCause: true }),
  contextBytes: size('contextBytes', 'Context', 'context', { ...EXACT, ...LOSS, ...HEADLINE, isCause: true }),
  otherProcessBytes: size('otherProcessBytes', 'Other processes', 'inventory', LOSS),
  ...(Object.fromEntries(SPEED_METRIC_NAMES.map((name) => [name, timed(name)])) as Record<SpeedMetricName, Metric>),
  extraContextBytes: cost(
    'extraContextBytes',
    described('bytes', 'Further context', 'extra-contexts', COUNTED),
    ([second]) => second,
    (bytes) => [bytes],
  ),
  localMemoryBytes: cost(
    'localMemory',
    described('bytes', 'Local memory at 16 KiB a thread', 'local-memory', COUNTED),
    ({ points }) => points.find(({ bytesPerThread }) => bytesPerThread === LOCAL_BYTES_PER_THREAD)?.costBytes,
    (costBytes) => ({
      points: [{ bytesPerThread: LOCAL_BYTES_PER_THREAD, costBytes }],
      // CUDA's default stack of 1 KiB is part of the context.
      residentThreads: Math.round(costBytes / (LOCAL_BYTES_PER_THREAD - KiB)),
      includedBytesPerThread: KiB,
      reclaimableBytes: null,
    }),
  ),
  allocationStepBytes: cost(
    'granularity',
    described('bytes', 'Allocation step', 'granularity'),
    ({ stepBytes }) => stepBytes,
    (stepBytes) => ({ stepBytes, sharedUpToBytes: null, sharedBlockBytes: null }),
  ),
  fftLibraryBytes: cost(
    'fft',
    described('bytes', 'FFT library', 'fft'),
    ({ libraryBytes }) => libraryBytes,
    (libraryBytes) => ({ library: 'unknown', libraryBytes, plans: [] }),
  ),
};
export type MetricName = keyof typeof METRICS;
export const METRIC_NAMES = Object.keys(METRICS) as MetricName[];

export type Figures = Record<MetricName, number | null>;

export function figuresOf(report: Report): Figures {
  const figures = {} as Figures;
  for (const name of METRIC_NAMES) figures[name] = METRICS[name].read(report);
  return figures;
}

type Sections = Record<Metric['field'][0], Record<string, unknown>>;

/** The sections of a report that give these figures, and hold nothing else. */
export function sectionsOf(figures: Partial<Figures>): Sections {
  const sections: Sections = { memory: {}, costs: {}, speed: {} };
  for (const name of METRIC_NAMES) {
    const { field, toField } = METRICS[name];
    const value = figures[name] ?? null;
    if (value !== null) sections[field[0]][field[1]] = toField(value);
  }
  return sections;
}

/** A report that names no method for a probe is of a time when the suite had one version for all. */
export function methodVersionOf({ probes, suiteVersion }: Report, metric: MetricName): number {
  const { probe } = METRICS[metric];
  // What the driver states is not measured, by any method.
  if (probe === 'inventory') return 1;
  return probes.find(({ name }) => name === probe)?.methodVersion ?? suiteVersion ?? 1;
}
