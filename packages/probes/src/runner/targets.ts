import { type CardReading, type ListedDevice, localDeviceId, unknownDevice } from '@tare/gpu';
import type { Api, DeviceInfo } from '@tare/schema';

/** One physical device, as one API reaches it. */
export interface Target {
  api: Api;
  listed: ListedDevice;
  /** The whole list that `listed` is an entry of. */
  listing: ListedDevice[];
  /** Set in the process that opens it. */
  environment: NodeJS.ProcessEnv;
  device: DeviceInfo;
  card: CardReading | null;
  /** Set where only the counters can prove which card is open: the other cards that it might be. */
  lookalikes: CardReading[] | null;
}

const hexOf = (id: string): string => id.replace(/^[A-Z]+-/, '').replaceAll('-', '');

/** A slice's card, whose clocks, power and link it shares, or the card itself. */
export const physicalCardOf = ({ id, partition }: DeviceInfo): string => partition?.parentId ?? id;

/** An address without its domain. */
export const slotOf = (address: string | null): string | undefined => address?.slice(-7);

/** Whether an API gives only a device's name, as WebGPU does. */
export const isAnonymous = ({ uuid, pciAddress }: ListedDevice): boolean => uuid === null && pciAddress === null;

/** The devices that a listed one may be: one if its UUID or address says so, else all that look like it. */
export function candidatesFor(
  listed: ListedDevice,
  devices: DeviceInfo[],
  isMonitored: (id: string) => boolean,
): DeviceInfo[] {
  const alike = devices.filter(
    ({ vendor, kind }) => vendor === listed.vendor && (kind === 'software') === (listed.kind === 'software'),
  );
  // AMD's own OpenCL driver, which also lacks the query for a UUID, gives every card domain 0.
  const hasDomain = listed.vendor !== 'amd' || listed.uuid !== null;
  const tests = [
    ({ id }: DeviceInfo) => hexOf(id) === listed.uuid,
    // Before R470, CUDA gives a MIG slice its card's UUID.
    ({ partition }: DeviceInfo) => hexOf(partition?.parentId ?? '') === listed.uuid,
    ({ pciAddress }: DeviceInfo) =>
      pciAddress !== null &&
      (hasDomain ? pciAddress === listed.pciAddress : slotOf(pciAddress) === slotOf(listed.pciAddress)),
  ];
  const exact = tests.map((test) => alike.filter(test)).find((found) => found.length > 0);
  if (exact) return exact;
  const unplaced = alike.filter(({ pciAddress }) => pciAddress === null || listed.pciAddress === null);
  // An API may list a MIG slice under its card's name.
  const namesakes = unplaced.filter(({ name }) => name === listed.name || name?.startsWith(`${listed.name} MIG `));
  if (namesakes.length > 0 || listed.kind === 'software') return namesakes;
  // Mesa adds the chip to a card's name. A monitor covers all of its vendor's cards, whatever it calls them.
  return unplaced.filter(
    ({ id, name }) => isMonitored(id) || (name && listed.name.toLowerCase().includes(name.toLowerCase())),
  );
}

/** A device that no monitor and no earlier API has shown. Only NVIDIA's UUIDs are unique beyond one host. */
export function newDevice({ vendor, uuid, kind, pciAddress, name }: ListedDevice, twinsBefore: number): DeviceInfo {
  if (vendor === 'nvidia' && uuid)
    return unknownDevice(`GPU-${uuid.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')}`);
  return unknownDevice(
    localDeviceId(kind === 'software' ? 'software' : 'device', pciAddress ?? `${name} ${twinsBefore}`),
  );
}

/** What the monitor or an earlier API said stands, so that a card reads the same through every API. */
export function withListing(known: DeviceInfo, listed: ListedDevice): DeviceInfo {
  const facts = ['name', 'vendor', 'kind', 'pciAddress', 'ecc', 'watchdog', 'computeUnits', 'cacheBytes'] as const;
  return { ...known, ...Object.fromEntries(facts.map((fact) => [fact, known[fact] ?? listed[fact]])) };
}
