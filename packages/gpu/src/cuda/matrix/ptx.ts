// A matrix kernel. After every pass, each thread sums the words of its accumulators in 32 bits and adds that to a 64-bit
// checksum, which proves every result and the number of passes. The first block also stores its last pass.
import { repeat } from '../../kernels.ts';
import { type MatrixPrecision, SLICES } from '../../matrix.ts';
import { ENTRY, PARAMETER_BYTES } from '../kernels.ts';
import { BLOCK_THREADS, fragmentsOf, SWIZZLE } from './fragments.ts';
import { type Instruction, tilesOf } from './instructions.ts';

export const CHECKSUM_BYTES = 8;
/** The matrix units may idle while a thread sums, so it keeps several sums going, none of which waits for another. */
const PARTIAL_SUMS = 4;

/** The result's type, then A's and B's. */
const TYPES: Record<MatrixPrecision, [result: string, operand: string]> = {
  bf16: ['f32', 'bf16'],
  fp16: ['f32', 'f16'],
  tf32: ['f32', 'tf32'],
  fp8: ['f32', 'e4m3'],
  fp64: ['f64', 'f64'],
};

/** All pairs of slices, in an order that changes both operands at every step. */
const SLICE_PAIRS = Array.from({ length: SLICES ** 2 }, (_, step) => ({
  a: step % SLICES,
  b: (step + Math.floor(step / SLICES)) % SLICES,
}));

/** The registers of the `index`th fragment of `count` registers. */
const fragment = (name: string, count: number, index: number): string =>
  `{${Array.from({ length: count }, (_, register) => `%${name}${index * count + register}`)}}`;

/** Both follow A's registers in the operands, to which `%at` points for this thread. */
interface Body {
  loadB: string;
  pass: string;
}

function warpBody(instruction: Instruction, aBytes: number): Body {
  const { m, n, k, precision } = instruction;
  const [result, operand] = TYPES[precision];
  const { registerBytes, a, b, d } = fragmentsOf(instruction);
  const { down, across } = tilesOf(instruction);
  const bits = `b${registerBytes * 8}`;
  const opcode = `mma.sync.aligned.m${m}n${n}k${k}.row.col.${result}.${operand}.${operand}.${result}`;
  const steps = SLICE_PAIRS.map((slice, step) =>
    repeat(down * across, (tile) => {
      const left = fragment('a', a, slice.a * down + Math.floor(tile / across));
      const right = fragment('b', b, slice.b * across + (tile % across));
      const before = step === 0 ? `{${Array(d).fill('%nothing')}}` : fragment('d', d, tile);
      return `${opcode} ${fragment('d', d, tile)}, ${left}, ${right}, ${before};`;
    }),
  );
  const count = SLICES * across * b;
  // A seems to change with each pass, by a 0 that the compiler cannot see. Else it could multiply once for all passes,
  // and add that 0 afterwards. FP64's rounding is defined, which forbids that.
  const disguisedCount = precision === 'fp64' ? 0 : SLICES * down * a;
  return {
    loadB: `.reg .${bits} %b<${count}>, %nothing;
  ${repeat(count, (at) => `ld.global.${bits} %b${at}, [%at+${aBytes + at * BLOCK_THREADS * registerBytes}];`)}`,
    pass: `and.b32 %t, %passes, %zero; cvt.u${registerBytes * 8}.u32 %nothing, %t;
  ${repeat(disguisedCount, (at) => `xor.${bits} %a${at}, %a${at}, %nothing;`)}
  ${steps.join('\n')}`,
  };
}

/** Of a wgmma descriptor: a leading offset of 1, which is unused, 8 rows as the stride, and the 128-byte swizzle. */
const DESCRIPTOR_FIELDS = (1n << 16n) | (BigInt((SWIZZLE.rows * SWIZZLE.rowBytes) / 16) << 32n) | (1n << 62n);

