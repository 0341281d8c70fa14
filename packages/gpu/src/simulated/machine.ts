import { createHash } from 'node:crypto';
import { type Holder, MiB } from '@tare/schema';
import { type Child, startChild } from '../child-process.ts';
import type { Device, ListedDevice } from '../device.ts';
import { localDeviceId, unknownDevice } from '../identity.ts';
import type { Machine, Session } from '../machine.ts';
import type { CardReading, CardUsage, Load } from '../monitors/monitor.ts';
import type { SimulatedCard } from './card.ts';
import { SimulatedDevice } from './device.ts';
import { SimulatedMemory } from './memory.ts';

/** Above Linux's highest process id, so that no real process is taken for a modelled one. */
const FIRST_PID = 2 ** 22 + 1;
const SHARE_OF_PIN_RATE = 0.92;

function listingOf(card: SimulatedCard): ListedDevice {
  return {
    index: 0,
    name: card.name,
    vendor: card.vendor,
    driver: card.driver,
    kind: card.kind ?? (card.totalBytes === null ? 'integrated' : 'discrete'),
    uuid: null,
    pciAddress: null,
    ecc: card.ecc ?? null,
    watchdog: card.display,
    computeUnits: null,
    cacheBytes: null,
    visibleBytes: card.apiVisibleBytes ?? card.totalBytes,
    claimedMaxAllocationBytes: card.claimedMaxAllocationBytes ?? null,
  };
}

function readingOf(card: SimulatedCard, usage: CardUsage): CardReading {
  const { name, vendor, driver, kind, ecc } = listingOf(card);
  return {
    device: {
      ...unknownDevice(card.id ?? localDeviceId('simulated', name)),
      ...{ name, vendor, driver, kind, ecc, display: card.display },
      kernelModule: card.kernelModule ?? null,
      firmware: card.firmware ?? null,
      partition: card.partition ? { parentId: null, ...card.partition } : null,
      pinBandwidthBytesPerSecond: Math.round(card.bandwidthBytesPerSecond / SHARE_OF_PIN_RATE),
    },
    totalBytes: card.totalBytes,
    reservedBytes: card.totalBytes === null ? null : card.reservedBytes,
    idleAllowanceBytes: 64 * MiB,
    utilizationShare: card.utilizationPercent === undefined ? null : card.utilizationPercent / 100,
    health: card.health,
    ...usage,
  };
}

function loadOf(card: SimulatedCard, usage: CardUsage): Load {
  const { device, utilizationShare } = readingOf(card, usage);
  const throttleReasons = card.health?.throttleReasons ?? null;
  return { deviceId: device.id, utilizationShare, powerWatts: card.powerWatts ?? null, throttleReasons, ...usage };
}

/** A host with one modelled card. A fault hangs or kills a real child, at the first allocation of a MiB or more. */
export function simulatedMachine(card: SimulatedCard): Machine {
  const memory = new SimulatedMemory(card);
  const draw = createHash('sha256').update(`${card.seed}`).digest().readInt32LE() / 2 ** 31;
  const [name, kind] = card.display ? (['desktop', 'graphics'] as const) : (['another job', 'compute'] as const);
  const others: Holder[] = card.otherProcessBytes
    ? [{ pid: FIRST_PID, name, user: null, kind, bytes: card.otherProcessBytes }]
    : [];
  const sessions: Session[] = [];
  const usage = (): CardUsage => ({
    usedBytes: card.totalBytes === null ? null : card.otherProcessBytes + memory.usedBytes,
    holders: others,
  });

  const start = (): Session => {
    let device: SimulatedDevice | undefined;
    let child: Child | undefined;
    const session: Session = {
      pid: FIRST_PID + sessions.length + 1,
      list: async () => [listingOf(card)],
      async open(): Promise<Device> {
        device = new SimulatedDevice(card, memory, 1 + card.noise * draw);
        const { fault } = card;
        if (fault) {
          const allocate = device.allocate.bind(device);
          device.allocate = async (bytes): Promise<number | null> => {
            if (bytes < MiB) return allocate(bytes);
            child = startChild();
            await child.call.suffer(fault);
            return null;
          };
        }
        return device;
      },
      async end(): Promise<void> {
        device?.close();
        await child?.kill();
      },
    };
    sessions.push(session);
    return session;
  };

  return {
    source: 'simulated',
    apis: [card.api],
    readCards: async () => [readingOf(card, usage())],
    readUsage: async () => usage(),
    readLoads: async () => ({ loads: [loadOf(card, usage())], xids: [] }),
    readConditions: async () => null,
    findFftLibrary: async () => null,
    start,
    async close(): Promise<void> {
      await Promise.all(sessions.map((session) => session.end()));
    },
  };
}
