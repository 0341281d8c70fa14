import type { Conditions } from '@tare/schema';
import type { Bench } from './bench.ts';
import { sumOf } from './memory.ts';
import { type LaunchOfSample, secondsOf } from './timing.ts';

const WARM_UP = { batchSeconds: 0.03, leastBatchSeconds: 0.001, plateauSeconds: 0.5, mostSeconds: 3 };
const SAME_CLOCK_SHARE = 0.97;
const MOST_TRIES = 3;

/** How many launches like this one make a batch. */
const batchOf = (firstTimes: number[]): number =>
  Math.max(1, Math.min(100, Math.floor(WARM_UP.batchSeconds / sumOf(firstTimes))));

function isAtFullClock(conditions: Conditions | null): boolean {
  return (conditions?.coreClockHertz ?? 0) >= (conditions?.maxCoreClockHertz ?? Infinity) * SAME_CLOCK_SHARE;
}

/** Loads the card for this long, whatever its clock shows: one that is at its top may be about to fall. */
export async function keepBusy(bench: Bench, load: LaunchOfSample, leastSeconds: number): Promise<void> {
  const batch = batchOf(await secondsOf(bench, load, 1));
  for (let seconds = 0; seconds < leastSeconds; ) {
    seconds += Math.max(sumOf(await secondsOf(bench, load, batch)), WARM_UP.leastBatchSeconds);
  }
}

/** Loads the card until its clock is at its top or has stopped rising. Gives that clock, where a monitor shows it. */
async function warmUp(bench: Bench, load: LaunchOfSample): Promise<number | null> {
  const [firstTimes, atStart] = await Promise.all([secondsOf(bench, load, 1), bench.readConditions()]);
  let hertz = atStart?.coreClockHertz ?? null;
  if (isAtFullClock(atStart)) return hertz;
  const batch = batchOf(firstTimes);
  const peak = { hertz: 0, atSeconds: 0 };
  for (let seconds = 0; seconds < WARM_UP.mostSeconds && seconds - peak.atSeconds < WARM_UP.plateauSeconds; ) {
    const [times, conditions] = await Promise.all([secondsOf(bench, load, batch), bench.readConditions()]);
    seconds += Math.max(sumOf(times), WARM_UP.batchSeconds);
    hertz = conditions?.coreClockHertz ?? null;
    if (!hertz || isAtFullClock(conditions)) break;
    if (hertz > peak.hertz) Object.assign(peak, { hertz, atSeconds: seconds });
  }
  return hertz;
}

/**
 * Warms the card up with `load`, and measures. Under Vulkan a pause lowers the clock a moment later, when the card may
 * be at work again. So both are repeated if the clock fell, or if the result is not steady.
 */
export async function measureWarm<Result>(
  bench: Bench,
  load: LaunchOfSample,
  measure: () => Promise<Result>,
  isSteady: (result: Result) => boolean = () => true,
): Promise<Result> {
  const canBeSteady = bench.report.device.kind !== 'software' && !bench.isContended;
  for (let tries = 1; ; tries++) {
    const warmHertz = await warmUp(bench, load);
    const result = await measure();
    if (!canBeSteady || tries === MOST_TRIES) return result;
    const hertz = (await bench.readConditions())?.coreClockHertz;
    const clockFell = hertz && warmHertz && hertz < warmHertz * SAME_CLOCK_SHARE;
    if (!clockFell && isSteady(result)) return result;
  }
}
