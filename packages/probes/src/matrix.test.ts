import { exactProduct, MATRIX_PRECISIONS, NUMBER_FORMATS } from '@tare/gpu';
import { GiB } from '@tare/schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { modelMachine, tamper } from '../../../test/support/machines.ts';
import { isRightProduct, randomOperands } from './bench/matrix-operands.ts';
import { probeMachine, simulateReport } from './run.ts';

const RATES = { bf16: 800e12, fp16: 770e12, tf32: 400e12, fp8: 1500e12, fp64: 60e12 };
const SHAPE = { rows: 16, columns: 32, depth: 16, isLowerBound: false };

const probeWith = async (changes) => {
  const machine = tamper(modelMachine({ matrixFlopsPerSecond: RATES }), changes);
  return (await probeMachine(machine, { only: ['matrix'] })).reports[0];
};

test('a known card gives its own rates, in the precisions that it has', async () => {
  const card = { name: 'Model', totalBytes: 8 * GiB, matrixFlopsPerSecond: { bf16: 300e12, fp64: 19e12 } };
  const { speed, lowerBounds } = await simulateReport(card, { only: ['matrix'] });
  expect(speed.matrixBf16FlopsPerSecond.median / 300e12).toBeCloseTo(1, 2);
  expect(speed.matrixFp64FlopsPerSecond.median / 19e12).toBeCloseTo(1, 2);
  expect([speed.matrixFp8FlopsPerSecond, lowerBounds]).toEqual([null, undefined]);
});

test('a card without matrix units, and an API that cannot reach them, are skipped with the reason', async () => {
  const { probes } = await simulateReport({ name: 'Model', totalBytes: 8 * GiB }, { only: ['matrix'] });
  expect(probes[1]).toMatchObject({ status: 'skipped', reason: 'this card has no matrix units' });
  const other = await simulateReport({ name: 'Model', totalBytes: 8 * GiB, api: 'opencl' }, { only: ['matrix'] });
  expect(other.probes[1]).toMatchObject({ status: 'skipped', reason: 'Tare reaches matrix units only through CUDA' });
});

test('a figure is a lower bound where the card has a faster instruction', async () => {
  const { lowerBounds } = await probeWith((device) => ({
    matrixKernels: async () =>
      (await device.matrixKernels()).map((kernel) => ({ ...kernel, isLowerBound: kernel.precision === 'fp8' })),
  }));
  expect(lowerBounds).toEqual(['matrixFp8FlopsPerSecond']);
});

test.each([
  ['a part of the card that disagrees', () => ({ mismatch: true })],
  ['one wrong element', ({ product }) => ({ product: product.with(5, product[5] + 0.1) })],
  ['an element that is no number', ({ product }) => ({ product: product.with(5, Number.NaN) })],
  ['a product that ends early', ({ product }) => ({ product: product.subarray(1) })],
])('%s fails the probe, which gives no figure', async (_, spoil) => {
  const { probes, speed } = await probeWith((device) => ({
    async multiplyMatrices(multiplication) {
      const result = await device.multiplyMatrices(multiplication);
      return multiplication.precision === 'tf32' ? { ...result, ...spoil(result) } : result;
    },
  }));
  expect(probes[1]).toMatchObject({ status: 'failed', reason: 'the tf32 matrix product gave a wrong result' });
  expect(speed.matrixBf16FlopsPerSecond).toBeNull();
});

test.each(MATRIX_PRECISIONS)(
  '%s operands are dense, normal, exact in the format, and use its last bit',
  (precision) => {
    const draws = fc.sample(fc.noBias(fc.nat(2 ** 31 - 1)), 20_000);
    const { a, b } = randomOperands({ ...SHAPE, precision }, () => draws.pop() / 2 ** 31);
    const values = [...a, ...b];
    const fractions = values.map(
      (value) =>
        Math.abs(value) * 2 ** (NUMBER_FORMATS[precision].fractionBits - Math.floor(Math.log2(Math.abs(value)))),
    );
    expect(fractions.every(Number.isInteger)).toBe(true);
    expect(fractions.filter((fraction) => fraction % 2).length / values.length).toBeCloseTo(0.5, 1);
    expect(values.reduce((sum, value) => sum + value ** 2, 0) / values.length).toBeCloseTo(1, 0);
    expect(Math.min(...values.map(Math.abs))).toBeGreaterThanOrEqual(2 ** -6);
  },
);

test.each(MATRIX_PRECISIONS)('in %s, the tolerance does not hide a slice that was left out', (precision) => {
  const kernel = { ...SHAPE, precision };
  const operands = randomOperands(kernel);
  const lacking = { ...operands, a: operands.a.slice().fill(0, 0, SHAPE.rows * SHAPE.depth) };
  expect(isRightProduct(kernel, operands, exactProduct(kernel, operands))).toBe(true);
  expect(isRightProduct(kernel, operands, exactProduct(kernel, lacking))).toBe(false);
});
