import {
  API_LABELS,
  type Finding,
  type FindingCode,
  formatBandwidth,
  formatBytes,
  type Holder,
  type Report,
  SPEED_METRIC_NAMES,
  SPEED_METRICS,
} from '@tare/schema';
import { faultyThrottles } from './health.ts';
import { HOST_SHARE_ADVICE, isAmdApu } from './host-share.ts';

const API_CAP_SHARE = 0.8;
const ALLOCATION_CAP_SHARE = 0.6;
const UNMONITORED_IDLE_SHARE = 0.85;
const HOLDERS_NAMED = 5;

type Wording = Pick<Finding, 'message' | 'advice'>;

const apiOf = ({ api }: Report): string => (api ? API_LABELS[api] : 'The API');

/** What is left for a process once the driver, its neighbours and its context have theirs. */
function bytesLeftOf({ memory }: Report): number | null {
  if (memory.totalBytes === null) return null;
  return memory.totalBytes - (memory.reservedBytes ?? 0) - (memory.otherProcessBytes ?? 0) - (memory.contextBytes ?? 0);
}

/** AMD's OpenCL driver answers a full card with host RAM by design (rocmemory.cpp in ROCm/clr). */
function fallsBackByDesign(report: Report): boolean {
  const gaveWholeCard = (report.memory.usableBytes ?? 0) >= (bytesLeftOf(report) ?? 0) * API_CAP_SHARE;
  return report.device.vendor === 'amd' && report.api === 'opencl' && gaveWholeCard;
}

const SIZE_BY_USABLE =
  'A job that outgrows the card gets no error, and runs at the speed of the host link. Size it by usable.';

function adviceOnApiCap({ device, api }: Report): string {
  if (isAmdApu(device)) return HOST_SHARE_ADVICE.amdApu;
  if (api === 'opencl') {
    return "With AMD's driver, GPU_MAX_HEAP_SIZE=100, GPU_MAX_ALLOC_PERCENT=100 and GPU_SINGLE_ALLOC_PERCENT=100 lift the cap.";
  }
  return 'Look for a limit set by a scheduler, a container or the environment, or try another API.';
}

