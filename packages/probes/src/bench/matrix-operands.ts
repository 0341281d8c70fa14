import {
  exactProduct,
  type MatrixKernel,
  type MatrixPrecision,
  NUMBER_FORMATS,
  type Operands,
  SLICES,
} from '@tare/gpu';

/** FP8's smallest normal number. Smaller draws are drawn again, so no element is 0 in any precision. */
const SMALLEST = 2 ** -6;

/**
 * How far an element may lie from the float64 result, as a share of a typical element. Matrix units cut their sums off
 * where IEEE rounds, and keep only about 14 bits of them in FP8. One instruction left out moves elements by a quarter.
 */
const TOLERANCES: Record<MatrixPrecision, number> = { bf16: 1e-3, fp16: 1e-3, tf32: 1e-3, fp8: 0.03, fp64: 1e-12 };

/** By Box and Muller. */
const drawNormal = (random: () => number): number =>
  Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

/** Normal random numbers with every bit of the precision in use, since plainer data draws less power and runs faster. */
export function randomOperands({ precision, rows, columns, depth }: MatrixKernel, random = Math.random): Operands {
  const { fractionBits } = NUMBER_FORMATS[precision];
  const draw = (): number => {
    const value = drawNormal(random);
    if (Math.abs(value) < SMALLEST) return draw();
    const lastPlace = 2 ** (Math.floor(Math.log2(Math.abs(value))) - fractionBits);
    return Math.round(value / lastPlace) * lastPlace;
  };
  return {
    a: new Float64Array(SLICES * rows * depth).map(draw),
    b: new Float64Array(SLICES * columns * depth).map(draw),
  };
}

/** The largest error of any element, as a share of a typical element. NaN where one is missing or no number. */
export function productError(kernel: MatrixKernel, operands: Operands, product: Float64Array): number {
  const typical = SLICES * Math.sqrt(kernel.depth);
  const errors = exactProduct(kernel, operands).map((exact, at) => Math.abs((product[at] ?? Number.NaN) - exact));
  return errors.reduce((largest, error) => Math.max(largest, error), 0) / typical;
}

export function isRightProduct(kernel: MatrixKernel, operands: Operands, product: Float64Array): boolean {
  return productError(kernel, operands, product) <= TOLERANCES[kernel.precision];
}
