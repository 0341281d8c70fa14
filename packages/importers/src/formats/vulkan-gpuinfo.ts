import type { DeviceKind } from '@tare/schema';
import { type DumpedDevice, vendorOfPciId } from '../dump.ts';
import { asList, at, hexIdOf, knownText, parseCount, parseToolSize, pciIdOf } from '../values.ts';

const DEVICE_LOCAL = 1;
/** VkPhysicalDeviceType. */
const KINDS: Record<number, DeviceKind> = { 1: 'integrated', 2: 'discrete', 4: 'software' };

export function isVulkanReport(json: unknown): boolean {
  return at(json, 'properties', 'devicename') !== undefined;
}

/** Reads a report of vulkan.gpuinfo.org or of its Caps Viewer. */
export function readVulkanReport(json: unknown): DumpedDevice[] {
  const properties = at(json, 'properties');
  const vendorId = hexIdOf(at(properties, 'vendorid'));
  // A card's smaller device-local heap is often a window onto the larger one, so they are never added.
  const heapSizes = asList(at(json, 'memory', 'memoryheaps'))
    .filter((heap) => (parseCount(at(heap, 'flags')) ?? 0) & DEVICE_LOCAL)
    .flatMap((heap) => parseToolSize(at(heap, 'size'), 'B', 'a heap size') ?? []);
  return [
    {
      position: JSON.stringify([at(json, 'core11', 'properties', 'deviceuuid'), at(json, 'environment', 'version')]),
      host: {
        os: osOf(knownText(at(json, 'environment', 'name'))),
        arch: knownText(at(json, 'environment', 'architecture')),
      },
      device: {
        name: knownText(at(properties, 'devicename')),
        vendor: vendorOfPciId(vendorId),
        driver: knownText(at(properties, 'driverversiontext')) ?? knownText(at(properties, 'driverversion')),
        kind: KINDS[parseCount(at(properties, 'devicetype')) ?? 0] ?? null,
        pciId: pciIdOf(vendorId, hexIdOf(at(properties, 'deviceid'))),
      },
      memory: {
        totalBytes: heapSizes.toSorted((a, b) => b - a)[0] ?? null,
        claimedMaxAllocationBytes: maxAllocationOf(json),
      },
    },
  ];
}

/** A core property since Vulkan 1.1, and an extension's before. */
function maxAllocationOf(json: unknown): number | null {
  const extended = asList(at(json, 'extended', 'deviceproperties2')).find(
    (property) => knownText(at(property, 'name'))?.toLowerCase() === 'maxmemoryallocationsize',
  );
  const claimed = at(json, 'core11', 'properties', 'maxmemoryallocationsize') ?? at(extended, 'value');
  // Drivers with no limit claim 2^64 − 1, which is no size.
  return parseCount(claimed);
}

/** The report names Linux by its distribution. */
function osOf(name: string | null): string | null {
  if (name === null) return null;
  const known = /^(windows|android|ios|macos|osx)/i.exec(name)?.[1]?.toLowerCase();
  return known === 'osx' ? 'macos' : (known ?? 'linux');
}
