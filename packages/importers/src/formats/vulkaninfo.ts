import { type DeviceKind, InputError } from '@tare/schema';
import { type DumpedDevice, vendorOfPciId } from '../dump.ts';
import { blocksOf, firstFields } from '../pasted/lines.ts';
import { readRuns } from '../pasted/repeats.ts';
import type { Section, TextFormat } from '../pasted/sections.ts';
import { hexIdOf, knownText, parseCount, parseToolSize, pciAddressAt, pciIdOf } from '../values.ts';

/** `--summary` has no such line, and no heaps. */
const DEVICE_LINE = /^VkPhysicalDeviceProperties:$/i;

export const vulkaninfo: TextFormat = {
  name: 'vulkaninfo',
  banner: /^(VULKAN ?INFO$|Vulkan (Instance|API) Version: )/i,
  sign: DEVICE_LINE,
  read: (sections, warn) => readRuns(sections, readRun, warn),
};

const KINDS: [RegExp, DeviceKind][] = [
  [/integrated/i, 'integrated'],
  [/discrete/i, 'discrete'],
  [/cpu/i, 'software'],
];
/** The instance's window systems tell the host's. */
const SYSTEMS: [RegExp, string][] = [
  [/^VK_KHR_win32_surface/i, 'windows'],
  [/^VK_(EXT_metal|MVK_macos)_surface/i, 'macos'],
  [/^VK_KHR_android_surface/i, 'android'],
  [/^VK_KHR_(xcb|xlib|wayland)_surface/i, 'linux'],
];

function readRun({ lines }: Section): DumpedDevice[] {
  const os = SYSTEMS.find(([extension]) => lines.some((line) => extension.test(line)))?.[1] ?? null;
  const devices = blocksOf(lines, DEVICE_LINE).map((block, index) => readDevice(block, index, os));
  // A card is listed once for each of its drivers, such as RADV and AMDVLK.
  const byPlace = new Map<string, DumpedDevice>();
  for (const dumped of devices) {
    const place = dumped.device.pciAddress ?? dumped.position;
    if (!byPlace.has(place)) byPlace.set(place, dumped);
  }
  return [...byPlace.values()];
}

function readDevice(lines: string[], index: number, os: string | null): DumpedDevice {
  const fields = firstFields(lines, '=');
  const vendorId = hexIdOf(fields.get('vendorid'));
  const vendor = vendorOfPciId(vendorId);
  const [domain, bus, slot, part] = ['domain', 'bus', 'device', 'function'].map((name) =>
    parseCount(fields.get(`pci${name}`)),
  );
  return {
    // Mesa has made its UUIDs from the chip's model, and from its own version.
    uuid: vendor === 'nvidia' ? knownText(fields.get('deviceuuid')) : null,
    position: String(index),
    host: { os },
    device: {
      name: knownText(fields.get('devicename')),
      vendor,
      driver: knownText(fields.get('driverinfo')),
      kind: KINDS.find(([type]) => type.test(fields.get('devicetype') ?? ''))?.[1] ?? null,
      pciAddress: pciAddressAt(domain, bus, slot, part),
      pciId: pciIdOf(vendorId, hexIdOf(fields.get('deviceid'))),
    },
    memory: {
      totalBytes: largestLocalHeap(lines, index),
      // Drivers with no limit claim 2^64 − 1, which is no size.
      claimedMaxAllocationBytes: parseCount(fields.get('maxmemoryallocationsize')),
    },
  };
}

/** A card's smaller device-local heap is often a window onto the larger one, so they are never added. */
function largestLocalHeap(lines: string[], index: number): number | null {
  const heaps = blocksOf(lines, /^memoryHeaps\[\d+\]/i);
  // The types follow the last heap.
  if (!heaps.at(-1)?.some((line) => /^memoryType/i.test(line))) {
    throw new InputError(`GPU${index} has no whole list of memory heaps: is vulkaninfo's output cut short?`);
  }
  const sizes = heaps
    .filter((heap) => heap.some((line) => /MEMORY_HEAP_DEVICE_LOCAL_BIT/i.test(line)))
    .flatMap((heap) => parseToolSize(firstFields(heap, '=').get('size')?.split('(')[0], 'B', 'a heap size') ?? []);
  return sizes.toSorted((a, b) => b - a)[0] ?? null;
}
