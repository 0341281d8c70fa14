import { MiB } from '@tare/schema';
import type { Device, Driver, ListedDevice } from '../device.ts';
import { ARITHMETIC_PRECISIONS, VECTOR_BYTES } from '../kernels.ts';
import { cString, formatPciAddress, outNumber } from '../native.ts';
import { DEVICE_INFO, DEVICE_TYPE, loadOpenCl, type OpenCl } from './bindings.ts';
import { OpenClDevice } from './device.ts';

const HOW_TO_GET =
  'OpenCL needs a loader (ocl-icd-libopencl1 on Debian and Ubuntu) and the OpenCL driver of the GPU vendor';
const MAX_LISTED = 64;
const PCI_VENDORS = new Map([
  [0x10de, 'nvidia'],
  [0x1002, 'amd'],
  [0x8086, 'intel'],
]);

/** The errors for "no platform" and "no device" leave the count at 0. */
function handles(list: (capacity: number, handles: BigUint64Array, count: Buffer) => void): bigint[] {
  const found = new BigUint64Array(MAX_LISTED);
  const count = outNumber((out) => list(MAX_LISTED, found, out));
  return [...found.subarray(0, count)];
}

interface Started {
  cl: OpenCl;
  devices: bigint[];
}

/** Kept, so that an index names the device that was listed under it. */
let started: Started | undefined;

function start(): Started {
  if (started) return started;
  const cl = loadOpenCl();
  if (!cl) throw new Error(`its loader is not installed. ${HOW_TO_GET}`);
  const devices = handles((...out) => cl.status('clGetPlatformIDs', ...out)).flatMap((platform) =>
    handles((...out) => cl.status('clGetDeviceIDs', platform, DEVICE_TYPE.all, ...out)),
  );
  if (devices.length === 0) throw new Error(`it has no device. ${HOW_TO_GET}`);
  started = { cl, devices };
  return started;
}

class DeviceQueries {
  constructor(
    private readonly cl: OpenCl,
    private readonly device: bigint,
  ) {}

  bytes(name: keyof typeof DEVICE_INFO): Buffer {
    const size = outNumber((out) => this.cl.call('clGetDeviceInfo', this.device, DEVICE_INFO[name], 0, null, out));
    const value = Buffer.alloc(Math.max(size, 8));
    this.cl.call('clGetDeviceInfo', this.device, DEVICE_INFO[name], size, value, null);
    return value;
  }

  number(name: keyof typeof DEVICE_INFO): number {
    return Number(this.bytes(name).readBigUInt64LE());
  }

  text(name: keyof typeof DEVICE_INFO): string {
    return cString(this.bytes(name));
  }

  has(extension: string): boolean {
    return this.text('extensions').split(' ').includes(extension);
  }

  pciAddress(): string | null {
    if (this.has('cl_khr_pci_bus_info')) {
      const info = this.bytes('pciAddress');
      const field = (index: number): number => info.readUInt32LE(index * 4);
      return formatPciAddress(field(0), field(1), field(2), field(3));
    }
    if (!this.has('cl_amd_device_attribute_query')) return null;
    // cl_device_topology_amd ends with bus, device and function, a byte each, and has no domain.
    const [bus = 0, device = 0, unit = 0] = this.bytes('amdTopology').subarray(21);
    return formatPciAddress(0, bus, device, unit);
  }
}

function describe(query: DeviceQueries, index: number): ListedDevice {
  const isCpu = Boolean(query.number('type') & DEVICE_TYPE.cpu);
  // AMD's device name is the chip's, such as gfx1100.
  const boardName = query.has('cl_amd_device_attribute_query') ? query.text('amdBoardName') : '';
  const vendor = PCI_VENDORS.get(query.number('vendorId')) ?? query.text('vendor').toLowerCase();
  return {
    index,
    name: boardName || query.text('name'),
    vendor,
    driver: query.text('driver'),
    kind: isCpu ? 'software' : query.number('unifiedMemory') ? 'integrated' : 'discrete',
    uuid: query.has('cl_khr_device_uuid') ? query.bytes('uuid').toString('hex') : null,
    pciAddress: isCpu ? null : query.pciAddress(),
    // AMD's driver answers no for every card, an Instinct too.
    ecc: vendor === 'amd' ? null : query.number('ecc') === 1,
    watchdog: query.has('cl_nv_device_attribute_query') ? query.number('nvidiaWatchdog') === 1 : null,
    computeUnits: query.number('computeUnits'),
    // OpenCL's cache size is a first-level one on NVIDIA and AMD.
    cacheBytes: null,
    visibleBytes: query.number('memoryBytes'),
    claimedMaxAllocationBytes: query.number('maxAllocationBytes'),
  };
}

export const openClDriver: Driver = {
  async list(): Promise<ListedDevice[]> {
    const { cl, devices } = start();
    return devices.map((device, index) => describe(new DeviceQueries(cl, device), index));
  },

  async open(index): Promise<Device> {
    const { cl, devices } = start();
    const device = devices[index];
    if (device === undefined) throw new Error(`OpenCL no longer lists device ${index}`);
    const query = new DeviceQueries(cl, device);
    return new OpenClDevice(cl, device, {
      maxRegionBytes: 2 ** 31 * VECTOR_BYTES,
      maxGroupSize: query.number('maxGroupSize'),
      smallestStepBytes: MiB,
      precisions: ARITHMETIC_PRECISIONS.filter((precision) => precision === 'fp32' || query.has(`cl_khr_${precision}`)),
      hasPinnedMemory: true,
      hasDeviceTimer: true,
      residentThreads: null,
    });
  },
};
