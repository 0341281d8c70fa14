import koffi from 'koffi';
import { type Argument, bind, loadLibrary, outWord } from '../native.ts';

// The names without _v2 take 32-bit sizes.
const FUNCTIONS = {
  cuInit: 'uint flags',
  cuGetErrorName: 'int status, void *name',
  cuDriverGetVersion: 'void *version',
  cuDeviceGetCount: 'void *count',
  cuDeviceGet: 'void *device, int ordinal',
  cuDeviceGetName: 'void *name, int length, int device',
  cuDeviceGetUuid: 'void *uuid, int device',
  cuDeviceGetUuid_v2: 'void *uuid, int device',
  cuDeviceGetAttribute: 'void *value, int attribute, int device',
  cuDeviceTotalMem_v2: 'void *bytes, int device',
  cuDevicePrimaryCtxRetain: 'void *context, int device',
  cuCtxSetCurrent: 'void *context',
  cuCtxSynchronize: '',
  cuCtxGetLimit: 'void *value, int limit',
  cuCtxSetLimit: 'int limit, size_t value',
  cuMemGetInfo_v2: 'void *free, void *total',
  cuMemAlloc_v2: 'void *address, size_t bytes',
  cuMemFree_v2: 'uint64_t address',
  cuMemHostAlloc: 'void *host, size_t bytes, uint flags',
  cuMemHostGetDevicePointer_v2: 'void *address, void *host, uint flags',
  cuMemFreeHost: 'void *host',
  cuMemcpyHtoD_v2: 'uint64_t address, void *host, size_t bytes',
  cuMemcpyDtoH_v2: 'void *host, uint64_t address, size_t bytes',
  cuModuleLoadData: 'void *module, const char *ptx',
  cuModuleGetFunction: 'void *function, void *module, const char *name',
  cuLaunchKernel: `void *function, uint gridX, uint gridY, uint gridZ, uint blockX, uint blockY, uint blockZ,
    uint sharedBytes, void *stream, void *parameters, void *extra`,
  cuOccupancyMaxActiveBlocksPerMultiprocessor: 'void *blocks, void *function, int threads, size_t sharedBytes',
  cuEventCreate: 'void *event, uint flags',
  cuEventRecord: 'void *event, void *stream',
  cuEventElapsedTime: 'void *milliseconds, void *start, void *end',
};
type Name = keyof typeof FUNCTIONS;

export const ATTRIBUTE = {
  multiprocessors: 16,
  watchdog: 17,
  integrated: 18,
  ecc: 32,
  pciBus: 33,
  pciDevice: 34,
  cacheBytes: 38,
  threadsPerMultiprocessor: 39,
  pciDomain: 50,
  capabilityMajor: 75,
  capabilityMinor: 76,
} as const;
export const LIMIT_STACK_SIZE = 0;
export const HOST_ALLOC_DEVICE_MAP = 2;
const OUT_OF_MEMORY = 2;

export class CudaError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export interface Cuda {
  /** Throws on any error. */
  call(name: Name, ...args: Argument[]): void;
  /** False when out of memory, the one error that leaves the context usable. */
  attempt(name: Name, ...args: Argument[]): boolean;
}

export function loadCuda(): Cuda | null {
  const library = loadLibrary({ linux: ['libcuda.so.1'], win32: ['nvcuda.dll'], darwin: ['libcuda.dylib'] });
  if (!library) return null;
  const raw = bind(library, 'int', FUNCTIONS);
  const check = (name: Name, status: number): void => {
    if (status === 0) return;
    const text = outWord((out) => raw('cuGetErrorName', status, out));
    throw new CudaError(`${name} gave ${text ? koffi.decode(text, 'char', -1) : 'an error'} (${status})`, status);
  };
  return {
    call: (name, ...args) => check(name, raw(name, ...args)),
    attempt: (name, ...args) => {
      const status = raw(name, ...args);
      if (status !== OUT_OF_MEMORY) check(name, status);
      return status === 0;
    },
  };
}
