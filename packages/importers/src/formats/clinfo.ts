import { vendorOfName } from '@tare/catalog';
import { type DeviceKind, InputError } from '@tare/schema';
import { type DumpedDevice, vendorOfPciId } from '../dump.ts';
import { type TextFormat, textOfSections } from '../pasted/sections.ts';
import {
  asList,
  at,
  hexIdOf,
  knownText,
  parseCount,
  parseFlag,
  parseToolSize,
  pciAddressOf,
  pciIdOf,
} from '../values.ts';

/** Each OpenCL property, then its labels in clinfo's text and in that of AMD's program of the same name. */
const LABELS = {
  cl_device_name: ['device name', 'name'],
  cl_device_type: ['device type'],
  cl_device_vendor: ['device vendor', 'vendor'],
  cl_device_vendor_id: ['device vendor id', 'vendor id'],
  cl_driver_version: ['driver version'],
  cl_device_uuid_khr: ['device uuid'],
  cl_device_pci_bus_info_khr: ['device pci bus info (khr)'],
  cl_device_board_name_amd: ['device board name (amd)', 'board name'],
  cl_device_pcie_id_amd: ['device pci-e id (amd)'],
  cl_device_id_intel: ['device id (intel)'],
  cl_device_max_compute_units: ['max compute units'],
  cl_device_global_mem_size: ['global memory size'],
  cl_device_max_mem_alloc_size: ['max memory allocation'],
  cl_device_error_correction_support: ['error correction support'],
  cl_device_host_unified_memory: ['unified memory for host and device'],
  cl_device_kernel_exec_timeout_nv: ['kernel execution timeout (nv)'],
};
type Property = keyof typeof LABELS;

const PROPERTY_OF_LABEL = new Map(
  Object.entries(LABELS).flatMap(([property, labels]) => [property, ...labels].map((label) => [label, property])),
);
const ANY_LABEL = [...PROPERTY_OF_LABEL.keys()]
  .sort((a, b) => b.length - a.length)
  .map((label) => label.replace(/[()]/g, '\\$&'))
  .join('|');
/** `clinfo --raw` starts a line with the platform and the device, as in `[NV/0]`. */
const PROPERTY_LINE = new RegExp(`^(?:\\[[^\\]]*\\]\\s*)?(${ANY_LABEL})(?::|\\s|$)\\s*(.*)$`, 'i');

export const clinfoText: TextFormat = {
  name: 'clinfo',
  sign: (_, raw) => /^[ \t]*(number of (platforms|devices)|#platforms|global memory size)\b/i.test(raw),
  isSignLate: true,
  read: (sections) => readClinfoText(textOfSections(sections)),
};

/** Several machines' output may follow each other, in either dialect. */
function readClinfoText(text: string): DumpedDevice[] {
  const devices = text.split(/^[ \t]*(?:number of platforms|#platforms)/im).flatMap(listedDevices);
  const cut = devices.findIndex((device) => !device.cl_device_name || !device.cl_device_global_mem_size);
  if (cut < 0) return devices.map(readDevice);
  throw new InputError(`device ${cut + 1} has no name or no global memory size: is clinfo's output cut short?`);
}

function listedDevices(text: string): Record<string, string>[] {
  // The trailer repeats the devices' names.
  const [listing = ''] = text.split(/^[ \t]*NULL platform behavior/im);
  const devices: Record<string, string>[] = [];
  let opening: string | undefined;
  for (const line of listing.split(/[\r\n]+/)) {
    const [, label = '', value = ''] = PROPERTY_LINE.exec(line.trim()) ?? [];
    const property = PROPERTY_OF_LABEL.get(label.toLowerCase());
    // One dialect opens a device with its name, the other with its type.
    if (property === 'cl_device_type' || (property === 'cl_device_name' && label.toLowerCase() !== 'name')) {
      opening ??= property;
    }
    if (property !== undefined && property === opening) devices.push({});
    const device = devices.at(-1);
    if (property !== undefined && device) device[property] ??= value;
  }
  return devices;
}

export function isClinfoJson(json: unknown): boolean {
  return Array.isArray(at(json, 'platforms'));
}

export function readClinfoJson(json: unknown): DumpedDevice[] {
  return asList(at(json, 'devices'))
    .flatMap((platform) => asList(at(platform, 'online')))
    .map(readDevice);
}

function readDevice(properties: unknown, index: number): DumpedDevice {
  const get = (property: Property): unknown => at(properties, property);
  // The text follows a count of bytes with a rounded size in brackets.
  const size = (property: Property): number | null =>
    parseToolSize(knownText(get(property))?.split('(')[0], 'B', LABELS[property][0] ?? property);
  const name = knownText(get('cl_device_name'));
  const vendorId = hexIdOf(get('cl_device_vendor_id'));
  const kind = kindOf(get('cl_device_type'), name, parseFlag(get('cl_device_host_unified_memory')));
  return {
    uuid: knownText(get('cl_device_uuid_khr')),
    position: String(index),
    api: 'opencl',
    device: {
      name,
      boardName: knownText(get('cl_device_board_name_amd')),
      vendor: vendorOfName(knownText(get('cl_device_vendor')) ?? '') ?? vendorOfPciId(vendorId),
      driver: knownText(get('cl_driver_version')),
      kind,
      pciAddress: pciAddressOf(get('cl_device_pci_bus_info_khr')),
      pciId: pciIdOf(vendorId, hexIdOf(get('cl_device_pcie_id_amd') ?? get('cl_device_id_intel'))),
      ecc: parseFlag(get('cl_device_error_correction_support')),
      watchdog: parseFlag(get('cl_device_kernel_exec_timeout_nv')),
      computeUnits: parseCount(get('cl_device_max_compute_units')),
    },
    memory: {
      totalBytes: size('cl_device_global_mem_size'),
      claimedMaxAllocationBytes: size('cl_device_max_mem_alloc_size'),
    },
  };
}

function kindOf(type: unknown, name: string | null, sharesHostMemory: boolean | null): DeviceKind | null {
  if (/cpu/i.test(JSON.stringify(type ?? '')) || /llvmpipe|emulation|simulator|basic render/i.test(name ?? '')) {
    return 'software';
  }
  if (sharesHostMemory === null) return null;
  return sharesHostMemory ? 'integrated' : 'discrete';
}
