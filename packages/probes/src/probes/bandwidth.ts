import { floatPattern, type Region } from '@tare/gpu';
import { GiB, MiB, type Speed, type Timing } from '@tare/schema';
import { type Bench, reserveArrays } from '../bench/bench.ts';
import { launchOn, type Written } from '../bench/memory.ts';
import { type LaunchOfSample, secondsOf, summarizeKernels } from '../bench/timing.ts';
import { tuneAndSample } from '../bench/tuning.ts';
import type { Probe, ProbeFigures } from '../probe.ts';

/** Large enough that the start and end of a launch cost under half a percent on the fastest cards. */
const ARRAY_BYTES = 4 * GiB;
/** A CPU's figures only show that the kernels work, and should not take long. */
const SOFTWARE_ARRAY_BYTES = 8 * MiB;
const TIMES_THE_CACHE = 4;
const SHAPES = [1, 4].flatMap((unroll) => [256, 512, 1024].map((groupSize) => ({ groupSize, unroll })));

interface Test {
  name: string;
  trial: LaunchOfSample;
  /** Bytes read plus bytes written, as BabelStream counts them. */
  bytes: number;
  /** What the kernel must leave behind, or find. */
  results: Written[];
}

async function measure(bench: Bench, { name, trial, bytes, results }: Test): Promise<Timing> {
  const { memory, report } = bench;
  const isRead = trial(0).kernel === 'verify';
  const spoilt = results.map(({ region }) => ({ region, pattern: floatPattern(memory.newSeed(), 0) }));
  const seconds = await tuneAndSample(bench, trial, SHAPES, async ({ shape, samples }) => {
    if (isRead) {
      const [right, wrong] = await memory.run(
        [results, spoilt].map(([written]) => ({ ...launchOn('verify', written as Written), shape })),
      );
      if (right?.mismatch || !wrong?.mismatch) throw new Error('read gave a wrong result');
    } else {
      // The search has left right answers behind, which the timed launches must not get the credit for.
      await memory.run(spoilt.map((written) => launchOn('fill', written)));
    }
    return secondsOf(bench, trial, samples, shape);
  });
  for (const result of results) await memory.check(name, result);
  const timing = summarizeKernels(bench, seconds, bytes);
  const pinRate = report.device.pinBandwidthBytesPerSecond;
  return { ...timing, pinShare: pinRate ? Number((timing.median / pinRate).toFixed(4)) : null };
}

export const bandwidth: Probe = {
  name: 'bandwidth',
  methodVersion: 1,
  description: "copy, triad, read and write in the card's memory",
  async run(bench): Promise<ProbeFigures> {
    const { kind, cacheBytes } = bench.report.device;
    const [wantedBytes, leastBytes] =
      kind === 'software'
        ? [SOFTWARE_ARRAY_BYTES, MiB]
        : [ARRAY_BYTES, Math.max(32 * MiB, TIMES_THE_CACHE * (cacheBytes ?? 0))];
    const [a, b, c] = (await reserveArrays(
      bench,
      3,
      Math.min(wantedBytes, bench.device.traits.maxRegionBytes),
      leastBytes,
    )) as [Region, Region, Region];
    const seed = bench.memory.newSeed();
    const holding = (region: Region, doublings: number): Written => ({
      region,
      pattern: floatPattern(seed, doublings),
    });
    // With b = 2c, the triad b + 2c is exactly 4c however it is rounded, so every element of it can be checked.
    const sources = [holding(b, 1), holding(c, 0)];
    const inTurn =
      (kernel: 'fill' | 'verify'): LaunchOfSample =>
      (sample) =>
        launchOn(kernel, sources[sample % 2] as Written);
    const onto =
      (kernel: 'copy' | 'triad', ...from: Region[]): LaunchOfSample =>
      () => ({ kernel, regions: [a, ...from], pattern: floatPattern(0, 0) });

    const tests: [keyof Speed, Test][] = [
      ['writeBytesPerSecond', { name: 'write', trial: inTurn('fill'), bytes: a.bytes, results: sources }],
      ['readBytesPerSecond', { name: 'read', trial: inTurn('verify'), bytes: a.bytes, results: sources }],
      ['copyBytesPerSecond', { name: 'copy', trial: onto('copy', b), bytes: 2 * a.bytes, results: [holding(a, 1)] }],
      [
        'triadBytesPerSecond',
        { name: 'triad', trial: onto('triad', b, c), bytes: 3 * a.bytes, results: [holding(a, 2)] },
      ],
    ];
    const speed: Partial<Speed> = {};
    for (const [metric, test] of tests) Object.assign(speed, { [metric]: await measure(bench, test) });
    const [conditions] = await Promise.all([bench.readConditions(), secondsOf(bench, onto('triad', b, c), 5)]);
    return { speed, conditions };
  },
};
