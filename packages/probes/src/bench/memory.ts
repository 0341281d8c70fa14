import { randomInt } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import {
  bitPattern,
  type Device,
  type Launch,
  type LaunchOutcome,
  type LaunchShape,
  MAX_LAUNCHES_PER_RUN,
  type Pattern,
  patternWords,
  type Region,
  VECTOR_BYTES,
} from '@tare/gpu';
import { GiB, KiB } from '@tare/schema';
import { TimerCheck } from './timer-check.ts';

/** No kernel over this much comes near a display watchdog's two seconds. */
const MAX_STRETCH_BYTES = GiB;
const PROOF_BYTES = 64 * KiB;
/** NVIDIA's driver clears freed memory in the background, which slows kernels by a tenth. An H200 clears 390 GB/s. */
const CLEARED_BYTES_PER_SECOND = 300e9;

/** A region, and what was written to it. */
export interface Written {
  region: Region;
  pattern: Pattern;
}

/** How much one kernel writes from this offset of a buffer on. */
export type PieceSize = (offsetBytes: number) => number;

interface ClaimOptions {
  writtenBytes?: number;
  pieceBytes?: PieceSize;
}

type BufferState = 'sound' | 'corrupt' | 'refused';

export type PlainLaunch = Omit<Launch, 'shape'> & { shape?: LaunchShape };

export const floorPowerOfTwo = (value: number): number => 2 ** Math.floor(Math.log2(value));
export const sumOf = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);

export const launchOn = (kernel: 'fill' | 'verify', { region, pattern }: Written): PlainLaunch => ({
  kernel,
  regions: [region],
  pattern,
});

/** A device's memory as the probes use it: allocated, written and checked, and all freed at the end. */
export class DeviceMemory {
  private readonly heldBytesByBuffer = new Map<number, number>();
  private clearedAtMs = 0;
  /** Random at first, so that what an earlier process left in memory never passes a check. */
  private lastSeed = randomInt(2 ** 31);

  /** The largest single buffer that has verified to its end so far. */
  largestSoundBytes = 0;
  /** The smallest single buffer that was refused while nothing else was held. */
  refusedWhenEmptyBytes = Infinity;
  readonly timer = new TimerCheck();

  /** A simulated card's times are computed, and have nothing to do with the host's. */
  constructor(
    readonly device: Device,
    private readonly takesRealTime = true,
  ) {}

  get defaultShape(): LaunchShape {
    return { groupSize: Math.min(256, floorPowerOfTwo(this.device.traits.maxGroupSize)), unroll: 1 };
  }

  newSeed(): number {
    return ++this.lastSeed;
  }

  /** Null when the device refuses for want of memory. */
  async attempt(launches: PlainLaunch[]): Promise<LaunchOutcome[] | null> {
    const outcomes: LaunchOutcome[] = [];
    for (let first = 0; first < launches.length; first += MAX_LAUNCHES_PER_RUN) {
      const batch = launches.slice(first, first + MAX_LAUNCHES_PER_RUN);
      const startMs = performance.now();
      const done = await this.device.run(batch.map((launch) => ({ shape: this.defaultShape, ...launch })));
      if (!done) return null;
      const hostSeconds = (performance.now() - startMs) / 1000;
      if (this.takesRealTime) this.timer.observe(sumOf(done.map(({ seconds }) => seconds)), hostSeconds, done.length);
      outcomes.push(...done);
    }
    return outcomes;
  }

  async run(launches: PlainLaunch[]): Promise<LaunchOutcome[]> {
    const outcomes = await this.attempt(launches);
    if (!outcomes) throw new Error('a kernel was refused for want of memory');
    return outcomes;
  }

