import type { FftPlan } from '@tare/gpu';
import { ELEMENT_BYTES, FFT_TYPES } from '@tare/schema';
import { startMeter } from '../bench/bench.ts';
import { briefHoldBytes } from '../bench/stop-short.ts';
import type { Probe, ProbeFigures } from '../probe.ts';
import { Skip } from '../skip.ts';

const cube = (side: number): number[] => [side, side, side];
const square = (side: number): number[] => [side, side];

/** Smooth sizes, and the primes 509, 7001 and 134,217,757. They are few, since cuFFT compiles for each one. */
const SHAPES = [
  ...[96, 256, 384, 509, 512, 768, 1024].map(cube),
  ...[7000, 7001, 8192].map(square),
  ...[2 ** 27, 134_217_757].map((points) => [points]),
];
/** The plan of a long prime transform holds tables of four times its data. */
const TABLES_PER_LONG_SIDE = 5;

/** A transform whose data or tables the card cannot hold is not planned. */
function roomNeededBytes({ shape, type }: FftPlan): number {
  const points = shape.reduce((product, side) => product * side);
  return Math.max(points, TABLES_PER_LONG_SIDE * Math.max(...shape)) * ELEMENT_BYTES[type];
}

export const fft: Probe = {
  name: 'fft',
  methodVersion: 1,
  description: "cuFFT's work area and plan for smooth and awkward sizes",
  async run(bench): Promise<ProbeFigures> {
    const { device } = bench;
    if (!device.fftLibrary || !device.planFft) throw new Skip('only CUDA on a real card has an FFT library');
    const takenBytes = await startMeter(bench);
    const library = await device.fftLibrary();
    if (!library)
      throw new Skip("cuFFT is not installed: it comes with CUDA's toolkit, and is found on the library path");

    const plans = [];
    for (const plan of SHAPES.flatMap((shape) => FFT_TYPES.map((type) => ({ shape, type })))) {
      if (roomNeededBytes(plan) > briefHoldBytes(bench)) continue;
      const workAreaBytes = await device.planFft(plan);
      const withPlanBytes = await takenBytes();
      await device.dropFftPlan?.();
      const planBytes = Math.max(0, withPlanBytes - (await takenBytes()));
      if (workAreaBytes !== null) plans.push({ ...plan, workAreaBytes, planBytes });
    }
    if (plans.length === 0) throw new Error(`${library} made no plan`);
    return { costs: { fft: { library, libraryBytes: Math.max(0, await takenBytes()), plans } } };
  },
};
