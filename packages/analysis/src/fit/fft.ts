import { type Costs, ELEMENT_BYTES, MiB, roundUp, type TransformType } from '@tare/schema';
import { largestPassing } from './bisect.ts';
import type { CardMemory } from './card-memory.ts';
import { type ByteRange, between, exactly, product, sum } from './range.ts';

export interface Fft {
  shape: number[];
  type: TransformType;
}

type Plan = NonNullable<Costs['fft']>['plans'][number];

const SMALL_PRIMES = [2, 3, 5, 7];

/** FFT libraries have direct kernels for these lengths. Others may be padded to twice the length and more. */
export function isSmooth(side: number): boolean {
  let rest = side;
  for (const prime of SMALL_PRIMES) while (rest % prime === 0) rest /= prime;
  return rest === 1;
}

let smoothSides: Float64Array | undefined;

/** There are some 43,000 of them, and a search for the largest grid asks for thousands. */
function listSmoothSides(): Float64Array {
  const sides = [1];
  for (const prime of SMALL_PRIMES) {
    // The loop reaches the sides that it adds, and so takes in every power of the prime.
    for (const side of sides) if (Number.isSafeInteger(side * prime)) sides.push(side * prime);
  }
  return Float64Array.from(sides).sort();
}

export function smoothAtMost(limit: number): number {
  smoothSides ??= listSmoothSides();
  const sides = smoothSides;
  return sides[largestPassing((index) => (sides[index] as number) <= limit, sides.length - 1)] as number;
}

/** Copies of the data in the work area: one for smooth sides, and cuFFT's documented worst case for the others. */
const SMOOTH_COPIES = 1;
const AWKWARD_COPIES = 8;
/** A plan's kernels and small tables. */
const PLAN_ALLOWANCE_BYTES = 64 * MiB;

export function isReal({ type }: Pick<Fft, 'type'>): boolean {
  return type === 'float32' || type === 'float64';
}

function complexBytesOf(fft: Fft): number {
  return ELEMENT_BYTES[fft.type] * (isReal(fft) ? 2 : 1);
}

/** A real transform keeps half of the last side, and one more, as complex numbers. */
export function dataBytes(fft: Fft): number {
  const { shape } = fft;
  const kept = isReal(fft) ? shape.with(-1, Math.floor((shape.at(-1) ?? 1) / 2) + 1) : shape;
  return product(kept) * complexBytesOf(fft);
}

/** cuFFT halves a real transform only where its last side is even and smooth. Otherwise it makes the complex one. */
function realFactorOf(fft: Fft): number {
  if (!isReal(fft)) return 1;
  if (!fft.shape.every(isSmooth)) return 2;
  return (fft.shape.at(-1) ?? 1) % 2 === 0 ? 1 : 4;
}

/** An awkward side needs tables as long as its padded transform, which in one dimension rival the work area. */
function tableBytes(fft: Fft): number {
  return AWKWARD_COPIES * sum(fft.shape.filter((side) => !isSmooth(side))) * complexBytesOf(fft);
}

interface BoundRule {
  copies: number;
  fixedBytes: number;
}

/** Never less than what these measured plans would suggest. */
function ruleOver(plans: Plan[], leastCopies: number): BoundRule {
  return {
    copies: Math.max(leastCopies, ...plans.map((plan) => plan.workAreaBytes / dataBytes(plan))),
    fixedBytes: Math.max(PLAN_ALLOWANCE_BYTES, ...plans.map((plan) => (plan.planBytes ?? 0) - tableBytes(plan))),
  };
}

const NO_PLANS: Plan[] = [];
/** A search for the largest grid asks for one card's rules many times. */
const knownRules = new WeakMap<Plan[], Record<'smooth' | 'awkward', BoundRule>>();

function cautiousBound(fft: Fft, plans: Plan[]): { workAreaBytes: number; planBytes: number } {
  const isSmoothPlan = ({ shape }: Fft): boolean => shape.every(isSmooth);
  let rules = knownRules.get(plans);
  if (!rules) {
    rules = { smooth: ruleOver(plans.filter(isSmoothPlan), SMOOTH_COPIES), awkward: ruleOver(plans, AWKWARD_COPIES) };
    knownRules.set(plans, rules);
  }
  const isAwkward = !isSmoothPlan(fft);
  const { copies, fixedBytes } = isAwkward ? rules.awkward : rules.smooth;
  return {
    workAreaBytes: Math.ceil(copies * realFactorOf(fft) * dataBytes(fft)),
    planBytes: fixedBytes + (isAwkward ? tableBytes(fft) : 0),
  };
}

export function unmeasuredWorkAreaBytes(fft: Fft): number {
  return cautiousBound(fft, NO_PLANS).workAreaBytes;
}

export interface FftCost {
  /** One allocation. */
  workArea: ByteRange;
  total: ByteRange;
}

/** `share` is the part of the data that this card transforms. */
export function fftCost(fft: Fft, cardMemory: CardMemory, stepBytes: number, share = 1): FftCost {
  const plans = cardMemory.costs.fft?.plans ?? NO_PLANS;
  const libraryBytes = cardMemory.costs.fft?.libraryBytes ?? 0;
  const plan = plans.find(
    ({ shape, type }) =>
      type === fft.type && shape.length === fft.shape.length && shape.every((side, axis) => side === fft.shape[axis]),
  );
  if (plan && share === 1) {
    const knownBytes = roundUp(plan.workAreaBytes, stepBytes) + libraryBytes;
    const planHighBytes = plan.planBytes ?? cautiousBound(fft, plans).planBytes;
    const total = between(knownBytes + (plan.planBytes ?? 0), knownBytes + planHighBytes);
    return { workArea: exactly(plan.workAreaBytes), total };
  }
  const bound = cautiousBound(fft, plans);
  const workAreaBytes = Math.ceil(bound.workAreaBytes * share);
  const total = between(0, roundUp(workAreaBytes, stepBytes) + bound.planBytes + libraryBytes);
  return { workArea: between(0, workAreaBytes), total };
}
