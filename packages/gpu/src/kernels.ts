/**
 * What every API's kernels compute. Each kernel but `link` leaves a pattern in its first region, or compares that
 * region with one, so a single kernel can check the whole output of all the others.
 *
 *   fill      a = pattern
 *   verify    reports whether a differs from the pattern
 *   copy      a = b
 *   triad     a = b + 2c, in float32
 *   fp32…     counts up by fused multiply-adds, then a = pattern, with the count added to the seed
 *   link      a = a cycle through all its cache lines, in an order that no prefetcher follows
 *   chase     follows b's cycle from element `seed`, then a = pattern, with the last element as the seed
 */
export type KernelName = 'fill' | 'verify' | 'copy' | 'triad' | ArithmeticPrecision | 'link' | 'chase';

export const ARITHMETIC_PRECISIONS = ['fp32', 'fp64', 'fp16'] as const;
export type ArithmeticPrecision = (typeof ARITHMETIC_PRECISIONS)[number];

export function isPrecision(kernel: string): kernel is ArithmeticPrecision {
  return ARITHMETIC_PRECISIONS.some((precision) => precision === kernel);
}

/** An element of a kernel is a vector of four 32-bit words. */
export const VECTOR_BYTES = 16;

export interface Region {
  buffer: number;
  /** A multiple of 256, as WebGPU's bindings demand. */
  offsetBytes: number;
  bytes: number;
}

/** Each word is (hash of its place and the seed & mask) + bias. */
export interface Pattern {
  seed: number;
  mask: number;
  bias: number;
}

export interface LaunchShape {
  groupSize: number;
  /** Elements a thread. Only fill, verify, copy and triad take more than one. */
  unroll: number;
}

export interface Launch {
  kernel: KernelName;
  /** a, b and c. The first sets the number of elements. */
  regions: [Region, ...Region[]];
  pattern: Pattern;
  /** The rounds of an arithmetic kernel, or the hops of a chase. */
  steps?: number;
  shape: LaunchShape;
}

export const SEED_FACTOR = 0x9e3779b9;
export const HASH_FACTORS = [0x7feb352d, 0x846ca68b] as const;
export const WORD_FACTORS = [0x2c1b3c6d, 0x297a2d39, 0x85ebca6b, 0xc2b2ae35] as const;

export function patternWords({ seed, mask, bias }: Pattern, element: number): number[] {
  let hash = Math.imul(element ^ Math.imul(seed, SEED_FACTOR), HASH_FACTORS[0]);
  hash = Math.imul(hash ^ (hash >>> 15), HASH_FACTORS[1]);
  hash ^= hash >>> 13;
  return WORD_FACTORS.map((factor) => (((Math.imul(hash, factor) + seed) & mask) + bias) >>> 0);
}

export function bitPattern(seed: number): Pattern {
  return { seed: seed >>> 0, mask: 0xffffffff, bias: 0 };
}

/** Normal floats with 30 random bits. Each doubling adds one to the exponent, so twice a pattern is a pattern. */
export function floatPattern(seed: number, doublings: number): Pattern {
  return { seed: seed >>> 0, mask: 0x9fffffff, bias: (96 + doublings) << 23 };
}

/** Independent chains hide the pipeline's latency, and a long round hides the loop's own instructions. */
export const CHAINS = 8;
export const FMAS_PER_CHAIN_AND_ROUND = 64;
/** FP16 runs as pairs. */
export const LANES: Record<ArithmeticPrecision, number> = { fp32: 1, fp64: 1, fp16: 2 };

/** What a thread of an arithmetic kernel counts to: one for each multiply-add. */
export function fmasPerThread(precision: ArithmeticPrecision, rounds: number): number {
  return CHAINS * FMAS_PER_CHAIN_AND_ROUND * LANES[precision] * rounds;
}

export const LINE_BYTES = 128;
export const LINE_SHIFT = Math.log2(LINE_BYTES / VECTOR_BYTES);
/** By the Hull–Dobell theorem, this generator visits every one of a power of two of lines. */
export const NEXT_LINE = { factor: 1_664_525, offset: 1_013_904_223 } as const;

/** The element at which a chase ends. */
export function chaseEnd(cycleBytes: number, startElement: number, hops: number): number {
  let line = startElement >>> LINE_SHIFT;
  for (let hop = 0; hop < hops; hop++) line = (Math.imul(line, NEXT_LINE.factor) + NEXT_LINE.offset) | 0;
  return (line & (cycleBytes / LINE_BYTES - 1)) << LINE_SHIFT;
}

export const ARGUMENT_NAMES = ['count', 'seed', 'mask', 'bias', 'steps', 'slot', 'one'] as const;

/** The words that every kernel takes. `slot` is the launch's own mismatch flag; `one` is hidden from the compiler. */
export function argumentsOf({ regions, pattern, steps = 0 }: Launch, slot: number): Uint32Array<ArrayBuffer> {
  return Uint32Array.of(regions[0].bytes / VECTOR_BYTES, pattern.seed, pattern.mask, pattern.bias, steps, slot, 1, 0);
}

export function groupsOf({ regions, shape }: Launch): number {
  return Math.ceil(regions[0].bytes / VECTOR_BYTES / shape.unroll / shape.groupSize);
}

/** Source text, repeated for each index below `count`. */
export function repeat(count: number, textOf: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => textOf(index)).join('\n');
}
