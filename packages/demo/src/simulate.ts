import { setImmediate } from 'node:timers/promises';
import { countOf } from '@tare/analysis';
import { simulateReport } from '@tare/probes';
import { GiB, type Heartbeat, parseWorkload, type Report, TARE_VERSION } from '@tare/schema';
import {
  addAgent,
  addReports,
  listRequests,
  recordHeartbeat,
  type Store,
  saveWorkload,
  writeLabels,
} from '@tare/store';
import { cardAt, DEMO_HOSTS, DEMO_WORKLOADS, type DemoHost, kernelAt } from './fleet.ts';
import { simulateUsage } from './usage.ts';

const DAY_MS = 86_400_000;
const DAYS_BETWEEN_PROBES = 28;
const HEARTBEAT_SECONDS = 30;
/** The past needs only the figures that history and drift follow. */
const PAST_PROBES = ['context', 'capacity', 'largest-allocation', 'bandwidth', 'arithmetic', 'matrix'];

let runs = 0;

async function probeHost(store: Store, host: DemoHost, daysAgo: number, only?: string[]): Promise<Report[]> {
  const reports: Report[] = [];
  const measuredAt = new Date(Date.now() - daysAgo * DAY_MS).toISOString();
  const facts = {
    name: host.name,
    os: 'linux',
    osRelease: 'Simulated Linux',
    kernel: kernelAt(daysAgo),
    memoryBytes: host.cards * 128 * GiB,
  };
  // Its first cards are the busy ones, which an agent leaves alone.
  for (let index = daysAgo === 0 ? (host.busyCards ?? 0) : 0; index < host.cards; index++) {
    for (const api of host.apis) {
      reports.push(
        await simulateReport({ ...cardAt(host, index, api, daysAgo), seed: ++runs }, { host: facts, measuredAt, only }),
      );
    }
  }
  addReports(store, { origin: 'agent', agent: host.name }, reports);
  return reports;
}

function heartbeatOf({ busyCards = 0, apis, health = [] }: DemoHost, reports: Report[]): Omit<Heartbeat, 'sentAt'> {
  const cards = reports
    .filter(({ api }) => api === apis[0])
    .map(({ device, memory: { totalBytes, reservedBytes } }, index) => {
      const usedBytes = index < busyCards ? Math.floor(((totalBytes ?? 0) * 0.8) / GiB) * GiB : 0;
      const holders =
        usedBytes > 0
          ? [{ pid: 4100 + index, name: 'python3', user: null, kind: 'compute' as const, bytes: usedBytes }]
          : [];
      return {
        device,
        totalBytes,
        reservedBytes,
        usedBytes,
        holders,
        findings: index === 0 ? health : [],
        occupancy: usedBytes > 0 ? ('busy' as const) : ('idle' as const),
      };
    });
  const { host } = reports[0] as Report;
  return {
    version: TARE_VERSION,
    intervalSeconds: HEARTBEAT_SECONDS,
    host,
    cards,
    activity: 'simulated',
    problem: null,
    spooledReports: 0,
    finishedRequestId: null,
  };
}

/** Runs the real probes on a year of simulated cards. What it returns stands in for their agents, each time it is called. */
export async function simulateFleet(store: Store, signal: AbortSignal): Promise<() => Promise<void>> {
  const heartbeats = new Map<DemoHost, Omit<Heartbeat, 'sentAt'>>();
  for (const host of DEMO_HOSTS) {
    // Simulated probes never wait, so Ctrl-C needs a turn of its own.
    await setImmediate();
    if (signal.aborted) break;
    addAgent(store, { name: host.name, publicKey: 'simulated', local: false });
    writeLabels(store, host.name, [['room', host.cards > 2 ? 'machine-room' : 'office']]);
    const lastDaysAgo = Math.ceil(host.silentDays ?? 0) + 0.2;
    for (let daysAgo = 364.2; daysAgo > lastDaysAgo + 1; daysAgo -= DAYS_BETWEEN_PROBES)
      await probeHost(store, host, daysAgo, PAST_PROBES);
    heartbeats.set(host, heartbeatOf(host, await probeHost(store, host, lastDaysAgo)));
  }
  for (const workload of DEMO_WORKLOADS) saveWorkload(store, parseWorkload(workload));

  const startMs = Date.now();
  const watchCards = simulateUsage(store, heartbeats);
  return async () => {
    watchCards();
    for (const [host, heartbeat] of heartbeats) {
      const request = host.silentDays ? undefined : listRequests(store).find(({ agent }) => agent === host.name);
      const busyCards = host.busyCards ?? 0;
      if (request) await probeHost(store, host, 0);
      const requestOutcome = `Measured ${countOf(host.cards - busyCards, 'idle card')}, and left ${busyCards} busy alone.`;
      const atMs = host.silentDays ? startMs - host.silentDays * DAY_MS : Date.now();
      recordHeartbeat(
        store,
        host.name,
        { ...heartbeat, sentAt: new Date(atMs).toISOString(), finishedRequestId: request?.id ?? null, requestOutcome },
        atMs,
      );
    }
  };
}