  /** Allocates a buffer and writes its first `writtenBytes`, since a lazy API refuses only at first use. */
  async claim(bytes: number, { writtenBytes = bytes, pieceBytes }: ClaimOptions = {}): Promise<Written[] | null> {
    const buffer = await this.device.allocate(bytes);
    if (buffer === null) return null;
    this.heldBytesByBuffer.set(buffer, 0);
    const stretches: Written[] = [];
    for (let offsetBytes = 0; offsetBytes < writtenBytes; ) {
      const wantedBytes = pieceBytes?.(offsetBytes) ?? MAX_STRETCH_BYTES;
      const stretchBytes = Math.min(wantedBytes, this.device.traits.maxRegionBytes, writtenBytes - offsetBytes);
      stretches.push({ region: { buffer, offsetBytes, bytes: stretchBytes }, pattern: bitPattern(this.newSeed()) });
      offsetBytes += stretchBytes;
    }
    if (!(await this.attempt(stretches.map((stretch) => launchOn('fill', stretch))))) {
      await this.free(stretches);
      return null;
    }
    this.heldBytesByBuffer.set(buffer, bytes);
    return stretches;
  }

  /** A buffer that is on the card, though nothing useful is written to it. */
  async reserve(bytes: number): Promise<Region | null> {
    const region = (await this.claim(bytes, { writtenBytes: VECTOR_BYTES }))?.[0]?.region;
    return region ? { ...region, bytes } : null;
  }

  /** Whether a single buffer of this size is granted and reads back as written. It is freed again. */
  async tryBuffer(bytes: number): Promise<BufferState> {
    const stretches = await this.claim(bytes);
    if (!stretches) return 'refused';
    const state = await this.verifyBuffer(stretches);
    await this.free(stretches);
    return state;
  }

  /** Reads back all the stretches of one buffer. */
  async verifyBuffer(stretches: Written[]): Promise<BufferState> {
    const outcomes = await this.attempt(stretches.map((stretch) => launchOn('verify', stretch)));
    if (!outcomes) return 'refused';
    if (outcomes.some(({ mismatch }) => mismatch)) return 'corrupt';
    this.largestSoundBytes = Math.max(this.largestSoundBytes, sumOf(stretches.map(({ region }) => region.bytes)));
    return 'sound';
  }

  /** Throws unless all of a kernel's output is what it should be. */
  async check(what: string, written: Written): Promise<void> {
    const [outcome] = await this.run([launchOn('verify', written)]);
    if (outcome?.mismatch !== false) throw new Error(`${what} gave a wrong result`);
  }

  /** Every check rests on `fill` and `verify`, so the host checks those two, and that `verify` can fail. */
  async proveKernels(): Promise<void> {
    const [written] = (await this.claim(PROOF_BYTES)) ?? [];
    if (!written) throw new Error('out of memory for the first 64 KiB');
    const bytes = Buffer.from(await this.device.read(written.region));
    const expected = new Uint32Array(PROOF_BYTES / 4);
    for (let at = 0; at < PROOF_BYTES; at += VECTOR_BYTES) {
      expected.set(patternWords(written.pattern, at / VECTOR_BYTES), at / 4);
    }
    if (!bytes.equals(Buffer.from(expected.buffer))) throw new Error('fill gave a wrong result');
    const other = { ...written, pattern: bitPattern(this.newSeed()) };
    const [same, different] = await this.run([launchOn('verify', written), launchOn('verify', other)]);
    if (same?.mismatch || !different?.mismatch) throw new Error('verify gave a wrong result');
    await this.free([written]);
  }

  async free(items: Pick<Written, 'region'>[]): Promise<void> {
    await this.release([...new Set(items.map(({ region }) => region.buffer))]);
  }

  async freeAll(): Promise<void> {
    await this.release([...this.heldBytesByBuffer.keys()]);
  }

  private async release(buffers: number[]): Promise<void> {
    const bytes = sumOf(buffers.map((buffer) => this.heldBytesByBuffer.get(buffer) ?? 0));
    for (const buffer of buffers) this.heldBytesByBuffer.delete(buffer);
    if (buffers.length > 0) await this.device.free(buffers);
    this.noteFreed(bytes);
  }

  /** Takes note of memory that has gone back to the driver just now. */
  noteFreed(bytes: number): void {
    this.clearedAtMs = Math.max(this.clearedAtMs, performance.now() + (1000 * bytes) / CLEARED_BYTES_PER_SECOND);
  }

  /** Leaves the card alone until the driver has cleared what was freed, and at least until `leastUntilMs`. */
  async rest(leastUntilMs = 0): Promise<void> {
    const restMs = Math.max(this.clearedAtMs, leastUntilMs) - performance.now();
    if (this.takesRealTime && restMs > 0) await delay(restMs);
  }
}
