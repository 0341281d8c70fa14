import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { NUMBER_FORMATS, SLICES } from '../../matrix.ts';
import { BLOCK_THREADS, encode, fragmentsOf, packOperands, unpackProduct } from './fragments.ts';
import { INSTRUCTIONS, instructionsFor, kernelOf, productShapeOf } from './instructions.ts';
import { checksumsAgree } from './multiply.ts';
import { accumulatorsOf } from './ptx.ts';

const offered = (name: string, capability: number, cudaVersion = 13_000) =>
  instructionsFor({ name, capability, multiprocessors: 1 }, cudaVersion)
    .map((instruction) => {
      const bound = kernelOf(instruction, capability).isLowerBound ? '≥' : '';
      return `${bound}${instruction.precision}${instruction.family === 'wgmma' ? '/wgmma' : ''}`;
    })
    .join(' ');

test.each([
  ['Tesla P100', 60, ''],
  ['Tesla V100', 70, 'fp16'],
  ['Tesla T4', 75, 'fp16'],
  ['NVIDIA GeForce RTX 2080 Ti', 75, 'fp16'],
  ['NVIDIA GeForce GTX 1660 SUPER', 75, ''],
  ['NVIDIA T1000 8GB', 75, ''],
  ['NVIDIA A100', 80, 'bf16 fp16 tf32 fp64'],
  ['NVIDIA A40', 86, 'bf16 fp16 tf32'],
  ['NVIDIA L40S', 89, 'bf16 fp16 tf32 fp8'],
  ['NVIDIA H100', 90, 'bf16/wgmma fp16/wgmma tf32/wgmma fp8/wgmma fp64'],
  ['NVIDIA B200', 100, 'fp64 ≥bf16 ≥fp16 ≥tf32 ≥fp8'],
  ['NVIDIA GeForce RTX 5090', 120, '≥bf16 ≥fp16 ≥tf32 ≥fp8'],
  ['a card of the future', 150, '≥bf16 ≥fp16 ≥tf32 ≥fp8'],
])('%s gets the precisions that it has', (name, capability, expected) => {
  expect(offered(name, capability)).toBe(expected);
});

test('an old driver gets what it can compile, as a lower bound where that is slower', () => {
  expect(offered('NVIDIA L40S', 89, 12_020)).toBe('bf16 fp16 tf32');
  expect(offered('NVIDIA H100', 90, 11_080)).toBe('fp64 ≥bf16 ≥fp16 ≥tf32');
});

test.each(['bf16', 'fp16', 'fp8'] as const)('every normal %s number is encoded as its own bits', (precision) => {
  const format = NUMBER_FORMATS[precision];
  const { bytes, exponentBits, fractionBits } = format;
  const fields = [
    fc.nat(1),
    fc.integer({ min: 1, max: 2 ** exponentBits - 2 }),
    fc.nat(2 ** fractionBits - 1),
  ] as const;
  fc.assert(
    fc.property(...fields, (sign, exponent, fraction) => {
      const value = (-1) ** sign * 2 ** (exponent + 1 - 2 ** (exponentBits - 1)) * (1 + fraction / 2 ** fractionBits);
      const bits = (((sign << exponentBits) | exponent) << fractionBits) | fraction;
      expect(encode(Float64Array.of(value), format).readUIntLE(0, bytes)).toBe(bits);
    }),
  );
});

describe.each(INSTRUCTIONS)('$family m$m n$n k$k in $precision', (instruction) => {
  const { rows, columns, depth } = productShapeOf(instruction);
  const copies = BLOCK_THREADS / fragmentsOf(instruction).threads;

  test('each element of an operand reaches each warp, or group of warps, once', () => {
    const one = encode(Float64Array.of(1.5), NUMBER_FORMATS[instruction.precision]);
    const places = [fc.nat(SLICES * rows * depth - 1), fc.nat(SLICES * columns * depth - 1)] as const;
    fc.assert(
      fc.property(...places, (inA, inB) => {
        const a = new Float64Array(SLICES * rows * depth).fill(1);
        const b = new Float64Array(SLICES * columns * depth).fill(1);
        a[inA] = b[inB] = 1.5;
        const packed = packOperands(instruction, { a, b });
        let found = 0;
        for (let at = 0; at < packed.length; at += one.length)
          found += Number(!one.compare(packed, at, at + one.length));
        expect(found).toBe(2 * copies);
      }),
      { numRuns: 3 },
    );
  });

  test('the accumulators cover the product, and one that differs from its copies shows', () => {
    const accumulators = new Float64Array(accumulatorsOf(instruction) * BLOCK_THREADS).fill(7);
    expect(new Set(unpackProduct(instruction, accumulators))).toEqual(new Set([7]));
    accumulators[accumulators.length - 1] = 8;
    expect(unpackProduct(instruction, accumulators).filter((value) => value !== 7)).toHaveLength(1);
  });
});

test('one wrong bit in one thread, or a pass too few, breaks the checksums', () => {
  const [registers, blocks, passes] = [4, 3, 4096];
  const words = fc.uint32Array({ minLength: registers * BLOCK_THREADS, maxLength: registers * BLOCK_THREADS, min: 1 });
  fc.assert(
    fc.property(words, fc.nat(blocks * BLOCK_THREADS * 64 - 1), (accumulators, bit) => {
      const sums = new BigUint64Array(blocks * BLOCK_THREADS).map((_, thread) => {
        const own = accumulators.filter((_, at) => at % BLOCK_THREADS === thread % BLOCK_THREADS);
        const total = own.reduce((sum, word) => sum + BigInt(word), 0n);
        return BigInt.asUintN(32, total) * BigInt(passes);
      });
      const checksums = Buffer.from(sums.buffer);
      expect(checksumsAgree(accumulators.buffer, 4, checksums, passes)).toBe(true);
      expect(checksumsAgree(accumulators.buffer, 4, checksums, passes + 1)).toBe(false);
      checksums[bit >> 3] ^= 1 << (bit & 7);
      expect(checksumsAgree(accumulators.buffer, 4, checksums, passes)).toBe(false);
    }),
    { numRuns: 10 },
  );
});
