import { randomUUID } from 'node:crypto';
import { describeUse, findingsOf, healthFindingsOf } from '@tare/analysis';
import { type CardReading, ChildEndedError, type Machine } from '@tare/gpu';
import { type DeviceInfo, messageOf, parseReport, REPORT_SCHEMA_VERSION, type Report } from '@tare/schema';
import type { Bench } from '../bench/bench.ts';
import { sumOf } from '../bench/memory.ts';
import type { ProbeOptions } from '../contract.ts';
import { DEVICE_PROBES, INVENTORY } from '../list.ts';
import { type Probe, type ProbeFigures, SUITE_VERSION } from '../probe.ts';
import { Skip } from '../skip.ts';
import { CardLease } from './card-lease.ts';
import { DeadlineError } from './deadline.ts';
import type { DiscoveredTarget } from './discovery.ts';
import { describeHost, tellingEnvironment } from './host.ts';
import type { HostShare } from './host-share.ts';
import { occupancyOf } from './occupancy.ts';
import { CardFaultError, IntrusionError } from './process-watcher.ts';
import type { Target } from './targets.ts';

const MAX_HOLDERS = 256;
const MAX_REASON_LENGTH = 1000;
/** A probe's extra processes boot during this many probes before it, and not while all cards' first processes do. */
const BOOT_AHEAD_PROBES = 2;

/** The inventory: a report that needs no device opened. With no target, no API reaches the card. */
export function inventoryOf(machine: Machine, device: DeviceInfo, card: CardReading | null, target?: Target): Report {
  const visibleBytes = target?.listed.visibleBytes ?? null;
  const holders = card?.holders ?? [];
  const report = parseReport({
    schemaVersion: REPORT_SCHEMA_VERSION,
    id: randomUUID(),
    measuredAt: new Date().toISOString(),
    source: machine.source,
    api: target?.api,
    suiteVersion: SUITE_VERSION,
    host: describeHost(),
    device,
    environment: machine.source === 'measured' ? tellingEnvironment() : {},
    holders: holders.slice(0, MAX_HOLDERS),
    memory: {
      // What an API shows of shared memory is a share of the host's, and no size of a card.
      totalBytes: card?.totalBytes ?? (device.kind === 'discrete' ? visibleBytes : null),
      reservedBytes: card?.reservedBytes,
      otherProcessBytes: card?.usedBytes,
      apiVisibleBytes: visibleBytes,
      claimedMaxAllocationBytes: target?.listed.claimedMaxAllocationBytes,
    },
    probes: [{ name: INVENTORY.name, methodVersion: INVENTORY.methodVersion, status: 'ok' }],
    findings: healthFindingsOf(card?.health),
  });
  if (card && occupancyOf(card) === 'busy') {
    report.findings.push({
      code: 'busy',
      message: `The card is in use: ${describeUse(card.usedBytes, holders)}.`,
      advice: 'Tare ends no process. If these are left over from a dead job, their owner can; then probe again.',
    });
  }
  return report;
}

function addFigures(report: Report, { memory, costs, speed, lowerBounds, ...wholes }: ProbeFigures): void {
  if (lowerBounds) report.lowerBounds = [...(report.lowerBounds ?? []), ...lowerBounds];
  Object.assign(report.memory, memory);
  Object.assign(report.costs, costs);
  Object.assign(report.speed, speed);
  Object.assign(report, wholes);
}

/** Runs the probes in turn on one open device. */
class Suite {
  private bench: Bench | undefined;
  /** Why the remaining probes are skipped. */
  obstacle: string | null;

  constructor(
    private readonly lease: CardLease,
    private readonly report: Report,
    private readonly options: ProbeOptions,
    private readonly host: HostShare,
  ) {
    this.obstacle = lease.obstacle;
  }

  async run(probe: Probe, onStart: () => void): Promise<void> {
    const { name, methodVersion } = probe;
    if (this.obstacle) {
      this.report.probes.push({ name, methodVersion, status: 'skipped', reason: this.obstacle });
      return;
    }
    try {
      const seconds = await this.inTurn(probe, async () => {
        onStart();
        const startMs = performance.now();
        addFigures(this.report, await this.lease.guard(this.measure(probe)));
        return Math.round(performance.now() - startMs) / 1000;
      });
      this.report.probes.push({ name, methodVersion, status: 'ok', seconds });
    } catch (error) {
      this.options.signal?.throwIfAborted();
      this.report.probes.push({ name, methodVersion, ...this.explain(name, error) });
    }
  }

  /** The wait for the other cards has no deadline, since their probes have. A newcomer ends it at once. */
  private inTurn<Result>({ runsAlone }: Probe, work: () => Promise<Result>): Promise<Result> {
    const unlessStopped = (): Promise<Result> => {
      this.lease.stopSignal.throwIfAborted();
      return work();
    };
    const isAlone = runsAlone === 'always' || (runsAlone === 'unattended' && this.options.unattended);
    const result = isAlone ? this.host.runAlone(unlessStopped) : this.host.runBesideOthers(unlessStopped);
    return this.lease.guard(result, Infinity);
  }

  private async measure(probe: Probe): Promise<ProbeFigures> {
    this.bench ??= await this.lease.openBench(this.report, this.host);
    try {
      return await probe.run(this.bench);
    } finally {
      await this.bench.memory.freeAll();
      await this.lease.cleanUpAfterProbe();
    }
  }

  private explain(name: string, error: unknown): { status: 'skipped' | 'failed'; reason: string } {
    const reason = messageOf(error).slice(0, MAX_REASON_LENGTH);
    if (error instanceof Skip) {
      // The card could not be proven, which holds for every probe.
      if (!this.bench) this.obstacle = reason;
      return { status: 'skipped', reason };
    }
    if (error instanceof IntrusionError) {
      this.obstacle = 'another process came to the card';
      this.report.findings.push({
        code: 'interrupted',
        message: `Tare freed the card during the ${name} probe, because of ${reason}.`,
        advice: 'This run stays out of comparisons. Probe again when the card is idle.',
      });
      return { status: 'skipped', reason: this.obstacle };
    }
    // A driver that has hung or crashed once is not tried again on someone's machine.
    const isFatal =
      !this.bench || [DeadlineError, ChildEndedError, CardFaultError].some((kind) => error instanceof kind);
    if (isFatal) this.obstacle = `the device was lost in the ${name} probe`;
    return { status: 'failed', reason };
  }
}

export async function runSuite(
  machine: Machine,
  { target, listingProcess }: DiscoveredTarget,
  options: ProbeOptions,
  host: HostShare,
): Promise<Report> {
  const lease = await CardLease.acquire(machine, target, options, listingProcess);
  try {
    const { api, device, listed } = target;
    const report = inventoryOf(machine, device, lease.card, target);
    const suite = new Suite(lease, report, options, host);
    const probes = DEVICE_PROBES.filter(({ name }) => options.only?.includes(name) ?? true);
    const run = { deviceName: device.name ?? listed.name, device, api, totalCount: probes.length };
    for (const [doneCount, probe] of probes.entries()) {
      const soon = probes.slice(doneCount, doneCount + 1 + BOOT_AHEAD_PROBES);
      if (!suite.obstacle) lease.bootProcesses(sumOf(soon.map(({ extraProcesses = 0 }) => extraProcesses)));
      await suite.run(probe, () => options.onProgress?.({ ...run, probe: probe.name, doneCount }));
    }
    return parseReport({ ...report, findings: [...report.findings, ...findingsOf(report)] });
  } finally {
    await lease.release();
  }
}
