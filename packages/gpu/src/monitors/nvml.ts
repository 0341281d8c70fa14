import { type Conditions, type DeviceInfo, type DriverFault, MiB } from '@tare/schema';
import { unknownDevice } from '../identity.ts';
import { readText } from './files.ts';
import type { CardReading, Load, MonitoredCards, XidEvent } from './monitor.ts';
import { CLOCK, Nvml, type NvmlFunction, STATUS, VIRTUALIZATION_VGPU } from './nvml-bindings.ts';
import { driverFault, isLeftOver } from './nvml-faults.ts';
import { listenForXids, nvmlHealthOf, nvmlThrottleReasonsOf } from './nvml-health.ts';
import { findUnits, type NvmlUnit } from './nvml-units.ts';
import { memoryOf, usageOf } from './nvml-usage.ts';

/** An empty MIG slice shows memory for each seventh, or quarter, of its card: 64 MiB on an RTX PRO 6000, the most known. */
function idleAllowanceBytesOf(partition: DeviceInfo['partition']): number {
  if (!partition) return 64 * MiB;
  const parts = partition.kind === 'mig' ? Number(partition.profile?.match(/(\d+)g\./)?.[1] ?? 1) : 1;
  return Math.max(128, 64 * parts + 16) * MiB;
}

function partitionOf(nvml: Nvml, { handle, card, cardId, name }: NvmlUnit): DeviceInfo['partition'] {
  if (handle !== card) return { kind: 'mig', profile: name?.match(/MIG (\S+)/)?.[1] ?? null, parentId: cardId };
  const isVirtual = nvml.number('nvmlDeviceGetVirtualizationMode', card) === VIRTUALIZATION_VGPU;
  return isVirtual ? { kind: 'vgpu', profile: name, parentId: null } : null;
}

function utilizationShareOf(nvml: Nvml, { handle }: NvmlUnit): number | null {
  const { value } = nvml.struct('utilization', 'nvmlDeviceGetUtilizationRates', handle);
  return value && value.gpu / 100;
}

function read(nvml: Nvml, unit: NvmlUnit): CardReading {
  const { id, handle, card, name, pciAddress, pciId } = unit;
  const { totalBytes = null, reservedBytes = null } = memoryOf(nvml, unit).value ?? {};
  const partition = partitionOf(nvml, unit);
  const moduleVersion = readText('/proc/driver/nvidia/version');
  const display = nvml.number('nvmlDeviceGetDisplayActive', card);
  const megahertz = nvml.number('nvmlDeviceGetMaxClockInfo', card, CLOCK.memory);
  const busBits = nvml.number('nvmlDeviceGetMemoryBusWidth', card);
  return {
    device: {
      ...unknownDevice(id),
      name,
      vendor: 'nvidia',
      driver: nvml.text('nvmlSystemGetDriverVersion').value,
      kind: totalBytes === null ? null : 'discrete',
      pciAddress,
      pciId,
      firmware: nvml.text('nvmlDeviceGetVbiosVersion', card).value,
      kernelModule: moduleVersion && (moduleVersion.includes('Open Kernel Module') ? 'open' : 'proprietary'),
      ecc: nvml.isEnabled('nvmlDeviceGetEccMode', card),
      partition,
      migEnabled: handle === card ? nvml.isEnabled('nvmlDeviceGetMigMode', card) : null,
      display: display === null ? null : display === 1,
      pinBandwidthBytesPerSecond: megahertz && busBits && !partition ? (2 * megahertz * 1e6 * busBits) / 8 : null,
    },
    totalBytes,
    reservedBytes,
    idleAllowanceBytes: idleAllowanceBytesOf(partition),
    utilizationShare: utilizationShareOf(nvml, unit),
    health: nvmlHealthOf(nvml, unit),
    ...usageOf(nvml, unit),
  };
}

function loadOf(nvml: Nvml, unit: NvmlUnit): Load {
  const milliwatts = unit.handle === unit.card ? nvml.number('nvmlDeviceGetPowerUsage', unit.card) : null;
  return {
    deviceId: unit.id,
    utilizationShare: utilizationShareOf(nvml, unit),
    powerWatts: milliwatts === null ? null : milliwatts / 1000,
    throttleReasons: nvmlThrottleReasonsOf(nvml, unit.card),
    ...usageOf(nvml, unit),
  };
}

function conditionsOf(nvml: Nvml, { card }: NvmlUnit): Conditions {
  const hertz = (clock: number, name: NvmlFunction = 'nvmlDeviceGetClockInfo'): number | null => {
    const megahertz = nvml.number(name, card, clock);
    return megahertz === null ? null : megahertz * 1e6;
  };
  return {
    coreClockHertz: hertz(CLOCK.core),
    maxCoreClockHertz: hertz(CLOCK.core, 'nvmlDeviceGetMaxClockInfo'),
    memoryClockHertz: hertz(CLOCK.memory),
    temperatureCelsius: nvml.number('nvmlDeviceGetTemperature', card, 0),
    throttleReasons: nvmlThrottleReasonsOf(nvml, card),
    pcieGeneration: nvml.number('nvmlDeviceGetCurrPcieLinkGeneration', card),
    pcieMaxGeneration: nvml.number('nvmlDeviceGetMaxPcieLinkGeneration', card),
    pcieLanes: nvml.number('nvmlDeviceGetCurrPcieLinkWidth', card),
    pcieMaxLanes: nvml.number('nvmlDeviceGetMaxPcieLinkWidth', card),
  };
}

export function nvmlCards(): MonitoredCards {
  const none = (...faults: DriverFault[]): MonitoredCards => ({ cards: [], faults });
  const nvml = Nvml.load();
  if (!nvml) return none();
  const status = nvml.status('nvmlInit_v2');
  if (status !== STATUS.success) return isLeftOver(status) ? none() : none(driverFault(status));
  const { units, faults } = findUnits(nvml);
  const cards = units.map((unit) => ({
    id: unit.id,
    read: () => read(nvml, unit),
    usage: () => usageOf(nvml, unit),
    load: () => loadOf(nvml, unit),
    conditions: () => conditionsOf(nvml, unit),
  }));
  let listener: (() => XidEvent[]) | undefined;
  const takeXids = (): XidEvent[] => {
    listener ??= listenForXids(nvml, units);
    return listener();
  };
  return { cards, faults, takeXids };
}
