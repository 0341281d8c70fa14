import {
  ARGUMENT_NAMES,
  type ArithmeticPrecision,
  CHAINS,
  FMAS_PER_CHAIN_AND_ROUND,
  HASH_FACTORS,
  LINE_SHIFT,
  NEXT_LINE,
  repeat,
  SEED_FACTOR,
  WORD_FACTORS,
} from '../kernels.ts';

const PATTERN = `
uint4 pattern(uint element, uint seed, uint mask, uint bias) {
  uint hash = (element ^ seed * ${SEED_FACTOR}u) * ${HASH_FACTORS[0]}u;
  hash = (hash ^ hash >> 15) * ${HASH_FACTORS[1]}u;
  hash ^= hash >> 13;
  return (hash * (uint4)(${WORD_FACTORS.map((factor) => `${factor}u`)}) + seed & mask) + bias;
}`;

/** A thread's elements i0, i1… lie a group apart, so that neighbouring threads touch neighbouring memory. */
const kernel = (name: string, unroll: number, body: string): string => `
kernel void tare_${name}(global uint *flags, global uint4 *a, global const uint4 *restrict b,
    global const uint4 *restrict c, ulong firstA, ulong firstB, ulong firstC, uint8 words) {
  uint ${ARGUMENT_NAMES.map((word, n) => `${word} = words.s${n}`)};
  a += firstA; b += firstB; c += firstC;
  ${repeat(unroll, (k) => `uint i${k} = (get_group_id(0) * ${unroll} + ${k}) * get_local_size(0) + get_local_id(0);`)}
  if (i0 >= count) return;
  ${body}
}`;

const patternAt = (k: number): string => `pattern(i${k}, seed, mask, bias)`;

export function memorySource(unroll: number): string {
  const each = (statement: (k: number) => string): string =>
    repeat(unroll, (k) => `if (i${k} < count) ${statement(k)};`);
  // All of a thread's loads come first, so that they are in flight together.
  const load = (name: string, array: string): string =>
    repeat(unroll, (k) => `uint4 ${name}${k} = ${array}[min(i${k}, count - 1)];`);
  const bodies = {
    fill: each((k) => `a[i${k}] = ${patternAt(k)}`),
    verify: `${load('x', 'a')}
      uint4 differs = 0;
      ${each((k) => `differs |= x${k} ^ ${patternAt(k)}`)}
      if (differs.x | differs.y | differs.z | differs.w) flags[slot] = 1;`,
    copy: `${load('x', 'b')} ${each((k) => `a[i${k}] = x${k}`)}`,
    triad: `${load('x', 'b')} ${load('y', 'c')}
      ${each((k) => `a[i${k}] = as_uint4(as_float4(x${k}) + 2.0f * as_float4(y${k}))`)}`,
    link: `a[i0] = ((i0 >> ${LINE_SHIFT}) * ${NEXT_LINE.factor}u + ${NEXT_LINE.offset}u) << ${LINE_SHIFT} & count - 1;`,
    chase: `for (uint hop = 0; hop < steps; hop++) seed = b[seed].x;
      a[i0] = ${patternAt(0)};`,
  };
  const kernels = Object.entries(bodies).map(([name, body]) => kernel(name, unroll, body));
  return `${PATTERN} ${kernels.join('')} kernel void tare_empty() {}`;
}

const FLOATS = { fp32: 'float', fp64: 'double', fp16: 'half2' };

export function arithmeticSource(precision: ArithmeticPrecision): string {
  const type = FLOATS[precision];
  const fromCount = (count: string): string => (precision === 'fp16' ? `(half2)((half)(${count}))` : `${count}`);
  const lanes = precision === 'fp16' ? ['.x', '.y'] : [''];
  const start = (n: number): string => `((i0 & 255) + ${n})`;
  const body = `
  ${type} unit = ${fromCount('one')};
  ${repeat(CHAINS, (n) => `${type} chain${n} = ${fromCount(start(n))};`)}
  for (uint turn = 0; turn < steps; turn++) {
    ${repeat(CHAINS * FMAS_PER_CHAIN_AND_ROUND, (n) => `chain${n % CHAINS} = chain${n % CHAINS} * unit + unit;`)}
  }
  ${repeat(CHAINS, (n) => lanes.map((lane) => `seed += (uint)chain${n}${lane} - ${start(n)};`).join(' '))}
  a[i0] = ${patternAt(0)};`;
  const extension = precision === 'fp32' ? '' : `#pragma OPENCL EXTENSION cl_khr_${precision} : enable`;
  return `${extension}\n${PATTERN} ${kernel(precision, 1, body)}`;
}