function warpgroupBody(instruction: Instruction, aBytes: number): Body {
  const { m, n, k, precision } = instruction;
  const [result, operand] = TYPES[precision];
  const { a, d } = fragmentsOf(instruction);
  const opcode = `wgmma.mma_async.sync.aligned.m${m}n${n}k${k}.${result}.${operand}.${operand}`;
  // Neither operand is negated. Only the 16-bit types have a flag for a transposed B.
  const flags = k === 16 ? '1, 1, 0' : '1, 1';
  const steps = SLICE_PAIRS.map(
    (slice, step) =>
      `${opcode} ${fragment('d', d, 0)}, ${fragment('a', a, slice.a)}, %b${slice.b}, ${step === 0 ? 0 : 1}, ${flags};`,
  );
  const strideBytes = BLOCK_THREADS * 16;
  const copy = (round: number): string => `
  ld.global.v4.b32 {%w0, %w1, %w2, %w3}, [%at+${aBytes + round * strideBytes}];
  st.shared.v4.b32 [%t+${round * strideBytes}], {%w0, %w1, %w2, %w3};`;
  return {
    loadB: `.shared .align ${SWIZZLE.rows * SWIZZLE.rowBytes} .b8 slices[${n * SWIZZLE.rowBytes}];
  .reg .b64 %b<${SLICES}>;
  .reg .b32 %w<4>, %base;
  mov.u32 %base, slices; mad.lo.u32 %t, %thread, 16, %base; mad.wide.u32 %at, %thread, 16, %operands;
  ${repeat((n * SWIZZLE.rowBytes) / strideBytes, copy)}
  fence.proxy.async.shared::cta;
  bar.sync 0;
  and.b32 %base, %base, 0x3ffff; shr.u32 %base, %base, 4; cvt.u64.u32 %at, %base;
  ${repeat(SLICES, (slice) => `add.u64 %b${slice}, %at, ${DESCRIPTOR_FIELDS + BigInt((slice * SWIZZLE.rowBytes) / SLICES / 16)};`)}`,
    pass: `wgmma.fence.sync.aligned;
  ${steps.join('\n')}
  wgmma.commit_group.sync.aligned;
  wgmma.wait_group.sync.aligned 0;`,
  };
}

export function accumulatorsOf(instruction: Instruction): number {
  const { down, across } = tilesOf(instruction);
  return down * across * fragmentsOf(instruction).d;
}

function addToChecksum(accumulators: number, registerBytes: number): string {
  const addAccumulator = (at: number): string => {
    const add = (word: string): string => `add.u32 %sum${at % PARTIAL_SUMS}, %sum${at % PARTIAL_SUMS}, ${word};`;
    return registerBytes === 4 ? add(`%d${at}`) : `mov.b64 {%t, %u}, %d${at}; ${add('%t')} ${add('%u')}`;
  };
  return `${repeat(PARTIAL_SUMS, (at) => `mov.u32 %sum${at}, 0;`)}
  ${repeat(accumulators, addAccumulator)}
  ${repeat(PARTIAL_SUMS - 1, (at) => `add.u32 %sum0, %sum0, %sum${at + 1};`)}
  cvt.u64.u32 %wide, %sum0; add.u64 %checksum, %checksum, %wide;`;
}

/** Its parameters are the addresses of the operands, the accumulators and the checksums, then the passes and a 0. */
export function matrixPtx(instruction: Instruction): string {
  const { registerBytes, a } = fragmentsOf(instruction);
  const bits = `b${registerBytes * 8}`;
  const strideBytes = BLOCK_THREADS * registerBytes;
  const aCount = SLICES * tilesOf(instruction).down * a;
  const accumulators = accumulatorsOf(instruction);
  const { loadB, pass } = (instruction.family === 'wgmma' ? warpgroupBody : warpBody)(
    instruction,
    aCount * strideBytes,
  );
  return `.version ${instruction.ptxVersion}
.target ${instruction.target}
.address_size 64
.visible .entry ${ENTRY}(.param .align 8 .b8 block[${PARAMETER_BYTES}]) .reqntid ${BLOCK_THREADS} {
  .reg .b64 %operands, %accumulators, %checksums, %at, %checksum, %wide;
  .reg .b32 %passes, %zero, %thread, %block, %t, %u, %sum<${PARTIAL_SUMS}>;
  .reg .${bits} %a<${aCount}>, %d<${accumulators}>;
  .reg .pred %p;
  ld.param.b64 %operands, [block]; ld.param.b64 %accumulators, [block+8]; ld.param.b64 %checksums, [block+16];
  ld.param.b32 %passes, [block+24]; ld.param.b32 %zero, [block+28];
  mov.u32 %thread, %tid.x; mov.u32 %block, %ctaid.x;
  mad.wide.u32 %at, %thread, ${registerBytes}, %operands;
  ${repeat(aCount, (at) => `ld.global.${bits} %a${at}, [%at+${at * strideBytes}];`)}
  ${loadB}
  mad.lo.u32 %t, %block, ${BLOCK_THREADS}, %thread; mad.wide.u32 %checksums, %t, ${CHECKSUM_BYTES}, %checksums;
  ld.global.u64 %checksum, [%checksums];
PASS:
  .pragma "nounroll";
  ${pass}
  ${addToChecksum(accumulators, registerBytes)}
  sub.u32 %passes, %passes, 1; setp.ne.u32 %p, %passes, 0; @%p bra PASS;
  st.global.u64 [%checksums], %checksum;
  setp.ne.u32 %p, %block, 0; @%p ret;
  mad.wide.u32 %at, %thread, ${registerBytes}, %accumulators;
  ${repeat(accumulators, (at) => `st.global.${bits} [%at+${at * strideBytes}], %d${at};`)}
  ret;
}`;
}
