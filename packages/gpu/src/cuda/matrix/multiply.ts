import { MATRIX_SCRATCH_BYTES, type Multiplication, type MultiplicationResult } from '../../matrix.ts';
import { PARAMETER_BYTES } from '../kernels.ts';
import { BLOCK_THREADS, fragmentsOf, packOperands, unpackProduct } from './fragments.ts';
import type { Instruction } from './instructions.ts';
import { accumulatorsOf, CHECKSUM_BYTES } from './ptx.ts';

/** What a multiplication needs of its device, for one compiled kernel. */
export interface MatrixLauncher {
  /** As many as the card holds at once, so that all start together and none runs on alone. */
  residentBlocks: number;
  scratchAddress: bigint;
  writeScratch(bytes: Uint8Array): void;
  readScratch(offsetBytes: number, bytes: number): ArrayBuffer;
  /** Launches the kernel `count` times back to back, and gives the seconds of each. */
  launch(parameters: Uint8Array, blocks: number, count: number): number[];
}

/** Whether every thread of every block has added up, `passes` times over, just the bits that the first block stored. */
export function checksumsAgree(
  accumulators: ArrayBuffer,
  registerBytes: number,
  checksums: Buffer,
  passes: number,
): boolean {
  const words = new Uint32Array(accumulators);
  const wordsPerRegister = registerBytes / 4;
  const sums = new Uint32Array(BLOCK_THREADS);
  for (let at = 0; at < words.length; at++) {
    (sums[Math.floor(at / wordsPerRegister) % BLOCK_THREADS] as number) += words[at] as number;
  }
  const expected = Buffer.from(BigUint64Array.from(sums, (sum) => BigInt(sum) * BigInt(passes)).buffer);
  return checksums.equals(Buffer.alloc(checksums.length, expected));
}

export function multiply(
  instruction: Instruction,
  { operands, passesPerLaunch, launches }: Multiplication,
  launcher: MatrixLauncher,
): MultiplicationResult {
  const { registerBytes, threads } = fragmentsOf(instruction);
  const packed = packOperands(instruction, operands);
  const accumulatorBytes = accumulatorsOf(instruction) * BLOCK_THREADS * registerBytes;
  const checksumsOffset = packed.length + accumulatorBytes;
  const blockBytes = BLOCK_THREADS * CHECKSUM_BYTES;
  const blocks = Math.min(launcher.residentBlocks, Math.floor((MATRIX_SCRATCH_BYTES - checksumsOffset) / blockBytes));
  // The accumulators and checksums start at 0, so that nothing of an earlier run passes for a result.
  launcher.writeScratch(Buffer.concat([packed], checksumsOffset + blocks * blockBytes));

  const parameters = Buffer.alloc(PARAMETER_BYTES);
  for (const [index, offsetBytes] of [0, packed.length, checksumsOffset].entries()) {
    parameters.writeBigUInt64LE(launcher.scratchAddress + BigInt(offsetBytes), 8 * index);
  }
  parameters.writeUInt32LE(passesPerLaunch, 24);
  const seconds = launcher.launch(parameters, blocks, launches);

  const accumulators = launcher.readScratch(packed.length, accumulatorBytes);
  const checksums = Buffer.from(launcher.readScratch(checksumsOffset, blocks * blockBytes));
  const values = registerBytes === 8 ? new Float64Array(accumulators) : new Float32Array(accumulators);
  return {
    seconds,
    copies: (blocks * BLOCK_THREADS) / threads,
    product: unpackProduct(instruction, values),
    mismatch: !checksumsAgree(accumulators, registerBytes, checksums, passesPerLaunch * launches),
  };
}
