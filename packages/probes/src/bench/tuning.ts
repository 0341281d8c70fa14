import { ChildEndedError, type LaunchShape, VECTOR_BYTES } from '@tare/gpu';
import type { Conditions } from '@tare/schema';
import type { Bench } from './bench.ts';
import { sumOf } from './memory.ts';
import { type LaunchOfSample, secondsOf } from './timing.ts';

const LAUNCHES_PER_SHAPE = 2;
/** Their spread is about a thousandth, so more would hardly move the median. */
const SAMPLES = { most: 11, least: 5, seconds: 0.25 };
const WARM_UP = { batchSeconds: 0.03, plateauSeconds: 0.5, mostSeconds: 3, fullClockShare: 0.97 };

export interface Tuning {
  shape: LaunchShape;
  /** How many samples there is time for. */
  samples: number;
}

/** Compiles each shape, so that no pause falls into the search, and gives those that the card can launch. */
async function launchableShapes(
  { device, memory, report }: Bench,
  trial: LaunchOfSample,
  candidates: LaunchShape[],
): Promise<LaunchShape[]> {
  // A CPU takes far longer to compile a shape than the shape could win.
  if (report.device.kind === 'software') return [memory.defaultShape];
  const {
    regions: [first, ...others],
    ...launch
  } = trial(0);
  const shapes = [];
  for (const shape of candidates.filter(({ groupSize }) => groupSize <= device.traits.maxGroupSize)) {
    try {
      await memory.run([{ ...launch, regions: [{ ...first, bytes: VECTOR_BYTES }, ...others], shape }]);
      shapes.push(shape);
    } catch (error) {
      // A kernel may need more registers than the card has for a large group.
      if (shape.groupSize <= memory.defaultShape.groupSize || error instanceof ChildEndedError) throw error;
    }
  }
  return shapes.length > 0 ? shapes : [memory.defaultShape];
}

function isAtFullClock(conditions: Conditions | null): boolean {
  return (conditions?.coreClockHertz ?? 0) >= (conditions?.maxCoreClockHertz ?? Infinity) * WARM_UP.fullClockShare;
}

/** Loads the card until its clock is at its top or has stopped rising. Under Vulkan it halves within a short pause. */
async function warmUp(bench: Bench, trial: LaunchOfSample): Promise<void> {
  const [firstTimes, atStart] = await Promise.all([secondsOf(bench, trial, 1), bench.readConditions()]);
  if (isAtFullClock(atStart)) return;
  const batch = Math.min(100, Math.floor(WARM_UP.batchSeconds / sumOf(firstTimes)));
  const peak = { hertz: 0, atSeconds: 0 };
  for (let seconds = 0; seconds < WARM_UP.mostSeconds && seconds - peak.atSeconds < WARM_UP.plateauSeconds; ) {
    const [times, conditions] = await Promise.all([
      secondsOf(bench, trial, Math.max(1, batch)),
      bench.readConditions(),
    ]);
    seconds += Math.max(sumOf(times), WARM_UP.batchSeconds);
    const hertz = conditions?.coreClockHertz;
    if (!hertz || isAtFullClock(conditions)) return;
    if (hertz > peak.hertz) Object.assign(peak, { hertz, atSeconds: seconds });
  }
}

/** Warms the card up, and finds the fastest launch shape by trying each on the card itself. */
export async function tune(bench: Bench, trial: LaunchOfSample, candidates: LaunchShape[]): Promise<Tuning> {
  const shapes = await launchableShapes(bench, trial, candidates);
  await warmUp(bench, trial);
  const launches = shapes.flatMap((shape) => Array<LaunchShape>(LAUNCHES_PER_SHAPE).fill(shape));
  const outcomes = await bench.memory.run(launches.map((shape, sample) => ({ ...trial(sample), shape })));
  const seconds = Math.min(...outcomes.map((outcome) => outcome.seconds));
  return {
    shape: launches[outcomes.findIndex((outcome) => outcome.seconds === seconds)] as LaunchShape,
    samples: Math.max(SAMPLES.least, Math.min(SAMPLES.most, Math.floor(SAMPLES.seconds / seconds))),
  };
}
