import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MATRIX_SCRATCH_BYTES, type MatrixKernel } from '@tare/gpu';
import { loadCuda } from '../../packages/gpu/src/cuda/bindings.ts';
import { CudaDevice } from '../../packages/gpu/src/cuda/device.ts';
import { cudaDriver } from '../../packages/gpu/src/cuda/driver.ts';
import { isRightProduct, productError, randomOperands } from '../../packages/probes/src/bench/matrix-operands.ts';
import { needsGpu } from './support.ts';

/** The card, taken for one of another capability, and with each kernel's text passed through `edit`. */
async function openAs(capability: number | null, edit = (ptx: string) => ptx) {
  const { traits, chip } = (await cudaDriver.open(0)) as CudaDevice;
  if (capability > chip.capability) return null;
  const cuda = loadCuda();
  const call = (name, ...args) =>
    name === 'cuModuleLoadData' ? cuda.call(name, args[0], edit(args[1])) : cuda.call(name, ...args);
  return new CudaDevice({ ...cuda, call }, { ...chip, capability: capability ?? chip.capability }, traits);
}

async function multiplyOn(device: CudaDevice, kernel: MatrixKernel) {
  const scratch = { buffer: await device.allocate(MATRIX_SCRATCH_BYTES), offsetBytes: 0, bytes: MATRIX_SCRATCH_BYTES };
  const operands = randomOperands(kernel);
  const size = { passesPerLaunch: 8, launches: 2 };
  const { product, mismatch } = await device.multiplyMatrices({
    precision: kernel.precision,
    operands,
    scratch,
    ...size,
  });
  await device.free([scratch.buffer]);
  return {
    mismatch,
    isRight: isRightProduct(kernel, operands, product),
    error: productError(kernel, operands, product),
  };
}

test("this card's matrix kernels, and those of every older card, multiply rightly", needsGpu, async (t) => {
  for (const capability of [70, 75, 80, 89, null]) {
    const device = await openAs(capability);
    for (const kernel of (await device?.matrixKernels()) ?? []) {
      const { mismatch, isRight, error } = await multiplyOn(device, kernel);
      t.diagnostic(`${capability ?? 'own'} ${kernel.precision}: largest error ${error.toExponential(1)}`);
      assert.deepEqual({ mismatch, isRight }, { mismatch: false, isRight: true }, `${capability} ${kernel.precision}`);
    }
  }
});

/** Flips the last bit of one result, in one pass of one thread of one block. */
const flipOneBit = (ptx: string) => {
  const bits = ptx.includes('.f64.f64') ? 'b64' : 'b32';
  const fault = `setp.eq.u32 %p, %block, 7; setp.eq.and.u32 %p, %thread, 77, %p; setp.eq.and.u32 %p, %passes, 3, %p;
    @%p xor.${bits} %d1, %d1, 1;`;
  return ptx.replace('mov.u32 %sum0, 0;', `${fault} $&`);
};

/** Leaves out a pass's last instruction, everywhere alike. */
const skipLastStep = (ptx: string) => ptx.replace(/^(.*)\b(?:wgmma\.mma_async|mma\.sync)[^;]*;/s, '$1');

test('one wrong bit anywhere on the card is caught, and so is an error that all of it shares', needsGpu, async () => {
  const [flipping, skipping] = [await openAs(null, flipOneBit), await openAs(null, skipLastStep)];
  for (const kernel of await flipping.matrixKernels()) {
    const [flipped, skipped] = [await multiplyOn(flipping, kernel), await multiplyOn(skipping, kernel)];
    assert.deepEqual([flipped.mismatch, flipped.isRight], [true, true], kernel.precision);
    assert.deepEqual([skipped.mismatch, skipped.isRight], [false, false], kernel.precision);
  }
});
