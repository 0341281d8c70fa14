// The matrix instructions of NVIDIA's PTX ISA, and the cards that each is offered to.
import type { MatrixKernel, MatrixPrecision, MatrixShape } from '../../matrix.ts';

export interface Instruction {
  /** `mma` is a warp's, `volta` is mma.sync's first form with a layout of its own, and `wgmma` is four warps'. */
  family: 'mma' | 'volta' | 'wgmma';
  precision: MatrixPrecision;
  m: number;
  n: number;
  k: number;
  target: string;
  ptxVersion: keyof typeof CUDA_VERSION_FOR_PTX;
  /** Capabilities are major × 10 + minor. */
  isOfferedTo(capability: number): boolean;
  /** From this capability on, cards have a faster one. */
  supersededAt?: number;
}

export interface Chip {
  name: string;
  capability: number;
  multiprocessors: number;
}

/** The first driver that compiles each version, as cuDriverGetVersion gives it: major × 1,000 + minor × 10. */
const CUDA_VERSION_FOR_PTX = {
  '6.4': 10_010,
  '6.5': 10_020,
  '7.0': 11_000,
  '7.8': 11_080,
  '8.0': 12_000,
  '8.4': 12_040,
};

/** TU116 and TU117 take mma.sync like every Turing chip, but have no matrix units to run it on. */
const TURING_WITHOUT_MATRIX_UNITS = /GTX|\bMX ?\d|\bT\d{3,4}\b|CMP 30HX/i;

const since = (least: number) => (capability: number) => capability >= least;
const only =
  (...capabilities: number[]) =>
  (capability: number) =>
    capabilities.includes(capability);

const HOPPER = { family: 'wgmma', m: 64, n: 256, target: 'sm_90a', ptxVersion: '8.0', isOfferedTo: only(90) } as const;
/** Hopper has wgmma, and Blackwell has tcgen05.mma or block-scaled forms. */
const WARP = { family: 'mma', m: 16, n: 8, supersededAt: 90 } as const;
const AMPERE = { ...WARP, target: 'sm_80', ptxVersion: '7.0', isOfferedTo: since(80) } as const;

/** The fastest first. Only the chips with FP64 matrix units get an FP64 one: the rest would run it on plain units. */
export const INSTRUCTIONS: Instruction[] = [
  { ...HOPPER, precision: 'bf16', k: 16 },
  { ...HOPPER, precision: 'fp16', k: 16 },
  { ...HOPPER, precision: 'tf32', k: 8 },
  { ...HOPPER, precision: 'fp8', k: 32 },
  {
    family: 'mma',
    precision: 'fp64',
    m: 16,
    n: 8,
    k: 8,
    target: 'sm_90',
    ptxVersion: '7.8',
    isOfferedTo: only(90, 100),
  },
  { ...AMPERE, precision: 'bf16', k: 16 },
  { ...AMPERE, precision: 'fp16', k: 16 },
  { ...AMPERE, precision: 'tf32', k: 8 },
  { ...WARP, precision: 'fp8', k: 32, target: 'sm_89', ptxVersion: '8.4', isOfferedTo: since(89) },
  { ...AMPERE, precision: 'fp64', m: 8, k: 4, isOfferedTo: only(80) },
  { ...WARP, precision: 'fp16', k: 8, target: 'sm_75', ptxVersion: '6.5', isOfferedTo: only(75) },
  {
    family: 'volta',
    precision: 'fp16',
    m: 8,
    n: 8,
    k: 4,
    target: 'sm_70',
    ptxVersion: '6.4',
    isOfferedTo: only(70, 72),
  },
];

/** A warp keeps several instructions' results going at once, which hides their latency, as far as its registers go. */
export function tilesOf({ family, precision }: Instruction): { down: number; across: number } {
  if (family === 'wgmma') return { down: 1, across: 1 };
  return { down: 2, across: precision === 'fp64' || precision === 'fp8' ? 2 : 4 };
}

export function productShapeOf(instruction: Instruction): MatrixShape {
  const { down, across } = tilesOf(instruction);
  return { rows: down * instruction.m, columns: across * instruction.n, depth: instruction.k };
}

/** The fastest instruction for each precision that the card has and its driver compiles. */
export function instructionsFor({ name, capability }: Chip, cudaVersion: number): Instruction[] {
  if (capability === 75 && TURING_WITHOUT_MATRIX_UNITS.test(name)) return [];
  const usable = INSTRUCTIONS.filter(
    ({ isOfferedTo, ptxVersion }) => isOfferedTo(capability) && cudaVersion >= CUDA_VERSION_FOR_PTX[ptxVersion],
  );
  return usable.filter(
    (instruction) => instruction === usable.find((first) => first.precision === instruction.precision),
  );
}

export function kernelOf(instruction: Instruction, capability: number): MatrixKernel {
  const { precision, supersededAt = Infinity } = instruction;
  return { precision, ...productShapeOf(instruction), isLowerBound: capability >= supersededAt };
}
