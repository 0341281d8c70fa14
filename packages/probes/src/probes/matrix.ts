import { flopsPerPass, MATRIX_SCRATCH_BYTES, type MatrixKernel, type MatrixPrecision, type Region } from '@tare/gpu';
import type { Speed, SpeedMetricName, Timing } from '@tare/schema';
import { type Bench, reserveArrays } from '../bench/bench.ts';
import { isRightProduct, randomOperands } from '../bench/matrix-operands.ts';
import { summarizeKernels } from '../bench/timing.ts';
import type { Probe, ProbeFigures } from '../probe.ts';
import { Skip } from '../skip.ts';

const FIGURES: Record<MatrixPrecision, SpeedMetricName> = {
  bf16: 'matrixBf16FlopsPerSecond',
  fp16: 'matrixFp16FlopsPerSecond',
  tf32: 'matrixTf32FlopsPerSecond',
  fp8: 'matrixFp8FlopsPerSecond',
  fp64: 'matrixFp64FlopsPerSecond',
};

/** Long enough to hide the launch, and far short of a display's watchdog. */
const KERNEL_SECONDS = 0.0015;
const TRIAL = { passesPerLaunch: 16, launches: 3 };
/** A Hopper card meets its power limit after 35 ms of this load, so each precision is a short burst after a rest. */
const REST_MS = 80;
const WARM_UP_LAUNCHES = 1;
const SAMPLES = 9;

async function measure(bench: Bench, kernel: MatrixKernel, scratch: Region): Promise<Timing> {
  const restedAtMs = performance.now() + REST_MS;
  const { precision } = kernel;
  const operands = randomOperands(kernel);
  const multiply = async (size: typeof TRIAL): Promise<{ seconds: number[]; copies: number }> => {
    const result = await bench.device.multiplyMatrices?.({ precision, operands, scratch, ...size });
    if (!result || result.mismatch || !isRightProduct(kernel, operands, result.product)) {
      throw new Error(`the ${precision} matrix product gave a wrong result`);
    }
    return result;
  };

  const trialSeconds = Math.min(...(await multiply(TRIAL)).seconds);
  const passesPerLaunch = Math.ceil((TRIAL.passesPerLaunch * KERNEL_SECONDS) / trialSeconds);
  await bench.memory.rest(restedAtMs);
  const { seconds, copies } = await multiply({ passesPerLaunch, launches: WARM_UP_LAUNCHES + SAMPLES });
  return summarizeKernels(bench, seconds.slice(WARM_UP_LAUNCHES), flopsPerPass(kernel) * passesPerLaunch * copies);
}

export const matrix: Probe = {
  name: 'matrix',
  methodVersion: 1,
  description: 'dense products on the matrix units, in BF16, FP16, TF32, FP8 and FP64',
  async run(bench): Promise<ProbeFigures> {
    const kernels = await bench.device.matrixKernels?.();
    if (!kernels) throw new Skip('Tare reaches matrix units only through CUDA');
    if (kernels.length === 0) throw new Skip('this card has no matrix units');
    const [scratch] = (await reserveArrays(bench, 1, MATRIX_SCRATCH_BYTES, MATRIX_SCRATCH_BYTES)) as [Region];
    const speed: Partial<Speed> = {};
    for (const kernel of kernels) speed[FIGURES[kernel.precision]] = await measure(bench, kernel, scratch);
    const lowerBounds = kernels.filter(({ isLowerBound }) => isLowerBound).map(({ precision }) => FIGURES[precision]);
    return { speed, ...(lowerBounds.length > 0 && { lowerBounds }) };
  },
};
