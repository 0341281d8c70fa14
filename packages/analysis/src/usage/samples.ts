import { MiB, type UsageSpan } from '@tare/schema';
import { overlapMs, startsIn, TIER_MS } from './tiers.ts';
import { addUsageSums, NO_USAGE, scaleUsageSums, type UsageSums, withinMs } from './usage-sums.ts';

/** Five minutes of one card, with all that any agent sent of them. */
export interface UsageSample extends UsageSums {
  startMs: number;
  /** The first and last moment that was watched, from `startMs`. */
  firstMs: number;
  lastMs: number;
}

export interface UsageHour extends UsageSums {
  startMs: number;
  /** A bit for each five minutes, the first the lowest. It is set where a job held the card for at least half of them. */
  takenBits: number;
}

function sumsOf(span: UsageSpan): UsageSums {
  const watchedMs = span.toMs - span.fromMs;
  const times = (value: number | null, factor: number): number | null => (value === null ? null : value * factor);
  return {
    watchedMs,
    busyMs: span.busyMs,
    heldIdleMs: span.heldIdleMs,
    memoryMibSeconds: times(span.meanBytes, watchedMs / 1000 / MiB),
    utilizedMs: times(span.meanUtilizationPercent, watchedMs / 100),
    energyJoules: times(span.meanPowerWatts, watchedMs / 1000),
    peakBytes: span.peakBytes,
    peakUtilizationPercent: span.peakUtilizationPercent && Math.round(span.peakUtilizationPercent),
    peakPowerWatts: span.peakPowerWatts && Math.round(span.peakPowerWatts),
  };
}

/** Shares a span out among the samples that it touches. `periodStartMs` is when its record's period began. */
export function samplesOfSpan(span: UsageSpan, periodStartMs: number): UsageSample[] {
  const range = { fromMs: periodStartMs + span.fromMs, toMs: periodStartMs + span.toMs };
  const sums = sumsOf(span);
  if (sums.watchedMs === 0) return [];
  return startsIn(range, 'sample').map((startMs) => {
    const sharedMs = overlapMs(range, { fromMs: startMs, toMs: startMs + TIER_MS.sample });
    const firstMs = Math.max(0, range.fromMs - startMs);
    // Here and below, a spread of the new sums would take several times as long.
    return Object.assign(scaleUsageSums(sums, sharedMs / sums.watchedMs), {
      startMs,
      firstMs,
      lastMs: firstMs + sharedMs,
    });
  });
}

export function joinSamples(a: UsageSample, b: UsageSample): UsageSample {
  const firstMs = Math.min(a.firstMs, b.firstMs);
  const lastMs = Math.max(a.lastMs, b.lastMs);
  return Object.assign(addUsageSums(a, b), { startMs: a.startMs, firstMs, lastMs });
}

/** What a sample counts for. */
export function countedSums(sample: UsageSample): UsageSums {
  return withinMs(sample, sample.lastMs - sample.firstMs);
}

export function emptyHour(startMs: number): UsageHour {
  return { ...NO_USAGE, startMs, takenBits: 0 };
}

/** An hour outlives its samples, so it takes each change of one, and is never added up again. */
export function hourAfterChange(hour: UsageHour, before: UsageSample | undefined, after: UsageSample): UsageHour {
  const counted = countedSums(after);
  const others = before ? addUsageSums(hour, scaleUsageSums(countedSums(before), -1)) : hour;
  const bit = 1 << ((after.startMs - hour.startMs) / TIER_MS.sample);
  const isTaken = counted.busyMs + counted.heldIdleMs >= TIER_MS.sample / 2;
  return Object.assign(withinMs(addUsageSums(others, counted), TIER_MS.hour), {
    startMs: hour.startMs,
    takenBits: isTaken ? hour.takenBits | bit : hour.takenBits & ~bit,
  });
}
