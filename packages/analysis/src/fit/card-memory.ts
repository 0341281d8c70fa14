import { type Api, type Basis, basisOf, type Costs, GiB, type MetricName, MiB, type Report } from '@tare/schema';
import type { Estimate } from '../estimate/mod.ts';
import { lowerBoundCause } from '../report/mod.ts';
import { type ByteRange, between, exactly } from './range.ts';

/** What one card offers a job through one API. A bound that nothing is known about is 0 or Infinity. */
export interface CardMemory {
  api: Api | null;
  basis: Basis;
  /** One context, with its default stack, is already taken out. */
  usable: ByteRange;
  largestAllocation: ByteRange;
  fullSpeedBytes: number | null;
  /** What a further process costs, where `costs` does not say. */
  context: ByteRange;
  computeUnits: number | null;
  costs: Pick<Costs, 'localMemory' | 'granularity' | 'extraContextBytes' | 'fft'>;
  vendor?: string | null;
  /** MIG is on, and no slice is known. */
  isSliced?: boolean;
  /** What every verdict on this card should say. */
  notes?: string[];
  /** The most that a display would take, where the estimate assumes none. */
  displayBytes?: number;
  /** Where ECC can be switched: what that would add to the usable memory, or take from it. */
  eccSwitch?: { to: 'on' | 'off'; bytes: number };
  /** Where the memory is a part of the host's: how to get more of it, and all that there is. */
  hostShare?: { advice: string; ramBytes: number | null };
}

const UNKNOWN_COSTS = { localMemory: null, granularity: null, extraContextBytes: null, fft: null };

/**
 * The buffer that is sure to work, where nothing was measured or claimed. WebGPU's default limit says nothing of a card:
 * its adapter offers what Vulkan and Direct3D promise.
 */
function promisedAllocationBytes(api: Api | null, usableBytes: number, runtime?: string): number {
  if (runtime === 'ROCm') return Infinity;
  if (runtime === 'Metal') return Math.floor(usableBytes / 2);
  const quarterBytes = Math.floor(usableBytes / 4);
  if (api === 'opencl') return quarterBytes;
  return api === 'webgpu' ? Math.min(GiB, quarterBytes) : Infinity;
}

/** Above the 527 MiB of an H100, the largest that Tare has measured, by enough for a card with more processors. */
const UNKNOWN_CONTEXT = between(0, 768 * MiB);

function cardMemoryFromRange(usable: ByteRange, basis: Basis, api: Api | null, runtime?: string): CardMemory {
  return {
    api,
    basis,
    usable: between(usable.lowBytes, usable.highBytes),
    largestAllocation: between(promisedAllocationBytes(api, usable.lowBytes, runtime), Infinity),
    fullSpeedBytes: null,
    context: UNKNOWN_CONTEXT,
    computeUnits: null,
    costs: UNKNOWN_COSTS,
  };
}

/** A card that nobody measured. */
export function cardMemoryFromEstimate(estimate: Estimate): CardMemory {
  const { low, high } = estimate.contextBytes;
  const { basis, api, runtime, displayBytes } = estimate;
  return { ...cardMemoryFromRange(estimate, basis, api, runtime), context: between(low, high), displayBytes };
}

/** Under a display, a figure is short by just the margin that was left. Any other lower bound is open at the top. */
function isOpenEnded(report: Report, metric: MetricName): boolean {
  return ![null, 'display'].includes(lowerBoundCause(report, metric));
}

function measuredCardMemory(report: Report): CardMemory {
  const { usableBytes, totalBytes, reservedBytes } = report.memory;
  const ceilingBytes = totalBytes === null ? Infinity : Math.max(0, totalBytes - (reservedBytes ?? 0));
  if (usableBytes === null) {
    return cardMemoryFromRange(
      between(0, ceilingBytes),
      report.source === 'simulated' ? 'simulated' : 'reported',
      report.api,
    );
  }
  // A job may take the margin that the probe left to a display, at the screen's cost.
  const marginBytes = report.memory.displayMarginBytes ?? 0;
  const highBytes = isOpenEnded(report, 'usableBytes')
    ? Math.max(usableBytes, ceilingBytes)
    : usableBytes + marginBytes;
  return cardMemoryFromRange(between(usableBytes, highBytes), basisOf(report), report.api);
}

/** `estimate` stands in where the report has no usable figure, and `earlierCosts` for the probes that it left out. */
export function cardMemoryFromReport(
  report: Report,
  estimate: Estimate | null = null,
  earlierCosts: CardMemory['costs'] = UNKNOWN_COSTS,
): CardMemory {
  const { memory, costs } = report;
  const { usableBytes, contextBytes, largestAllocationBytes, claimedMaxAllocationBytes } = memory;
  const cardMemory = usableBytes === null && estimate ? cardMemoryFromEstimate(estimate) : measuredCardMemory(report);
  const isExact = usableBytes !== null && !isOpenEnded(report, 'usableBytes');
  const marginBytes = memory.displayMarginBytes ?? 0;
  // Drivers grant more than they claim, so a claim is only a lower bound.
  const grantedBytes = largestAllocationBytes ?? claimedMaxAllocationBytes ?? cardMemory.largestAllocation.lowBytes;
  return {
    ...cardMemory,
    largestAllocation:
      isExact && largestAllocationBytes !== null && !isOpenEnded(report, 'largestAllocationBytes')
        ? between(grantedBytes, grantedBytes + marginBytes)
        : between(grantedBytes, Infinity),
    fullSpeedBytes: isExact ? memory.fullSpeedBytes : null,
    context: contextBytes === null ? cardMemory.context : exactly(contextBytes),
    computeUnits: report.device.computeUnits,
    costs: {
      localMemory: costs.localMemory ?? earlierCosts.localMemory,
      granularity: costs.granularity ?? earlierCosts.granularity,
      extraContextBytes: costs.extraContextBytes ?? earlierCosts.extraContextBytes,
      fft: costs.fft ?? earlierCosts.fft,
    },
  };
}
