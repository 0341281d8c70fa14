import { readSpelling } from '@tare/catalog';
import { formatNumber, InputError } from '@tare/schema';
import { isUniqueUuid, UUID } from '../digest.ts';
import { type Dump, type DumpedDevice, isCutName, type Warn } from '../dump.ts';

/** A monitor knows the whole total, and an API may show less. Among the monitors, the one that says the most is first. */
const PREFERRED = [
  ...['nvidia-smi-xml', 'nvidia-smi-q', 'nvidia-smi-csv', 'nvidia-smi-table', 'amd-smi', 'rocm-smi', 'xpu-smi'],
  ...['rocminfo', 'devicequery', 'clinfo', 'vulkaninfo', 'vulkan-gpuinfo'],
];
/** Each device is held against each other one. */
const MAX_MIXED_DEVICES = 1000;
/** Two tools' totals of one card differ by its reserve or by a second heap. */
const LEAST_TOTAL_RATIO = 0.85;

/** Where several tools list one card, it stays with the tool that knows it best. */
export function withEachCardOnce(dumps: Dump[], warn: Warn): Dump[] {
  if (dumps.length < 2) return dumps;
  if (dumps.flatMap(({ devices }) => devices).length > MAX_MIXED_DEVICES) {
    throw new InputError(
      `more than ${formatNumber(MAX_MIXED_DEVICES)} devices from several tools: import each tool's output alone`,
    );
  }
  const kept: Dump[] = [];
  for (const { format, devices } of dumps.toSorted(
    (a, b) => PREFERRED.indexOf(a.format) - PREFERRED.indexOf(b.format),
  )) {
    let rest = devices;
    for (const better of kept) {
      const left = withoutCardsOf(better.devices, rest);
      if (left.length < rest.length) {
        warn(
          `${better.format} and ${format} list the same cards. Each counts once, with the figures of ${better.format}.`,
        );
      }
      rest = left;
    }
    for (const better of kept.filter((dump) => sharesVendor(dump.devices, rest))) {
      warn(`Nothing shows that the cards of ${format} are among those of ${better.format}, so they count as others.`);
    }
    if (rest.length > 0) kept.push({ format, devices: rest });
  }
  return kept;
}

const isCard = ({ parent, device }: DumpedDevice): boolean => !parent && device.kind !== 'software';

function sharesVendor(devices: DumpedDevice[], others: DumpedDevice[]): boolean {
  const vendors = new Set(devices.filter(isCard).map(({ device }) => device.vendor));
  return others.filter(isCard).some(({ device }) => vendors.has(device.vendor));
}

/** The `others` that are none of `devices`. A card of `devices` takes over a whole name that it lacks. */
function withoutCardsOf(devices: DumpedDevice[], others: DumpedDevice[]): DumpedDevice[] {
  const cards = devices.filter(isCard).map(traitsOf);
  const twins = new Map<DumpedDevice, DumpedDevice>();
  const taken = new Set<Traits>();
  for (const other of others.filter(isCard).map(traitsOf)) {
    const alike = cards.filter((card) => mayBeSame(card, other));
    // A log has many rows of one card. With no UUID or address, like cards pair off in their order.
    const twin = alike.find((card) => !taken.has(card)) ?? alike.find((card) => isPlaced(card, other));
    if (!twin) continue;
    taken.add(twin);
    twins.set(other.dumped, twin.dumped);
    const { device } = twin.dumped;
    if (!device.name || isCutName(device.name)) device.name = other.name ?? device.name;
  }
  const sliced = new Set(devices.map(({ parent }) => parent));
  return others.flatMap((other) => {
    const parent = other.parent && twins.get(other.parent);
    if (parent) return sliced.has(parent) ? [] : [{ ...other, parent }];
    return twins.has(other) ? [] : [other];
  });
}

interface Traits {
  dumped: DumpedDevice;
  uuid: string | null;
  /** Without the domain, which some tools leave out. */
  address: string | null;
  name: string | null;
  nameKey: string;
}

function traitsOf(dumped: DumpedDevice): Traits {
  const { uuid, device } = dumped;
  const name = device.boardName ?? device.name ?? null;
  return {
    dumped,
    // Only NVIDIA's tools and APIs agree on a card's UUID.
    uuid:
      uuid && device.vendor === 'nvidia' && isUniqueUuid(uuid) ? (UUID.exec(uuid)?.[0].toLowerCase() ?? null) : null,
    address: device.pciAddress?.slice(5) ?? null,
    name,
    nameKey: readSpelling(name?.slice(0, 512) ?? '').key,
  };
}

function isPlaced(a: Traits, b: Traits): boolean {
  return Boolean((a.uuid && b.uuid) || (a.address && b.address));
}

function mayBeSame(a: Traits, b: Traits): boolean {
  if (a.uuid && b.uuid) return a.uuid === b.uuid;
  const one = a.dumped;
  const other = b.dumped;
  const differ = (x?: string | null, y?: string | null): boolean => Boolean(x && y && x !== y);
  if (differ(one.machine, other.machine) || differ(one.device.vendor, other.device.vendor)) return false;
  if (differ(a.address, b.address) || differ(one.device.pciId, other.device.pciId)) return false;
  const isSameChip = Boolean(one.device.pciId && other.device.pciId);
  // The tools disagree on how much of the host's memory is a built-in GPU's.
  if (isSameChip && (isPlaced(a, b) || one.device.kind === 'integrated')) return true;
  const totals = [one, other].flatMap(({ memory }) => memory.totalBytes ?? []);
  if (Math.min(...totals) < Math.max(...totals) * LEAST_TOTAL_RATIO) return false;
  return isSameChip || a.nameKey === b.nameKey || mayStart(a, b) || mayStart(b, a);
}

function mayStart({ name }: Traits, whole: Traits): boolean {
  return name === null || (isCutName(name) && Boolean(whole.name?.startsWith(name.slice(0, -3))));
}
