import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Conditions, MiB } from '@tare/schema';
import { localDeviceId, unknownDevice } from '../identity.ts';
import { amdgpuHealthOf, amdgpuThrottleReasonsOf, driverlessCards, lossOf, sensorsOf } from './amdgpu-health.ts';
import { entries, readNumber, readText, realPath, sysfsRoot } from './files.ts';
import { type KfdNode, kfdHolders, kfdNodes } from './kfd.ts';
import type { CardReading, CardUsage, Load, MonitoredCard, MonitoredCards } from './monitor.ts';

const scaled = (value: number | null, factor: number): number | null => (value === null ? null : value * factor);

/** 2.5, 5 and 8 GT/s are the first three generations, and each later one doubles. */
function pcieGeneration(gigatransfersPerSecond: number | null): number | null {
  if (!gigatransfersPerSecond) return null;
  return gigatransfersPerSecond < 8 ? gigatransfersPerSecond / 2.5 : Math.log2(gigatransfersPerSecond);
}

// GTT is host RAM, so it is never added. The kernel lists only ROCm's processes, which is too few to guard a probe by.
const usageOf = (card: string): CardUsage => ({
  usedBytes: readNumber(card, 'device/mem_info_vram_used'),
  holders: null,
});
const pciAddressOf = (card: string): string => basename(realPath(card, 'device') ?? card);
const utilizationShareOf = (card: string): number | null => scaled(readNumber(card, 'device/gpu_busy_percent'), 0.01);

function idOf(card: string): string {
  const serial = readText(card, 'device/unique_id');
  return serial && /[^0]/.test(serial) ? `AMD-${serial}` : localDeviceId('AMD', pciAddressOf(card));
}

function read(card: string, sysfs: string): CardReading {
  const totalBytes = readNumber(card, 'device/mem_info_vram_total');
  const pciIds = ['vendor', 'device'].map((name) => readText(card, 'device', name)?.replace('0x', ''));
  return {
    device: {
      ...unknownDevice(idOf(card)),
      name: readText(card, 'device/product_name'),
      vendor: 'amd',
      // The module that comes with the kernel has no version of its own.
      driver: readText(sysfs, 'module/amdgpu/version'),
      // Only memory chips of the card's own have a maker. Without one, the memory may be a part of the host's.
      kind: (readText(card, 'device/mem_info_vram_vendor') ?? 'unknown') === 'unknown' ? null : 'discrete',
      pciAddress: pciAddressOf(card),
      pciId: pciIds.every(Boolean) ? pciIds.join(':') : null,
      pciRevision: readText(card, 'device/revision')?.replace('0x', '') ?? null,
      firmware: readText(card, 'device/vbios_version'),
      kernelModule: 'amdgpu',
      // The memory controller has error counts only with ECC on. Their absence may be the kernel's doing.
      ecc: existsSync(join(card, 'device/ras/umc_err_count')) ? true : null,
      display: entries(card, /^card\d+-/).some((connector) => readText(connector, 'status') === 'connected'),
    },
    totalBytes,
    reservedBytes: null,
    // The driver's own tables count as used.
    idleAllowanceBytes: Math.max(128 * MiB, (totalBytes ?? 0) / 200),
    utilizationShare: utilizationShareOf(card),
    health: amdgpuHealthOf(card),
    ...usageOf(card),
  };
}

function loadOf(card: string, deviceId: string, holders: Load['holders']): Load {
  const sensors = sensorsOf(card);
  const microwatts = readNumber(sensors, 'power1_average') ?? readNumber(sensors, 'power1_input');
  return {
    deviceId,
    usedBytes: usageOf(card).usedBytes,
    holders,
    utilizationShare: utilizationShareOf(card),
    powerWatts: scaled(microwatts, 1e-6),
    throttleReasons: amdgpuThrottleReasonsOf(card),
  };
}

/** The card's counters would count one job on every partition, so a partition has only what its processes hold. */
function asPartitionLoad(whole: Load): Load {
  const usedBytes = whole.holders?.reduce((sum, { bytes }) => sum + (bytes ?? 0), 0) ?? null;
  return { ...whole, usedBytes, utilizationShare: null, powerWatts: null };
}

