import { type ArithmeticPrecision, bitPattern, fmasPerThread, type Region, VECTOR_BYTES } from '@tare/gpu';
import { KiB, MiB, type Speed, type Timing } from '@tare/schema';
import { type Bench, reserveArrays } from '../bench/bench.ts';
import { type LaunchOfSample, secondsOf, summarizeKernels } from '../bench/timing.ts';
import { tuneAndSample } from '../bench/tuning.ts';
import type { Probe, ProbeFigures } from '../probe.ts';

/** Half precision counts exactly only up to 2,048, and a chain gains 64 a round. */
const ROUNDS = 24;
const OUTPUT_BYTES = { least: 16 * KiB, most: 256 * MiB };
/** Long enough to hide the launch, and far short of a display's watchdog. */
const KERNEL_SECONDS = 0.0025;
const SHAPES = [128, 256].map((groupSize) => ({ groupSize, unroll: 1 }));

async function measure(bench: Bench, precision: ArithmeticPrecision, output: Region): Promise<Timing> {
  const region = { ...output, bytes: OUTPUT_BYTES.least };
  const trialWith =
    (seed: number): LaunchOfSample =>
    () => ({ kernel: precision, regions: [region], pattern: bitPattern(seed), steps: ROUNDS });
  const rehearsal = trialWith(bench.memory.newSeed());
  const isShort = async (): Promise<boolean> =>
    (await secondsOf(bench, rehearsal, 1)).every((seconds) => seconds < KERNEL_SECONDS);
  while (region.bytes < output.bytes && (await isShort())) region.bytes *= 2;

  const seed = bench.memory.newSeed();
  const times = await tuneAndSample(bench, rehearsal, SHAPES, ({ shape, samples }) =>
    secondsOf(bench, trialWith(seed), samples, shape),
  );
  const fmas = fmasPerThread(precision, ROUNDS);
  await bench.memory.check(precision, { region, pattern: bitPattern(seed + fmas) });
  return summarizeKernels(bench, times, (2 * fmas * region.bytes) / VECTOR_BYTES);
}

export const arithmetic: Probe = {
  name: 'arithmetic',
  methodVersion: 1,
  description: 'fused multiply-adds in FP32, FP64 and FP16, without the matrix units',
  async run(bench): Promise<ProbeFigures> {
    const [output] = (await reserveArrays(bench, 1, OUTPUT_BYTES.most, OUTPUT_BYTES.least)) as [Region];
    const speed: Partial<Speed> = {};
    for (const precision of bench.device.traits.precisions) {
      speed[`${precision}FlopsPerSecond`] = await measure(bench, precision, output);
    }
    return { speed };
  },
};
