import { MiB, messageOf } from '@tare/schema';
import type { Device, Driver, ListedDevice } from '../device.ts';
import { VECTOR_BYTES } from '../kernels.ts';
import { cString, formatPciAddress, outNumber, outWord } from '../native.ts';
import { ATTRIBUTE, type Cuda, CudaError, loadCuda } from './bindings.ts';
import { CudaDevice } from './device.ts';

const HOW_TO_GET = "CUDA needs an NVIDIA card and NVIDIA's driver; no toolkit is needed";
const MISMATCH = 'The library does not match the loaded kernel module, as after an upgrade: reboot the host';
/** By the status of cuInit. */
const ADVICE: Record<number, string> = {
  802: 'On a host with NVSwitches, start nvidia-fabricmanager',
  803: MISMATCH,
  804: MISMATCH,
  999: 'A card may be lost, or nvidia-uvm is not loaded: run `nvidia-modprobe -u -c 0` outside any container or sandbox',
};

function start(): Cuda {
  const cuda = loadCuda();
  if (!cuda) throw new Error(`its library is not installed. ${HOW_TO_GET}`);
  try {
    cuda.call('cuInit', 0);
  } catch (error) {
    const advice = error instanceof CudaError ? ADVICE[error.status] : undefined;
    const otherwise = `${HOW_TO_GET}, and CUDA_VISIBLE_DEVICES must leave a card visible`;
    throw new Error(`${messageOf(error)}. ${advice ?? otherwise}`);
  }
  return cuda;
}

function deviceAt(cuda: Cuda, index: number): { device: number; attribute: (name: keyof typeof ATTRIBUTE) => number } {
  const device = outNumber((out) => cuda.call('cuDeviceGet', out, index));
  return {
    device,
    attribute: (name) => outNumber((out) => cuda.call('cuDeviceGetAttribute', out, ATTRIBUTE[name], device)),
  };
}

function nameOf(cuda: Cuda, device: number): string {
  const name = Buffer.alloc(256);
  cuda.call('cuDeviceGetName', name, name.length, device);
  return cString(name);
}

function describe(cuda: Cuda, index: number): ListedDevice {
  const { device, attribute } = deviceAt(cuda, index);
  const uuid = Buffer.alloc(16);
  try {
    cuda.call('cuDeviceGetUuid_v2', uuid, device);
  } catch {
    // Drivers before 470 lack the call that gives a MIG slice its own UUID.
    cuda.call('cuDeviceGetUuid', uuid, device);
  }
  return {
    index,
    name: nameOf(cuda, device),
    vendor: 'nvidia',
    driver: null,
    kind: attribute('integrated') ? 'integrated' : 'discrete',
    uuid: uuid.toString('hex'),
    pciAddress: formatPciAddress(attribute('pciDomain'), attribute('pciBus'), attribute('pciDevice')),
    ecc: attribute('ecc') === 1,
    watchdog: attribute('watchdog') === 1,
    computeUnits: attribute('multiprocessors'),
    cacheBytes: attribute('cacheBytes'),
    visibleBytes: outNumber((out) => cuda.call('cuDeviceTotalMem_v2', out, device)),
    claimedMaxAllocationBytes: null,
  };
}

export const cudaDriver: Driver = {
  async list(): Promise<ListedDevice[]> {
    const cuda = start();
    const count = outNumber((out) => cuda.call('cuDeviceGetCount', out));
    return Array.from({ length: count }, (_, index) => describe(cuda, index));
  },

  async open(index): Promise<Device> {
    const cuda = start();
    const { device, attribute } = deviceAt(cuda, index);
    const context = outWord((out) => cuda.call('cuDevicePrimaryCtxRetain', out, device));
    // The current context belongs to a thread, so every call stays synchronous.
    cuda.call('cuCtxSetCurrent', context);
    const capability = attribute('capabilityMajor') * 10 + attribute('capabilityMinor');
    const hasHalf = capability >= 53;
    const chip = { name: nameOf(cuda, device), capability, multiprocessors: attribute('multiprocessors') };
    return new CudaDevice(cuda, chip, {
      maxRegionBytes: 2 ** 31 * VECTOR_BYTES,
      maxGroupSize: 1024,
      smallestStepBytes: MiB,
      precisions: hasHalf ? ['fp32', 'fp64', 'fp16'] : ['fp32', 'fp64'],
      hasPinnedMemory: true,
      hasDeviceTimer: true,
      residentThreads: chip.multiprocessors * attribute('threadsPerMultiprocessor'),
    });
  },
};
