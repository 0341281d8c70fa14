import { describeFault, isFailure, type Survey } from '@tare/probes';
import type { DeviceInfo, DriverFault, Log } from '@tare/schema';

/** The host's present faults. Each is logged when it begins. */
export class FaultWatch {
  current: DriverFault[] = [];
  /** Every card that this agent has seen, by its address. */
  private readonly seen = new Map<string | null, DeviceInfo>();

  constructor(private readonly log: Log) {}

  note({ cards, faults = [] }: Survey): void {
    const present = cards.map(({ device }) => device);
    for (const device of present) this.seen.set(device.pciAddress, device);
    const gone = [...this.seen.values()].filter(
      ({ pciAddress }) => ![...present, ...faults].some((other) => other.pciAddress === pciAddress),
    );
    const nameless = faults.filter(({ code, pciAddress }) => code === 'card-lost' && pciAddress === null);
    // The driver may give only the number of a lost card. It numbers them in the order in which it listed them.
    const named = faults.map((fault) =>
      nameless.length === gone.length ? withCard(fault, gone[nameless.indexOf(fault)]) : fault,
    );
    for (const fault of named.filter(isFailure)) {
      const isNew = !this.current.some(({ message }) => message === fault.message);
      if (isNew) this.log.warn({ code: fault.code }, describeFault(fault));
    }
    this.current = named;
  }

  /** The monitor hung or crashed. */
  noteMonitorFailure(message: string): void {
    const advice = 'See what dmesg says. A driver that hangs often has a failing card, and needs a reboot.';
    this.current = [{ code: 'driver-broken', message, advice, vendor: null, deviceId: null, pciAddress: null }];
  }
}

function withCard(fault: DriverFault, device: DeviceInfo | undefined): DriverFault {
  if (!device) return fault;
  const deviceId = device.partition?.parentId ?? device.id;
  const message = `${fault.message}. It was ${deviceId} at ${device.pciAddress}`;
  return { ...fault, message, deviceId, pciAddress: device.pciAddress };
}
