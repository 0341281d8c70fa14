import { ChildEndedError, type LaunchShape, VECTOR_BYTES } from '@tare/gpu';
import type { Bench } from './bench.ts';
import { sumOf } from './memory.ts';
import type { LaunchOfSample } from './timing.ts';
import { measureWarm } from './warm-up.ts';

const LAUNCHES_PER_SHAPE = 2;
/** Their spread is about a thousandth, so more would hardly move the median. */
const SAMPLES = { most: 11, least: 5, seconds: 0.25 };
/** On a steady card, the samples' mean time is within 0.4% of the shortest. */
const MOST_MEAN_OVER_SHORTEST = 1.01;

interface Tuning {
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

/** Finds the fastest launch shape by trying each on the card itself. */
async function tune(bench: Bench, trial: LaunchOfSample, shapes: LaunchShape[]): Promise<Tuning> {
  const launches = shapes.flatMap((shape) => Array<LaunchShape>(LAUNCHES_PER_SHAPE).fill(shape));
  const outcomes = await bench.memory.run(launches.map((shape, sample) => ({ ...trial(sample), shape })));
  const seconds = Math.min(...outcomes.map((outcome) => outcome.seconds));
  return {
    shape: launches[outcomes.findIndex((outcome) => outcome.seconds === seconds)] as LaunchShape,
    samples: Math.max(SAMPLES.least, Math.min(SAMPLES.most, Math.floor(SAMPLES.seconds / seconds))),
  };
}

function agree(seconds: number[]): boolean {
  return sumOf(seconds) / seconds.length <= Math.min(...seconds) * MOST_MEAN_OVER_SHORTEST;
}

/** Picks a shape with `trial` on the warm card, and gives the seconds from `takeSamples`. Both may be repeated. */
export async function tuneAndSample(
  bench: Bench,
  trial: LaunchOfSample,
  candidates: LaunchShape[],
  takeSamples: (tuning: Tuning) => Promise<number[]>,
): Promise<number[]> {
  const shapes = await launchableShapes(bench, trial, candidates);
  return measureWarm(bench, trial, async () => takeSamples(await tune(bench, trial, shapes)), agree);
}
