import { GiB, MiB, parseUsageRecord, type UsageRecord, usageRecordId } from '@tare/schema';

export const CARD_ID = 'GPU-11111111-2222-3333-4444-555555555555';

/** Five minutes in which an H100 was busy with 40 GiB. */
export function usageSpan(changes = {}) {
  const load = { peakUtilizationPercent: 100, meanUtilizationPercent: 90, peakPowerWatts: 650, meanPowerWatts: 600 };
  const memory = { peakBytes: 40 * GiB, meanBytes: 30 * GiB };
  return { fromMs: 0, toMs: 300_000, busyMs: 300_000, heldIdleMs: 0, ...memory, ...load, ...changes };
}

export function usageCard({ device = {}, ...changes }: Record<string, unknown> = {}) {
  return {
    device: {
      id: CARD_ID,
      name: 'NVIDIA H100 80GB HBM3',
      vendor: 'nvidia',
      driver: '580.178.04',
      ...(device as object),
    },
    totalBytes: 81_559 * MiB,
    reservedBytes: 480 * MiB,
    listsProcesses: true,
    spans: [usageSpan()],
    ...changes,
  };
}

export function usageJobCard(changes = {}) {
  const memory = { peakBytes: 40 * GiB, meanBytes: 30 * GiB, largestRiseBytes: 10 * GiB };
  return { deviceId: CARD_ID, heldMs: 300_000, busyMs: 300_000, ...memory, ...changes };
}

export function usageJob(changes = {}) {
  const times = { firstSeenMs: 0, lastSeenMs: 300_000, ended: false };
  return { id: 'job-1', user: 'ada', process: 'python', ...times, cards: [usageJobCard()], ...changes };
}

/** The record of the five minutes that begin `sequence` such periods after `startMs`. */
export function usageRecord(startMs: number, sequence: number, { run = 'run', ...changes } = {}): UsageRecord {
  return parseUsageRecord({
    kind: 'usage',
    schemaVersion: 2,
    id: usageRecordId(run, sequence),
    measuredAt: new Date(startMs + (sequence + 1) * 300_000).toISOString(),
    durationMs: 300_000,
    sampleMs: 5000,
    source: 'measured',
    os: 'linux',
    cards: [usageCard()],
    jobs: [usageJob()],
    ...changes,
  });
}
