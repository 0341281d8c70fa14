import { bitPattern, chaseEnd, LINE_BYTES, type Region, VECTOR_BYTES } from '@tare/gpu';
import { KiB, MiB, type Speed } from '@tare/schema';
import { type Bench, reserveArrays } from '../bench/bench.ts';
import type { PlainLaunch } from '../bench/memory.ts';
import { quantile, rounded } from '../bench/timing.ts';
import { measureWarm } from '../bench/warm-up.ts';
import type { Probe, ProbeFigures } from '../probe.ts';
import { Skip } from '../skip.ts';

const WORKING_SET_BYTES = { least: 16 * KiB, most: 512 * MiB };
/** Odd, so that a chase that did not run never ends where the real one does. */
const HOPS = 1031;
const SAMPLES = 5;
/** One turn of the cycle brings it into the caches. A longer cycle than this fits in none. */
const MAX_WARM_UP_HOPS = 2 ** 18;
const ONE_THREAD = { groupSize: 1, unroll: 1 };

const linking = (cycle: Region): PlainLaunch => ({ kernel: 'link', regions: [cycle], pattern: bitPattern(0) });

/** Each launch starts with a cold first-level cache, so a hop's time is the difference of a long and a short chase. */
async function hopSeconds({ memory }: Bench, cycle: Region, output: Region): Promise<number> {
  const lines = cycle.bytes / LINE_BYTES;
  const lengths = [
    lines <= MAX_WARM_UP_HOPS ? lines : HOPS,
    ...Array(SAMPLES)
      .fill([HOPS, 2 * HOPS])
      .flat(),
  ];
  let element = 0;
  const chases = lengths.map((steps): PlainLaunch => {
    const pattern = bitPattern(element);
    element = chaseEnd(cycle.bytes, element, steps);
    return { kernel: 'chase', regions: [output, cycle], pattern, steps, shape: ONE_THREAD };
  });
  const outcomes = await memory.run([linking(cycle), ...chases]);
  await memory.check('the pointer chase', { region: output, pattern: bitPattern(element) });
  const medianOf = (steps: number): number =>
    quantile(
      outcomes.slice(2).flatMap(({ seconds }, index) => (lengths[index + 1] === steps ? [seconds] : [])),
      0.5,
    );
  return (medianOf(2 * HOPS) - medianOf(HOPS)) / HOPS;
}

async function latencyCurve(bench: Bench, cycle: Region, output: Region): Promise<NonNullable<Speed['memoryLatency']>> {
  const points = [];
  for (let bytes = WORKING_SET_BYTES.least; bytes <= cycle.bytes; bytes *= 2) {
    const seconds = await hopSeconds(bench, { ...cycle, bytes }, output);
    // On a CPU, other work can delay the short chase by more than the difference.
    if (seconds > 0) points.push({ workingSetBytes: bytes, seconds });
  }
  return points;
}

export const memoryLatency: Probe = {
  name: 'memory-latency',
  methodVersion: 1,
  description: 'one thread following pointers, by the size of its working set',
  async run(bench): Promise<ProbeFigures> {
    if (!bench.device.traits.hasDeviceTimer) throw new Skip('this device has no timer');
    const [cycle] = (await reserveArrays(bench, 1, WORKING_SET_BYTES.most, MiB)) as [Region];
    const [output] = (await reserveArrays(bench, 1, VECTOR_BYTES, VECTOR_BYTES)) as [Region];
    const points = await measureWarm(
      bench,
      () => linking(cycle),
      () => latencyCurve(bench, cycle, output),
    );
    const { scale } = bench.memory.timer;
    return { speed: { memoryLatency: points.map((point) => ({ ...point, seconds: rounded(point.seconds * scale) })) } };
  },
};