/** From Navi on, a card holds a PCIe switch. The GPU's own link is the inner one, and the slot's is two ports up. */
function slotPortOf(card: string): string {
  const gpu = realPath(card, 'device') ?? card;
  const [downstream, upstream] = [dirname(gpu), dirname(dirname(gpu))];
  const isOwnBridge = (port: string): boolean =>
    readText(port, 'vendor') === '0x1002' && Boolean(readText(port, 'class')?.startsWith('0x0604'));
  return isOwnBridge(downstream) && isOwnBridge(upstream) ? upstream : gpu;
}

function conditionsOf(card: string): Conditions {
  const port = slotPortOf(card);
  const sensors = sensorsOf(card);
  return {
    coreClockHertz: readNumber(sensors, 'freq1_input'),
    maxCoreClockHertz: null,
    memoryClockHertz: readNumber(sensors, 'freq2_input'),
    temperatureCelsius: scaled(readNumber(sensors, 'temp1_input'), 0.001),
    throttleReasons: null,
    pcieGeneration: pcieGeneration(readNumber(port, 'current_link_speed')),
    pcieMaxGeneration: pcieGeneration(readNumber(port, 'max_link_speed')),
    pcieLanes: readNumber(port, 'current_link_width'),
    pcieMaxLanes: readNumber(port, 'max_link_width'),
  };
}

/** An MI300 in a partitioned mode is several devices to ROCm. They share the card's counters, so one job makes all busy. */
function asPartition(whole: CardReading, card: string, id: string, { pciAddress }: KfdNode): CardReading {
  const modes = ['compute', 'memory'].flatMap((kind) => readText(card, `device/current_${kind}_partition`) ?? []);
  const partition = { kind: 'vgpu' as const, profile: modes.join('/') || null, parentId: whole.device.id };
  return { ...whole, device: { ...whole.device, id, pciAddress, partition }, totalBytes: null };
}

function devicesOf(card: string, sysfs: string, allNodes: KfdNode[] | null): MonitoredCard[] {
  const withoutFunction = (address: string): string => address.slice(0, -1);
  const nodes = (allNodes ?? []).filter(
    ({ pciAddress }) => withoutFunction(pciAddress) === withoutFunction(pciAddressOf(card)),
  );
  const rocmOf = (node?: KfdNode): CardReading['rocm'] =>
    allNodes ? { index: node?.index ?? null, uuid: node?.uuid ?? null } : undefined;
  const [cardId, address] = [idOf(card), pciAddressOf(card)];
  const orLost = <Reading extends CardUsage>(reading: Reading): Reading => {
    const fault = lossOf(card, cardId, address);
    return fault ? { ...reading, fault } : reading;
  };
  const counters = { usage: () => orLost(usageOf(card)), conditions: () => conditionsOf(card) };
  const isPartitioned = /^[DTQC]PX$/.test(readText(card, 'device/current_compute_partition') ?? '') && nodes.length > 0;
  if (!isPartitioned) {
    const node = nodes.find(({ pciAddress }) => pciAddress === address);
    const load = (): Load => orLost(loadOf(card, cardId, node ? kfdHolders(sysfs, node) : null));
    return [{ ...counters, id: cardId, load, read: () => orLost({ ...read(card, sysfs), rocm: rocmOf(node) }) }];
  }
  return nodes.map((node) => {
    const id = `${cardId}/${node.pciAddress.at(-1)}`;
    return {
      ...counters,
      id,
      load: () => orLost(asPartitionLoad(loadOf(card, id, kfdHolders(sysfs, node)))),
      read: () => orLost({ ...asPartition(read(card, sysfs), card, id, node), rocm: rocmOf(node) }),
    };
  });
}

export function amdgpuCards(sysfs = sysfsRoot(), dev = '/dev'): MonitoredCard[] {
  const nodes = kfdNodes(sysfs, dev);
  return entries(join(sysfs, 'class/drm'), /^card\d+$/)
    .filter((card) => readText(card, 'device/mem_info_vram_total') !== null)
    .flatMap((card) => devicesOf(card, sysfs, nodes));
}

export function amdgpuMonitor(): MonitoredCards {
  return { cards: amdgpuCards(), faults: driverlessCards(sysfsRoot()) };
}
