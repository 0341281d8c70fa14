// Which thread holds which element, by the PTX ISA's "matrix fragments". The host puts the operands in that order, so
// that a kernel only loads register after register.
import { NUMBER_FORMATS, type NumberFormat, type Operands, SLICES } from '../../matrix.ts';
import { type Instruction, productShapeOf, tilesOf } from './instructions.ts';

export const BLOCK_THREADS = 128;
const WARP_THREADS = 32;

/** A row of wgmma's B in shared memory: all slices side by side, in chunks that are swizzled over 8 rows. */
export const SWIZZLE = { rowBytes: 128, chunkBytes: 16, rows: 8 };

type Place = [row: number, column: number];

/** The registers of one instruction in one thread. */
export interface Fragments {
  registerBytes: number;
  a: number;
  /** 0 where B is read from shared memory. */
  b: number;
  d: number;
  /** The threads that compute one product together. */
  threads: number;
}

const THREADS_PER_PRODUCT = { mma: WARP_THREADS, volta: 8, wgmma: BLOCK_THREADS };

export function fragmentsOf({ family, precision, m, n, k }: Instruction): Fragments {
  const { bytes } = NUMBER_FORMATS[precision];
  const registerBytes = Math.max(4, bytes);
  const threads = THREADS_PER_PRODUCT[family];
  const registersFor = (rows: number): number => (rows * k * bytes) / registerBytes / threads;
  return {
    registerBytes,
    a: registersFor(m),
    b: family === 'wgmma' ? 0 : registersFor(n),
    d: (m * n) / threads,
    threads,
  };
}

/** The row of an operand, and the register-sized word in that row, that a thread's register holds. */
function operandPlace({ family }: Instruction, rows: number, thread: number, register: number): Place {
  const lane = thread % WARP_THREADS;
  if (family === 'volta') return [(lane % 4) + 4 * (lane >> 4), register];
  const warpRow = family === 'wgmma' ? 16 * Math.floor(thread / WARP_THREADS) : 0;
  const eighths = Math.min(2, rows / 8);
  return [warpRow + (lane >> 2) + 8 * (register % eighths), (lane % 4) + 4 * Math.floor(register / eighths)];
}

function resultPlace({ family }: Instruction, thread: number, register: number): Place {
  const lane = thread % WARP_THREADS;
  if (family === 'volta') {
    return [(lane & 1) + (register & 2) + 4 * (lane >> 4), (register & 4) + (lane & 2) + (register & 1)];
  }
  const warpRow = family === 'wgmma' ? 16 * Math.floor(thread / WARP_THREADS) : 0;
  return [warpRow + (lane >> 2) + 4 * (register & 2), 8 * (register >> 2) + 2 * (lane % 4) + (register & 1)];
}

/** For normal numbers that the format holds exactly. */
export function encode(values: Float64Array, { bytes, exponentBits, fractionBits }: NumberFormat): Buffer {
  if (bytes === 8) return Buffer.from(Float64Array.from(values).buffer);
  const singles = new Uint32Array(Float32Array.from(values).buffer);
  if (bytes === 4) return Buffer.from(singles.buffer);
  const rebias = (127 - (2 ** (exponentBits - 1) - 1)) << 23;
  const narrowed = singles.map((single) => {
    const sign = (single >>> 31) << (exponentBits + fractionBits);
    return sign | (((single & 0x7fffffff) - rebias) >>> (23 - fractionBits));
  });
  return Buffer.from((bytes === 2 ? new Uint16Array(narrowed) : new Uint8Array(narrowed)).buffer);
}

/** For each slice, tile and register in turn, the words of all threads. */
function toRegisters(instruction: Instruction, operand: Buffer, tileRows: number, registers: number): Buffer {
  const { registerBytes } = fragmentsOf(instruction);
  const rowBytes = instruction.k * NUMBER_FORMATS[instruction.precision].bytes;
  const tiles = operand.length / rowBytes / tileRows;
  const words = Buffer.alloc(tiles * registers * BLOCK_THREADS * registerBytes);
  let at = 0;
  for (let tile = 0; tile < tiles; tile++) {
    for (let register = 0; register < registers; register++) {
      for (let thread = 0; thread < BLOCK_THREADS; thread++) {
        const [row, word] = operandPlace(instruction, tileRows, thread, register);
        const from = (tile * tileRows + row) * rowBytes + word * registerBytes;
        at += operand.copy(words, at, from, from + registerBytes);
      }
    }
  }
  return words;
}

function toSharedMemory({ n }: Instruction, operand: Buffer): Buffer {
  const { rowBytes, chunkBytes, rows } = SWIZZLE;
  const chunksPerSlice = rowBytes / chunkBytes / SLICES;
  const image = Buffer.alloc(n * rowBytes);
  let from = 0;
  for (let slice = 0; slice < SLICES; slice++) {
    for (let row = 0; row < n; row++) {
      for (let chunk = slice * chunksPerSlice; chunk < (slice + 1) * chunksPerSlice; chunk++) {
        from += operand.copy(image, row * rowBytes + (chunk ^ (row % rows)) * chunkBytes, from, from + chunkBytes);
      }
    }
  }
  return image;
}

/** A, then B, as the kernel loads them. */
export function packOperands(instruction: Instruction, operands: Operands): Buffer {
  const format = NUMBER_FORMATS[instruction.precision];
  const [a, b] = [encode(operands.a, format), encode(operands.b, format)];
  const registers = fragmentsOf(instruction);
  return Buffer.concat([
    toRegisters(instruction, a, instruction.m, registers.a),
    registers.b === 0 ? toSharedMemory(instruction, b) : toRegisters(instruction, b, instruction.n, registers.b),
  ]);
}

/** The product, from a block's accumulators: for each tile and register in turn, the values of all threads. */
export function unpackProduct(instruction: Instruction, accumulators: Float32Array | Float64Array): Float64Array {
  const { rows, columns } = productShapeOf(instruction);
  const { down, across } = tilesOf(instruction);
  const { d } = fragmentsOf(instruction);
  const product = new Float64Array(rows * columns).fill(Number.NaN);
  const written = new Set<number>();
  let from = 0;
  for (let tile = 0; tile < down * across; tile++) {
    const [top, left] = [Math.floor(tile / across) * instruction.m, (tile % across) * instruction.n];
    for (let register = 0; register < d; register++) {
      for (let thread = 0; thread < BLOCK_THREADS; thread++) {
        const [row, column] = resultPlace(instruction, thread, register);
        const at = (top + row) * columns + left + column;
        const value = accumulators[from++] as number;
        // A block of warps holds each element several times. Copies that differ leave one that fails every check.
        product[at] = written.has(at) && product[at] !== value ? Number.NaN : value;
        written.add(at);
      }
    }
  }
  return product;
}
