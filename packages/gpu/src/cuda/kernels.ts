import { roundUp } from '@tare/schema';
import {
  ARGUMENT_NAMES,
  type ArithmeticPrecision,
  CHAINS,
  FMAS_PER_CHAIN_AND_ROUND,
  HASH_FACTORS,
  type KernelName,
  LINE_SHIFT,
  NEXT_LINE,
  repeat,
  SEED_FACTOR,
  VECTOR_BYTES,
  WORD_FACTORS,
} from '../kernels.ts';

export const ENTRY = 'tare';
/** One parameter block: the addresses of the flags and of a, b and c, then the argument words. */
const POINTERS = ['flags', 'a', 'b', 'c'];
export const WORDS_OFFSET = POINTERS.length * 8;
export const PARAMETER_BYTES = 64;

/** The driver compiles this PTX version and target for every card from Maxwell on. */
function module(body: string, target = 'sm_50'): string {
  return `.version 6.0
.target ${target}
.address_size 64
.visible .entry ${ENTRY}(.param .align 8 .b8 block[${PARAMETER_BYTES}]) {
  .reg .b64 ${POINTERS.map((name) => `%${name}`)}, %at;
  .reg .b32 ${ARGUMENT_NAMES.map((name) => `%${name}`)}, %hash, %t, %u, %word<4>;
  .reg .pred %p;
  ${repeat(POINTERS.length, (n) => `ld.param.b64 %${POINTERS[n]}, [block+${n * 8}];`)}
  ${repeat(ARGUMENT_NAMES.length, (n) => `ld.param.b32 %${ARGUMENT_NAMES[n]}, [block+${WORDS_OFFSET + n * 4}];`)}
  ${body}
  ret;
}`;
}

const vector = (name: string, element = 0): string => `{${[0, 1, 2, 3].map((n) => `%${name}${element * 4 + n}`)}}`;

/** A thread's elements lie a group apart, so that each load of a warp is contiguous. */
const indices = (unroll: number): string => `
  .reg .b32 %i<${unroll}>, %x<${unroll * 4}>, %y<${unroll * 4}>;
  .reg .pred %inside<${unroll}>;
  mov.u32 %t, %ctaid.x; mov.u32 %u, %ntid.x; mov.u32 %i0, %tid.x;
  mul.lo.u32 %t, %t, ${unroll}; mad.lo.u32 %i0, %t, %u, %i0;
  setp.lt.u32 %inside0, %i0, %count;
  @!%inside0 ret;
  ${repeat(unroll - 1, (k) => `add.u32 %i${k + 1}, %i${k}, %u; setp.lt.u32 %inside${k + 1}, %i${k + 1}, %count;`)}`;

const address = (array: string, k: number): string => `mad.wide.u32 %at, %i${k}, ${VECTOR_BYTES}, %${array};`;
const load = (array: string, into: string, k: number): string =>
  `${address(array, k)} @%inside${k} ld.global.nc.v4.b32 ${vector(into, k)}, [%at];`;
const store = (words: string, k: number): string => `${address('a', k)} @%inside${k} st.global.v4.b32 [%at], ${words};`;

const pattern = (k: number): string => `
  mul.lo.u32 %hash, %seed, ${SEED_FACTOR}; xor.b32 %hash, %hash, %i${k};
  mul.lo.u32 %hash, %hash, ${HASH_FACTORS[0]}; shr.u32 %t, %hash, 15; xor.b32 %hash, %hash, %t;
  mul.lo.u32 %hash, %hash, ${HASH_FACTORS[1]}; shr.u32 %t, %hash, 13; xor.b32 %hash, %hash, %t;
  ${repeat(4, (n) => `mad.lo.u32 %t, %hash, ${WORD_FACTORS[n]}, %seed; and.b32 %t, %t, %mask; add.u32 %word${n}, %t, %bias;`)}`;

const fill = (k: number): string => `${pattern(k)} ${store(vector('word'), k)}`;

const compare = (k: number): string => `${pattern(k)}
  ${repeat(4, (n) => `xor.b32 %t, %word${n}, %x${k * 4 + n}; @%inside${k} or.b32 %u, %u, %t;`)}`;

const FLOATS = {
  fp32: { register: 'f32', type: 'f32', target: 'sm_50' },
  fp64: { register: 'f64', type: 'f64', target: 'sm_50' },
  fp16: { register: 'b32', type: 'f16x2', target: 'sm_53' },
};

