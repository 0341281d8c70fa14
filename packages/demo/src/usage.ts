// Stands in for the agents' sampling. Its records go through the same function as theirs.
import { overlapMs, startsIn, TIER_MS, type TimeRange } from '@tare/analysis';
import {
  type Heartbeat,
  roundDown,
  USAGE_SCHEMA_VERSION,
  USAGE_SPAN_MS,
  type UsageJob,
  type UsageRecord,
  type UsageSpan,
  usageRecordId,
} from '@tare/schema';
import { addUsage, pruneUsage, type Store } from '@tare/store';
import type { DemoHost } from './fleet.ts';
import { type DemoJob, type LabCard, planJobs } from './jobs.ts';

const DAYS = 14;
const SAMPLE_DAYS = 1;
const SAMPLE_MS = 5000;
/** This host's agent runs in a container, where the driver lists no processes. */
const CONTAINER_HOST = 'infer-02';
const IDLE_WATTS = 25;
const FULL_WATTS = 300;

export interface WatchedHost {
  name: string;
  cards: LabCard[];
  jobs: DemoJob[];
}

function spanOf(range: TimeRange, job: DemoJob | undefined, period: TimeRange): UsageSpan {
  const lengthMs = range.toMs - range.fromMs;
  const heldBytes = job?.peakBytes ?? 0;
  const percent = (job?.utilizationPercent ?? 0) * (0.95 + 0.05 * Math.sin(range.fromMs));
  const watts = IDLE_WATTS + (percent / 100) * (FULL_WATTS - IDLE_WATTS);
  return {
    fromMs: range.fromMs - period.fromMs,
    toMs: range.toMs - period.fromMs,
    busyMs: percent > 0 ? lengthMs : 0,
    heldIdleMs: job && percent === 0 ? lengthMs : 0,
    peakBytes: heldBytes,
    meanBytes: heldBytes,
    peakUtilizationPercent: Math.min(100, 1.1 * percent),
    meanUtilizationPercent: percent,
    peakPowerWatts: 1.1 * watts,
    meanPowerWatts: watts,
  };
}

function spansOf(jobs: DemoJob[], period: TimeRange): UsageSpan[] {
  const edgesMs = [
    period.fromMs,
    period.toMs,
    ...startsIn(period, 'hour'),
    ...jobs.flatMap((job) => [job.fromMs, job.toMs]),
  ];
  const cutsMs = [...new Set(edgesMs)].filter((ms) => ms >= period.fromMs && ms <= period.toMs).sort((a, b) => a - b);
  return cutsMs.slice(1).map((toMs, index) => {
    const range = { fromMs: cutsMs[index] as number, toMs };
    return spanOf(
      range,
      jobs.find((job) => overlapMs(job, range) > 0),
      period,
    );
  });
}

function usageJobOf(job: DemoJob, period: TimeRange, hasSlurm: boolean): UsageJob {
  const { number, user, process, framework, peakBytes, utilizationPercent } = job;
  const heldMs = overlapMs(job, period);
  const firstSeenMs = Math.max(0, job.fromMs - period.fromMs);
  const memory = { peakBytes, meanBytes: peakBytes, largestRiseBytes: null };
  return {
    id: `${number}`,
    user,
    process,
    framework,
    fixedShare: null,
    foundRunning: false,
    scheduler: hasSlurm ? 'slurm' : null,
    schedulerJob: hasSlurm ? `${number}` : null,
    firstSeenMs,
    lastSeenMs: firstSeenMs + heldMs,
    ended: job.toMs <= period.toMs,
    cards: job.cards.map(({ device }) => ({
      deviceId: device.id,
      heldMs,
      busyMs: utilizationPercent > 0 ? heldMs : 0,
      ...memory,
    })),
  };
}

/** One record for any period. An agent's are of minutes, and weeks of those would take too long to add. */
export function simulateRecord({ name, cards, jobs: all }: WatchedHost, period: TimeRange): UsageRecord {
  const jobs = all.filter((job) => overlapMs(job, period) > 0);
  const listsProcesses = name !== CONTAINER_HOST;
  return {
    kind: 'usage',
    schemaVersion: USAGE_SCHEMA_VERSION,
    id: usageRecordId('simulated', period.fromMs),
    measuredAt: new Date(period.toMs).toISOString(),
    durationMs: period.toMs - period.fromMs,
    sampleMs: SAMPLE_MS,
    source: 'simulated',
    os: 'linux',
    cards: cards.map((card) => {
      const { device, totalBytes, reservedBytes } = card;
      const own = jobs.filter((job) => job.cards.includes(card));
      return { device, totalBytes, reservedBytes, listsProcesses, spans: spansOf(own, period) };
    }),
    jobs: listsProcesses ? jobs.map((job) => usageJobOf(job, period, cards.length > 2)) : [],
  };
}

/** Gives the hosts two weeks of usage, which end as their heartbeats say. What it returns watches on from there. */
export function simulateUsage(store: Store, heartbeats: Map<DemoHost, Pick<Heartbeat, 'cards'>>): () => void {
  let nowMs = Date.now();
  const fromMs = roundDown(nowMs, TIER_MS.day) - DAYS * TIER_MS.day;
  const hosts = [...heartbeats].map(([{ name, silentDays = 0 }, heartbeat]) => {
    // Tare has no monitor for Intel's cards.
    const cards = heartbeat.cards.filter(({ device }) => device.vendor !== 'intel');
    const toMs = Math.round(nowMs - silentDays * TIER_MS.day);
    return { name, cards, jobs: planJobs(cards, { fromMs, toMs }), silentFromMs: silentDays ? toMs : Infinity };
  });
  const watch = (period: TimeRange): void => {
    const arrivals = hosts
      .filter(({ silentFromMs }) => silentFromMs > period.fromMs)
      .map((host) => {
        const record = simulateRecord(host, { ...period, toMs: Math.min(period.toMs, host.silentFromMs) });
        return { agent: host.name, record };
      });
    addUsage(store, arrivals);
  };

  // The last day comes first, so that pruning has something to count from, and the rest is stored by the hour alone.
  const lastDayMs = roundDown(nowMs - SAMPLE_DAYS * TIER_MS.day, TIER_MS.hour);
  watch({ fromMs: lastDayMs, toMs: nowMs });
  Array.from(pruneUsage(store, { sampleDays: SAMPLE_DAYS, hourDays: 365 }, nowMs));
  watch({ fromMs, toMs: lastDayMs });

  return () => {
    const period = { fromMs: nowMs, toMs: Date.now() };
    if (period.toMs - period.fromMs < USAGE_SPAN_MS) return;
    watch(period);
    nowMs = period.toMs;
  };
}
