import type { DeviceKind, FftType } from '@tare/schema';
import type { ArithmeticPrecision, Launch, Region } from './kernels.ts';
import type { MatrixKernel, Multiplication, MultiplicationResult } from './matrix.ts';

/** A device as its API lists it, before anything is opened. */
export interface ListedDevice {
  index: number;
  name: string;
  vendor: string | null;
  driver: string | null;
  kind: DeviceKind | null;
  /** 32 hexadecimal digits. */
  uuid: string | null;
  pciAddress: string | null;
  ecc: boolean | null;
  watchdog: boolean | null;
  computeUnits: number | null;
  cacheBytes: number | null;
  /** The card's size as this API shows it. */
  visibleBytes: number | null;
  claimedMaxAllocationBytes: number | null;
  /** Why the API cannot open a device that it names. */
  obstacle?: string;
}

/**
 * One API. `list` throws where the API is missing, and its message says how to get it. An index holds only in the
 * process that listed it: the next may number the cards afresh.
 */
export interface Driver {
  list(): Promise<ListedDevice[]>;
  open(index: number): Promise<Device>;
}

export interface DeviceTraits {
  /** The most that one kernel can address. */
  maxRegionBytes: number;
  maxGroupSize: number;
  /** Below this the API serves allocations from blocks that it needs for itself. */
  smallestStepBytes: number;
  precisions: ArithmeticPrecision[];
  hasPinnedMemory: boolean;
  hasDeviceTimer: boolean;
  /** The threads that the card can hold at once, where the API says. */
  residentThreads: number | null;
}

export interface LaunchOutcome {
  seconds: number;
  /** `verify` found a word that differs. */
  mismatch: boolean;
}

export interface Transfer {
  region: Region;
  direction: 'to-card' | 'from-card';
  hostMemory: 'pinned' | 'pageable';
}

export interface FftPlan {
  shape: number[];
  type: FftType;
}

export const MAX_LAUNCHES_PER_RUN = 256;

/** An open device. A refusal for want of memory is null or false; a lost device throws. */
export interface Device {
  readonly traits: DeviceTraits;
  /** Gives a buffer's number. A lazy API may still refuse the buffer at its first use. */
  allocate(bytes: number): Promise<number | null>;
  free(buffers: number[]): Promise<void>;
  /** Runs kernels back to back, and waits for them. */
  run(launches: Launch[]): Promise<LaunchOutcome[] | null>;
  read(region: Region): Promise<Uint8Array>;
  /** Moves a region to or from the device's own host buffer, which keeps the last bytes taken. Gives host seconds. */
  transfer(transfer: Transfer): Promise<number>;
  /** Launches an empty kernel and waits for it, `count` times. Gives the host seconds of each. */
  ping(count: number): Promise<number[]>;

  /** The API's own count of free memory. */
  freeBytes?(): Promise<number>;
  /** A buffer in host RAM that kernels can address: what a driver that spills hands out. */
  allocateOnHost?(bytes: number): Promise<number | null>;
  launchWithLocalMemory?(bytesPerThread: number): Promise<boolean>;
  /** Gives the limit that held before. */
  setStackLimit?(bytesPerThread: number): Promise<number>;
  /** The FFT library's name and version, or null where none is installed. */
  fftLibrary?(): Promise<string | null>;
  /** Makes an in-place plan with no work area, in place of the last one, and gives the work area that it needs. */
  planFft?(plan: FftPlan): Promise<number | null>;
  dropFftPlan?(): Promise<void>;
  /** One for each precision that the card has matrix units for. */
  matrixKernels?(): Promise<MatrixKernel[]>;
  multiplyMatrices?(multiplication: Multiplication): Promise<MultiplicationResult>;
}

export function hostSeconds(work: () => void): number {
  const startMs = performance.now();
  work();
  return (performance.now() - startMs) / 1000;
}
