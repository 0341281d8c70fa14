import { type DeviceInfo, formatBytes, type Holder, type Host } from '@tare/schema';
import type { DumpedDevice } from '../dump.ts';
import { knownText, parseCount, parseFlag, parseToolSize } from '../values.ts';

/** nvidia-smi packs the device before the vendor: `0x233010DE` is `10de:2330`. */
function nvidiaPciId(value: unknown): string | null {
  const device = /^(?:0x)?([\da-f]{4})10de$/i.exec(knownText(value) ?? '')?.[1];
  return device ? `10de:${device.toLowerCase()}` : null;
}

/** Only Windows has driver models (WDDM, TCC, MCDM). Without one, the system is left unknown. */
export function nvidiaHost(driverModel: unknown, hostname: unknown): Partial<Host> {
  return { name: knownText(hostname), os: knownText(driverModel) ? 'windows' : null };
}

/** The chips that share the host's memory are the ones that go by these names. */
export function nvidiaKind(name: string | null): DeviceInfo['kind'] {
  if (name === null) return null;
  return /\b(GB10|Orin|Thor|Tegra|Spark)\b/i.test(name) ? 'integrated' : 'discrete';
}

type ShownCard = Pick<DeviceInfo, 'name' | 'driver' | 'pciAddress'> &
  Record<'deviceId' | 'firmware' | 'ecc' | 'migMode' | 'display', unknown>;

/** What the log, the XML and the CSV all say of a card. The order of the fields goes into a report's id. */
export function nvidiaDevice({ name, driver, pciAddress, ...shown }: ShownCard): DumpedDevice['device'] {
  return {
    name,
    vendor: 'nvidia',
    driver,
    kind: nvidiaKind(name),
    pciAddress,
    pciId: nvidiaPciId(shown.deviceId),
    firmware: knownText(shown.firmware),
    ecc: parseFlag(shown.ecc),
    migEnabled: parseFlag(shown.migMode),
    display: parseFlag(shown.display),
  };
}

interface ShownSlice {
  gpuInstance: unknown;
  computeInstance: unknown;
  computeUnits: number | null;
  memory: DumpedDevice['memory'];
}

export function migSlice(parent: DumpedDevice, shown: ShownSlice): DumpedDevice {
  const { gpuInstance, computeInstance, computeUnits, memory } = shown;
  // No dump names the profile, so the slice goes by what it has.
  const profile = `${computeUnits ?? 'unknown'} SMs, ${formatBytes(memory.totalBytes ?? null)}`;
  return {
    parent,
    position: `mig-${knownText(gpuInstance)}-${knownText(computeInstance)}`,
    dumpedAt: parent.dumpedAt,
    host: parent.host,
    device: {
      ...parent.device,
      name: `${parent.device.name ?? 'NVIDIA'} MIG (${profile})`,
      computeUnits,
      migEnabled: null,
      partition: { kind: 'mig', profile, parentId: null },
    },
    memory,
  };
}

export function nvidiaHolder(shown: Record<'pid' | 'type' | 'name' | 'size', unknown>): Partial<Holder> {
  const type = knownText(shown.type)?.toUpperCase();
  return {
    pid: parseCount(shown.pid),
    name: knownText(shown.name)?.slice(0, 512),
    kind: type === undefined ? null : type.includes('G') ? 'graphics' : 'compute',
    bytes: parseToolSize(shown.size, 'MiB', "a process's memory"),
  };
}
