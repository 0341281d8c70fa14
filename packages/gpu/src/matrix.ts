/**
 * What a matrix kernel computes. A and B each come as a few slices, of one instruction's depth. A pass multiplies every
 * slice of A with every slice of B and adds the products up, so both operands change from one instruction to the next
 * while all of them stay on the chip. Every part of the card does the same passes, and must get the same bits.
 */
import type { Region } from './kernels.ts';

export const MATRIX_PRECISIONS = ['bf16', 'fp16', 'tf32', 'fp8', 'fp64'] as const;
export type MatrixPrecision = (typeof MATRIX_PRECISIONS)[number];

export interface NumberFormat {
  bytes: number;
  exponentBits: number;
  fractionBits: number;
}

/** FP8 is E4M3. TF32 is stored as a float32 whose last 13 bits count for nothing. */
export const NUMBER_FORMATS: Record<MatrixPrecision, NumberFormat> = {
  bf16: { bytes: 2, exponentBits: 8, fractionBits: 7 },
  fp16: { bytes: 2, exponentBits: 5, fractionBits: 10 },
  tf32: { bytes: 4, exponentBits: 8, fractionBits: 10 },
  fp8: { bytes: 1, exponentBits: 4, fractionBits: 3 },
  fp64: { bytes: 8, exponentBits: 11, fractionBits: 52 },
};

export const SLICES = 4;
export const MATRIX_SCRATCH_BYTES = 2 * 2 ** 20;

/** The product has `rows` × `columns` elements, and a slice is `depth` elements deep. */
export interface MatrixShape {
  rows: number;
  columns: number;
  depth: number;
}

export interface MatrixKernel extends MatrixShape {
  precision: MatrixPrecision;
  /** The card has a faster instruction for this precision. */
  isLowerBound: boolean;
}

/** Each is its slices one after another, row by row. B is transposed, so that its rows are the product's columns. */
export interface Operands {
  a: Float64Array;
  b: Float64Array;
}

export interface Multiplication {
  precision: MatrixPrecision;
  /** Normal numbers of that precision. */
  operands: Operands;
  passesPerLaunch: number;
  launches: number;
  /** Of `MATRIX_SCRATCH_BYTES`. */
  scratch: Region;
}

export interface MultiplicationResult {
  /** Of each launch. */
  seconds: number[];
  /** How many warps, or groups of warps, did each pass side by side. */
  copies: number;
  /** One pass's result, row by row. */
  product: Float64Array;
  /** Some pass, somewhere on the card, was left out or gave other bits than `product`. */
  mismatch: boolean;
}

export function flopsPerPass({ rows, columns, depth }: MatrixShape): number {
  return 2 * rows * columns * depth * SLICES ** 2;
}

function sumOfSlices(operand: Float64Array): Float64Array {
  const sum = new Float64Array(operand.length / SLICES);
  for (let at = 0; at < operand.length; at++) (sum[at % sum.length] as number) += operand[at] as number;
  return sum;
}

/** A pass in float64. The sum over all pairs of slices is the product of the slices' sums. */
export function exactProduct({ rows, columns, depth }: MatrixShape, operands: Operands): Float64Array {
  const [a, b] = [sumOfSlices(operands.a), sumOfSlices(operands.b)];
  const product = new Float64Array(rows * columns);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      let sum = 0;
      for (let k = 0; k < depth; k++) sum += (a[row * depth + k] as number) * (b[column * depth + k] as number);
      product[row * columns + column] = sum;
    }
  }
  return product;
}
