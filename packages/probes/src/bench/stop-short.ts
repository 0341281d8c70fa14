import type { Bench } from './bench.ts';

/** Up to this long, a full card is hardly ever met by a job that starts. */
const QUICK_SECONDS = 0.02;
/** Where filling is this slow, as it is through Vulkan, a large buffer takes seconds to give back too. */
export const VERY_SLOW_SECONDS = 0.75;
const VERY_SLOW_SHARE = 0.4;

/**
 * The most that a probe other than `capacity` may hold. An unattended run fills a card only for that one, whose figure
 * cannot be had otherwise, unless filling has proved quick.
 */
export function briefHoldBytes({ limits, report }: Pick<Bench, 'limits' | 'report'>): number {
  const { holdBytes, shortOfEndBytes } = limits;
  const fullSeconds = report.capacity?.heldFullSeconds ?? Infinity;
  if (shortOfEndBytes === null || fullSeconds <= QUICK_SECONDS) return holdBytes;
  return Math.min(holdBytes, shortOfEndBytes);
}

/** The largest buffer of an unattended run through an API that is very slow. */
export function slowBufferBytes(shortOfEndBytes: number): number {
  return Math.floor(shortOfEndBytes * VERY_SLOW_SHARE);
}

/** As `briefHoldBytes`, for one buffer: a process cannot be ended in the middle of making or freeing it. */
export function briefBufferBytes(bench: Pick<Bench, 'limits' | 'report'>): number {
  const { shortOfEndBytes } = bench.limits;
  const isVerySlow = (bench.report.capacity?.heldFullSeconds ?? Infinity) > VERY_SLOW_SECONDS;
  const mostBytes = shortOfEndBytes !== null && isVerySlow ? slowBufferBytes(shortOfEndBytes) : Infinity;
  return Math.min(briefHoldBytes(bench), mostBytes);
}
