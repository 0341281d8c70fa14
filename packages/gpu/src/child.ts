// The only process that loads native GPU code. Its parent calls the functions below, and ends it with SIGKILL.
import type { Api, Conditions, DriverFault } from '@tare/schema';
import { createBirpc } from 'birpc';
import { loadCufft } from './cuda/cufft.ts';
import type { Device, DeviceTraits, Driver, ListedDevice } from './device.ts';
import type { Loads } from './machine.ts';
import { amdgpuMonitor } from './monitors/amdgpu.ts';
import type { CardReading, CardUsage, Monitor, MonitoredCard, MonitoredCards } from './monitors/monitor.ts';
import { nvmlCards } from './monitors/nvml.ts';
import { factsOf, type ProcessFacts } from './monitors/processes.ts';
import { loadLibrary } from './native.ts';

const DRIVERS: Record<Api, () => Promise<Driver>> = {
  cuda: async () => (await import('./cuda/driver.ts')).cudaDriver,
  opencl: async () => (await import('./opencl/driver.ts')).openClDriver,
  webgpu: async () => (await import('./webgpu/driver.ts')).webGpuDriver,
};
const MONITORS: Monitor[] = [nvmlCards, amdgpuMonitor];

let found: MonitoredCards[] | undefined;
let device: Device | undefined;

function monitored(): MonitoredCards[] {
  found ??= MONITORS.map((monitor) => monitor());
  return found;
}

const allCards = (): MonitoredCard[] => monitored().flatMap(({ cards }) => cards);
const cardOf = (deviceId: string): MonitoredCard | undefined => allCards().find(({ id }) => id === deviceId);

const functions = {
  readCards: (): CardReading[] =>
    allCards()
      .map((card) => card.read())
      .filter(({ fault }) => fault?.code !== 'card-lost'),
  readFaults(): DriverFault[] {
    const faults = [
      ...monitored().flatMap((monitor) => monitor.faults),
      ...allCards().flatMap((card) => card.usage().fault ?? []),
    ];
    // Every slice of a lost card tells of the same loss.
    return [...new Map(faults.map((fault) => [fault.message, fault])).values()];
  },
  readUsage: (deviceId: string): CardUsage => cardOf(deviceId)?.usage() ?? { usedBytes: null, holders: null },
  readLoads: (): Loads => ({
    loads: allCards().map((card) => card.load()),
    // After the loads, so that the last event of a job is taken before its card shows as idle.
    xids: monitored().flatMap((monitor) => monitor.takeXids?.() ?? []),
  }),
  readProcesses: (pids: number[], holderPids: number[]): (ProcessFacts | null)[] =>
    pids.map((pid) => factsOf(pid, holderPids)),
  readConditions: (deviceId: string): Conditions | null => cardOf(deviceId)?.conditions() ?? null,
  findFftLibrary: (): string | null => loadCufft()?.name ?? null,

  list: async (api: Api): Promise<ListedDevice[]> => (await DRIVERS[api]()).list(),
  async open(api: Api, index: number): Promise<{ traits: DeviceTraits; methods: string[] }> {
    device = await (await DRIVERS[api]()).open(index);
    return { traits: device.traits, methods: Object.getOwnPropertyNames(Object.getPrototypeOf(device)) };
  },
  callDevice: (method: string, args: unknown[]): unknown => Reflect.get(device as Device, method).apply(device, args),

  /** What a faulty driver does to a process, for the simulated card. */
  suffer(fault: 'hang' | 'crash'): void {
    if (fault === 'crash') process.kill(process.pid, 'SIGKILL');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  },
};
export type ChildFunctions = typeof functions;

// A child stuck in a driver never sees its channel close, so Linux is asked to kill it when its parent dies.
const [PR_SET_PDEATHSIG, SIGKILL] = [1, 9];
loadLibrary({ linux: ['libc.so.6'] })?.func('int prctl(int option, unsigned long signal)')(PR_SET_PDEATHSIG, SIGKILL);
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
// Ctrl-C and systemd signal the whole group. Dying first would look like a crash to the parent, which ends us anyway.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});

createBirpc(functions, { post: (data) => process.send?.(data), on: (listener) => process.on('message', listener) });
