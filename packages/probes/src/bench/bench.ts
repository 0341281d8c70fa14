import type { Device, Region } from '@tare/gpu';
import { type Conditions, formatBytes, type Report } from '@tare/schema';
import { Skip } from '../skip.ts';
import type { Limits } from './limits.ts';
import { type DeviceMemory, floorPowerOfTwo } from './memory.ts';

/** All that a probe gets: an open device, what it may take of it, and the counters. */
export interface Bench {
  device: Device;
  memory: DeviceMemory;
  limits: Limits;
  /** The inventory, and the figures of the probes before this one. */
  report: Readonly<Report>;
  /** What opening the device took, where a monitor could tell. */
  contextBytes: number | null;
  /** The probe was forced onto a card that others use, so the counters move for their reasons too. */
  isContended: boolean;
  /** Whether the run includes this probe. */
  includesProbe(name: string): boolean;
  /** By the API's own counter, else the monitor's. */
  freeBytes(): Promise<number | null>;
  readConditions(): Promise<Conditions | null>;
  /** Starts one more process, which loads the API and ends with the probe. Gives the call that opens the device in it. */
  startProcess(): Promise<() => Promise<unknown>>;
}

/** Reads how many bytes have been taken from the card since the meter started. */
export type Meter = () => Promise<number>;

/** Gives null where no counter shows the device's memory. */
export async function tryStartMeter(bench: Bench): Promise<Meter | null> {
  const beforeBytes = await bench.freeBytes();
  if (beforeBytes === null) return null;
  return async () => beforeBytes - ((await bench.freeBytes()) ?? beforeBytes);
}

/** For a probe that has no figure without a meter. */
export async function startMeter(bench: Bench): Promise<Meter> {
  if (bench.isContended) throw new Skip("other processes move the card's counters");
  const meter = await tryStartMeter(bench);
  if (!meter) throw new Skip("no counter shows this device's memory");
  return meter;
}

/** The largest buffer that is within the API's claim and that one kernel can address. */
function maxArrayBytes({ device, report }: Bench): number {
  const { claimedMaxAllocationBytes, largestAllocationBytes } = report.memory;
  return Math.min(
    device.traits.maxRegionBytes,
    claimedMaxAllocationBytes ?? Infinity,
    (!report.lowerBounds?.includes('largestAllocationBytes') && largestAllocationBytes) || Infinity,
  );
}

/** Equal arrays of the largest size, from `wantedBytes` down by halves, that the device grants, ready to be timed. */
export async function reserveArrays(
  bench: Bench,
  count: number,
  wantedBytes: number,
  leastBytes: number,
): Promise<Region[]> {
  const mostBytes = Math.min(maxArrayBytes(bench), bench.limits.holdBytes / (count + 1));
  for (let bytes = wantedBytes; bytes >= leastBytes; bytes = floorPowerOfTwo(bytes - 1)) {
    if (bytes > mostBytes) continue;
    const arrays = [];
    while (arrays.length < count) {
      const array = await bench.memory.reserve(bytes);
      if (!array) break;
      arrays.push(array);
    }
    if (arrays.length === count) {
      await bench.memory.rest();
      return arrays;
    }
    await bench.memory.freeAll();
  }
  throw new Skip(`it needs room for ${count + 1} arrays of ${formatBytes(leastBytes)}`);
}
