import {
  type Machine,
  parseSimulatedCard,
  readSimulatedCard,
  type SimulatedCardInput,
  simulatedMachine,
} from '@tare/gpu';
import { InputError, type Report } from '@tare/schema';
import type { ProbeOptions, ProbeRun } from './contract.ts';
import { PROBES } from './list.ts';
import { type DiscoveredTarget, Discovery } from './runner/discovery.ts';
import { withMachine } from './runner/machines.ts';
import { runSuites } from './runner/parallel.ts';
import { inventoryOf } from './runner/suite.ts';

/** Throws an InputError for an unknown probe or a bad simulated card. */
export function checkProbeOptions({ only, simulateFile }: ProbeOptions): void {
  const names = PROBES.map(({ name }) => name);
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined) throw new InputError(`there is no probe "${unknown}". The probes are ${names.join(', ')}`);
  if (simulateFile) readSimulatedCard(simulateFile);
}

/** Probes each device through each API. The APIs take turns, and within one the cards run side by side. */
export async function probeMachine(machine: Machine, options: ProbeOptions): Promise<ProbeRun> {
  const discovery = new Discovery(machine, options);
  const { skipped } = discovery;
  const reports: Report[] = [];
  const software: DiscoveredTarget[] = [];
  const apis = [...new Set(options.apis ?? machine.apis)];
  // The later APIs' processes boot while the first one's is at work.
  const sessions = new Map(apis.filter((api) => machine.apis.includes(api)).map((api) => [api, machine.start(api)]));
  for (const api of apis) {
    if (!sessions.has(api)) {
      skipped.push({ api, reason: `the simulated card's API is ${machine.apis.join(', ')}` });
      continue;
    }
    const discovered = await discovery.targetsOf(api, sessions.get(api));
    software.push(...discovered.filter(({ target }) => target.device.kind === 'software'));
    const gpus = discovered.filter(({ target }) => target.device.kind !== 'software');
    reports.push(...(await runSuites(machine, gpus, options)));
  }

  if (options.software || !discovery.hasGpu) {
    reports.push(...(await runSuites(machine, software, options)));
  } else {
    for (const { target } of software) {
      skipped.push({ api: target.api, reason: `${target.listed.name} is a CPU, which --software probes too` });
    }
  }
  for (const card of options.apis ? [] : discovery.cards) {
    if (!discovery.isWanted(card.device) || reports.some(({ device }) => device.id === card.device.id)) continue;
    const inventory = inventoryOf(machine, card.device, card);
    reports.push(inventory);
    options.onReport?.(inventory);
  }
  return { reports, skipped, faults: await discovery.readFaults() };
}

export function runProbes(options: ProbeOptions = {}): Promise<ProbeRun> {
  checkProbeOptions(options);
  return withMachine(options, (machine) => probeMachine(machine, options));
}

/** As `runProbes`, but Ctrl-C or a failing monitor costs only the reports under way: the rest come with the `error`. */
export async function runProbesKeepingReports(options: ProbeOptions): Promise<ProbeRun & { error?: unknown }> {
  const reports: Report[] = [];
  const onReport = (report: Report): void => {
    reports.push(report);
    options.onReport?.(report);
  };
  try {
    return await runProbes({ ...options, onReport });
  } catch (error) {
    if (reports.length === 0) throw error;
    return { reports, skipped: [], faults: [], error };
  }
}

export interface Simulation {
  /** The host's name, or more of its facts. */
  host?: string | Partial<Report['host']>;
  measuredAt?: string;
  only?: string[];
  force?: boolean;
}

/** The real probes' report on a simulated card, as if it sat in another host at another time. */
export async function simulateReport(
  card: SimulatedCardInput,
  { host, measuredAt, ...options }: Simulation = {},
): Promise<Report> {
  const facts = typeof host === 'string' ? { name: host } : host;
  const id = facts?.name ? `simulated-${facts.name}-${card.name}` : undefined;
  const { reports } = await probeMachine(simulatedMachine(parseSimulatedCard({ id, ...card })), {
    ...options,
    software: true,
  });
  const report = reports[0] as Report;
  return {
    ...report,
    measuredAt: measuredAt ?? report.measuredAt,
    host: { ...report.host, machineId: null, ...facts },
  };
}