const RULES: Partial<Record<FindingCode, (report: Report) => Wording | null>> = {
  busy: ({ device, memory: { otherProcessBytes, apiVisibleBytes, fullSpeedBytes, limitedBy } }) => {
    if (device.kind !== 'discrete' || otherProcessBytes !== null || limitedBy === 'budget' || fullSpeedBytes === null)
      return null;
    if (fullSpeedBytes >= (apiVisibleBytes ?? 0) * UNMONITORED_IDLE_SHARE) return null;
    return {
      message: `No monitor covers this card, and it gave ${formatBytes(fullSpeedBytes)} of ${formatBytes(apiVisibleBytes)} at full speed: another process may hold the rest.`,
      advice: 'This run stays out of comparisons. Close what else uses the card, and probe again.',
    };
  },

  spill: (report) => {
    const { spilledBytes, grantedBytes } = report.memory;
    if (!spilledBytes || fallsBackByDesign(report)) return null;
    return {
      message: `${formatBytes(spilledBytes)} of the ${formatBytes(grantedBytes)} granted are in host RAM, not on the card.`,
      advice: SIZE_BY_USABLE,
    };
  },

  'host-fallback': (report) =>
    report.memory.spilledBytes && fallsBackByDesign(report)
      ? {
          message: "AMD's OpenCL driver hands out host RAM once the card is full. This is no fault of the card.",
          advice: SIZE_BY_USABLE,
        }
      : null,

  'slow-segment': ({ memory: { usableBytes, fullSpeedBytes } }) =>
    usableBytes !== null && fullSpeedBytes !== null && fullSpeedBytes < usableBytes
      ? {
          message: `${formatBytes(usableBytes - fullSpeedBytes)} of the card run far slower than the rest.`,
          advice: `Keep jobs that are bound by bandwidth within ${formatBytes(fullSpeedBytes)}.`,
        }
      : null,

  corruption: ({ memory: { corruptBytes, corruptAllocationBytes, largestAllocationBytes } }) => {
    if (corruptBytes) {
      return {
        message: `${formatBytes(corruptBytes)} of what was granted hold data that did not read back as written.`,
        advice: 'Do not trust results from this card until a second probe and its ECC error counts are clean.',
      };
    }
    if (!corruptAllocationBytes) return null;
    const sound = largestAllocationBytes ? `${formatBytes(largestAllocationBytes)} or less` : 'a smaller size';
    return {
      message: `A single buffer of ${formatBytes(corruptAllocationBytes)} is granted, but does not read back as written.`,
      advice: `Split buffers into pieces of ${sound}: larger ones give wrong results with no error.`,
    };
  },

  'api-cap': (report) => {
    const { apiVisibleBytes, usableBytes, totalBytes } = report.memory;
    const shownBytes = Math.max(apiVisibleBytes ?? Number.POSITIVE_INFINITY, usableBytes ?? 0);
    if (shownBytes >= (bytesLeftOf(report) ?? 0) * API_CAP_SHARE) return null;
    return {
      message: `${apiOf(report)} shows ${formatBytes(apiVisibleBytes)} of the card's ${formatBytes(totalBytes)}.`,
      advice: adviceOnApiCap(report),
    };
  },

  'allocation-cap': (report) => {
    if (report.lowerBounds?.includes('largestAllocationBytes')) return null;
    const { largestAllocationBytes, usableBytes, apiVisibleBytes, limitedBy } = report.memory;
    const wholeBytes =
      usableBytes ?? (limitedBy ? null : Math.min(bytesLeftOf(report) ?? 0, apiVisibleBytes ?? Infinity));
    if (!largestAllocationBytes || largestAllocationBytes >= (wholeBytes ?? 0) * ALLOCATION_CAP_SHARE) return null;
    return {
      message: `One buffer holds at most ${formatBytes(largestAllocationBytes)}, of ${formatBytes(wholeBytes)} in all.`,
      advice: 'Split larger arrays across several buffers.',
    };
  },

  'limit-not-enforced': (report) => {
    const { largestAllocationBytes: largest, claimedMaxAllocationBytes: claimed } = report.memory;
    if (largest === null || claimed === null || largest <= claimed) return null;
    return {
      message: `${apiOf(report)} claims at most ${formatBytes(claimed)} a buffer, yet one of ${formatBytes(largest)} verified.`,
      advice: 'Another driver may enforce the claim, so portable code should keep within it.',
    };
  },

  display: ({ device }) =>
    device.display || device.watchdog
      ? {
          message: 'This card drives a display, which takes memory as it likes, and a watchdog limits kernel time.',
          advice: 'Keep each kernel under about 2 s, or move the display to another card.',
        }
      : null,

  'lower-bound': ({ memory }) =>
    memory.limitedBy === 'budget'
      ? {
          message: 'The probes stopped at a budget before the driver refused, so more memory may be usable.',
          advice: 'The budget is --budget, 256 MiB on a software device, and half the available RAM on shared memory.',
        }
      : null,

  throttled: ({ conditions }) => {
    const reasons = faultyThrottles(conditions?.throttleReasons);
    if (reasons.length === 0) return null;
    return {
      message: `The card slowed itself under load (${reasons.join(', ')}), so its speeds are low.`,
      advice: 'Check its fans, airflow and power supply.',
    };
  },

  'narrow-link': ({ conditions }) => {
    const { pcieLanes, pcieMaxLanes } = conditions ?? {};
    if (!pcieLanes || !pcieMaxLanes || pcieLanes >= pcieMaxLanes) return null;
    return {
      message: `The card's PCIe link runs on ${pcieLanes} of its ${pcieMaxLanes} lanes.`,
      advice: 'Reseat the card, or move it to a slot that is wired for all its lanes.',
    };
  },

  'above-physical-limit': ({ speed, device }) => {
    const impossible = SPEED_METRIC_NAMES.filter((name) => (speed[name]?.pinShare ?? 0) > 1);
    if (impossible.length === 0) return null;
    const labels = impossible.map((name) => SPEED_METRICS[name].label).join(', ');
    return {
      message: `${labels}: faster than the ${formatBandwidth(device.pinBandwidthBytesPerSecond)} that the memory's pins can carry.`,
      advice: 'A cache, compression or a wrong timer is being measured. Do not compare this figure.',
    };
  },
};

/** What a report's figures show. */
export function findingsOf(report: Report): Finding[] {
  return Object.entries(RULES).flatMap(([code, rule]) => {
    const wording = rule(report);
    return wording ? [{ code, ...wording }] : [];
  });
}

export function describeHolder({ pid, name, user, bytes }: Holder): string {
  const details = [pid !== null && `pid ${pid}`, user, bytes !== null && formatBytes(bytes)].filter(Boolean);
  return `${name ?? 'a process'} (${details.join(', ')})`;
}

export function describeUse(usedBytes: number | null, holders: Holder[]): string {
  const unnamed = holders.length - HOLDERS_NAMED;
  const names = [...holders.slice(0, HOLDERS_NAMED).map(describeHolder), ...(unnamed > 0 ? [`${unnamed} more`] : [])];
  const users = names.join(', ') || 'a process that cannot be seen from here';
  return usedBytes ? `${formatBytes(usedBytes)} are held by ${users}` : `it is used by ${users}`;
}