function arithmetic(precision: ArithmeticPrecision): string {
  const { register, type } = FLOATS[precision];
  const paired = precision === 'fp16';
  const toFloat = (to: string, from: string): string =>
    paired ? `cvt.rn.f16.u32 %low, ${from}; mov.b32 ${to}, {%low, %low};` : `cvt.rn.${type}.u32 ${to}, ${from};`;
  const addCount = (from: string, fromType: string): string =>
    `cvt.rzi.u32.${fromType} %t, ${from}; sub.u32 %t, %t, %u; add.u32 %seed, %seed, %t;`;
  const addCounts = (chain: string): string =>
    paired
      ? `mov.b32 {%low, %high}, ${chain}; ${addCount('%low', 'f16')} ${addCount('%high', 'f16')}`
      : addCount(chain, type);
  const start = (n: number): string => `and.b32 %u, %i0, 255; add.u32 %u, %u, ${n};`;
  return `
  .reg .${register} %unit, %chain<${CHAINS}>;
  .reg .b16 %low, %high;
  ${toFloat('%unit', '%one')}
  ${repeat(CHAINS, (n) => `${start(n)} ${toFloat(`%chain${n}`, '%u')}`)}
ROUND:
  .pragma "nounroll";
  ${repeat(CHAINS * FMAS_PER_CHAIN_AND_ROUND, (n) => `fma.rn.${type} %chain${n % CHAINS}, %chain${n % CHAINS}, %unit, %unit;`)}
  sub.u32 %steps, %steps, 1; setp.ne.u32 %p, %steps, 0; @%p bra ROUND;
  ${repeat(CHAINS, (n) => `${start(n)} ${addCounts(`%chain${n}`)}`)}
  ${fill(0)}`;
}

/** All of a thread's loads come first, so that they are in flight together. */
const BODIES: Record<KernelName, (unroll: number) => string> = {
  fill: (unroll) => repeat(unroll, fill),
  verify: (unroll) => `
  ${repeat(unroll, (k) => load('a', 'x', k))}
  mov.u32 %u, 0;
  ${repeat(unroll, compare)}
  setp.ne.u32 %p, %u, 0; mad.wide.u32 %at, %slot, 4, %flags; @%p st.global.u32 [%at], 1;`,
  copy: (unroll) => `${repeat(unroll, (k) => load('b', 'x', k))} ${repeat(unroll, (k) => store(vector('x', k), k))}`,
  triad: (unroll) => `
  ${repeat(unroll, (k) => `${load('b', 'x', k)} ${load('c', 'y', k)}`)}
  ${repeat(unroll * 4, (n) => `fma.rn.f32 %x${n}, %y${n}, 0f40000000, %x${n};`)}
  ${repeat(unroll, (k) => store(vector('x', k), k))}`,
  fp32: () => arithmetic('fp32'),
  fp64: () => arithmetic('fp64'),
  fp16: () => arithmetic('fp16'),
  link: () => `
  shr.u32 %t, %i0, ${LINE_SHIFT}; mad.lo.u32 %t, %t, ${NEXT_LINE.factor}, ${NEXT_LINE.offset};
  shl.b32 %t, %t, ${LINE_SHIFT}; sub.u32 %u, %count, 1; and.b32 %t, %t, %u;
  ${store('{%t, %t, %t, %t}', 0)}`,
  chase: () => `
HOP:
  mad.wide.u32 %at, %seed, ${VECTOR_BYTES}, %b; ld.global.ca.u32 %seed, [%at];
  sub.u32 %steps, %steps, 1; setp.ne.u32 %p, %steps, 0; @%p bra HOP;
  ${fill(0)}`,
};

export function kernelPtx(kernel: KernelName, unroll: number): string {
  return module(`${indices(unroll)} ${BODIES[kernel](unroll)}`, kernel === 'fp16' ? FLOATS.fp16.target : undefined);
}

export const EMPTY_PTX = module('');

/** The array stays in local memory only because its indices are not known when it is compiled. */
export function localMemoryPtx(bytesPerThread: number): string {
  return module(`
  .local .align 4 .b8 frame[${roundUp(bytesPerThread, 4)}];
  mov.u64 %b, frame;
  mad.wide.u32 %at, %count, 4, %b; st.local.u32 [%at], %seed;
  mad.wide.u32 %at, %steps, 4, %b; ld.local.u32 %t, [%at];
  st.global.u32 [%flags], %t;`);
}
