import { GiB, KiB, MiB, roundUp } from '@tare/schema';
import type { Device, DeviceTraits, LaunchOutcome, Transfer } from '../device.ts';
import { Handles } from '../handles.ts';
import {
  ARITHMETIC_PRECISIONS,
  chaseEnd,
  fmasPerThread,
  isPrecision,
  type Launch,
  type Pattern,
  type Region,
  VECTOR_BYTES,
} from '../kernels.ts';
import {
  exactProduct,
  flopsPerPass,
  MATRIX_PRECISIONS,
  type MatrixKernel,
  type Multiplication,
  type MultiplicationResult,
} from '../matrix.ts';
import type { SimulatedCard } from './card.ts';
import { Contents } from './contents.ts';
import type { Extent, SimulatedMemory } from './memory.ts';

const LAUNCH_SECONDS = 3e-6;
const DEFAULT_STACK_BYTES = KiB;
const DOUBLING = 1 << 23;
const RATE_BESIDE_FP32 = { fp32: 1, fp64: 0.5, fp16: 2 };
const MATRIX_SHAPE = { rows: 8, columns: 8, depth: 4 };
const MATRIX_COPIES = 2 ** 18;

const hopSeconds = (cycleBytes: number): number =>
  cycleBytes <= 128 * KiB ? 25e-9 : cycleBytes <= 8 * MiB ? 140e-9 : 350e-9;

interface Allocation {
  bytes: number;
  /** Null until a lazy card is made to find the pages. */
  extents: Extent[] | null;
  contents: Contents;
}

/** A modelled card: it holds no memory, and its times are computed. */
export class SimulatedDevice implements Device {
  readonly traits: DeviceTraits;
  private readonly buffers = new Handles<Allocation>();
  private readonly resident = new Set<Allocation>();
  private readonly context: Extent[];
  private stack = { bytesPerThread: DEFAULT_STACK_BYTES, extents: [] as Extent[] };
  private staged: Pattern | null = null;

  constructor(
    private readonly card: SimulatedCard,
    private readonly memory: SimulatedMemory,
    /** Stretches every time of this run. */
    private readonly slowness: number,
  ) {
    // The default stack is a part of the context, as on a real card.
    const context = memory.take(card.contextBytes - this.stackBytes(DEFAULT_STACK_BYTES));
    if (!context || !this.reserveStack(DEFAULT_STACK_BYTES)) throw new Error('out of memory for a context');
    this.context = context;
    this.traits = {
      maxRegionBytes: 32 * GiB,
      maxGroupSize: 256,
      smallestStepBytes: MiB,
      precisions: [...ARITHMETIC_PRECISIONS],
      hasPinnedMemory: true,
      hasDeviceTimer: true,
      residentThreads: card.residentThreads,
    };
    if (card.api !== 'cuda')
      Object.assign(this, { launchWithLocalMemory: undefined, setStackLimit: undefined, matrixKernels: undefined });
  }

  async allocate(bytes: number): Promise<number | null> {
    if (bytes > (this.card.maxAllocationBytes ?? bytes)) return null;
    const allocation = { bytes, extents: null, contents: new Contents(this.card.wrapsAtBytes) };
    return this.card.lazy || this.place(allocation) ? this.buffers.add(allocation) : null;
  }

  async free(buffers: number[]): Promise<void> {
    this.evict(buffers.map((buffer) => this.buffers.take(buffer)));
  }

  async run(launches: Launch[]): Promise<LaunchOutcome[] | null> {
    const regions = launches.flatMap((launch) => launch.regions);
    if (!regions.every(({ buffer }) => this.place(this.buffers.get(buffer)))) return null;
    return launches.map((launch) => {
      const [target] = launch.regions;
      const { contents } = this.buffers.get(target.buffer);
      if (launch.kernel !== 'verify') contents.write(target, this.resultOf(launch));
      const mismatch = launch.kernel === 'verify' && !contents.holds(target, launch.pattern);
      return { seconds: (LAUNCH_SECONDS + this.secondsOf(launch)) * this.slowness, mismatch };
    });
  }

  async read(region: Region): Promise<Uint8Array> {
    return this.buffers.get(region.buffer).contents.read(region);
  }

  async transfer({ region, direction, hostMemory }: Transfer): Promise<number> {
    if (direction === 'from-card') this.staged = this.patternOf(region);
    else this.buffers.get(region.buffer).contents.write(region, this.staged);
    return (region.bytes / this.memory.hostLinkBytesPerSecond) * (hostMemory === 'pinned' ? 1 : 3) * this.slowness;
  }

  async ping(count: number): Promise<number[]> {
    return Array(count).fill(2 * LAUNCH_SECONDS * this.slowness);
  }

  async launchWithLocalMemory(bytesPerThread: number): Promise<boolean> {
    return this.reserveStack(Math.max(bytesPerThread, this.stack.bytesPerThread));
  }

  async setStackLimit(bytesPerThread: number): Promise<number> {
    const before = this.stack.bytesPerThread;
    if (!this.reserveStack(bytesPerThread)) throw new Error('out of memory for the stack');
    return before;
  }

  async matrixKernels(): Promise<MatrixKernel[]> {
    const precisions = MATRIX_PRECISIONS.filter((precision) => this.card.matrixFlopsPerSecond?.[precision]);
    return precisions.map((precision) => ({ precision, ...MATRIX_SHAPE, isLowerBound: false }));
  }

  async multiplyMatrices({
    precision,
    operands,
    passesPerLaunch,
    launches,
  }: Multiplication): Promise<MultiplicationResult> {
    const flops = flopsPerPass(MATRIX_SHAPE) * passesPerLaunch * MATRIX_COPIES;
    const seconds = LAUNCH_SECONDS + flops / (this.card.matrixFlopsPerSecond?.[precision] ?? 0);
    return {
      seconds: Array(launches).fill(seconds * this.slowness),
      copies: MATRIX_COPIES,
      product: exactProduct(MATRIX_SHAPE, operands),
      mismatch: false,
    };
  }

  close(): void {
    this.evict([...this.resident]);
    this.memory.release([...this.context.splice(0), ...this.stack.extents.splice(0)]);
  }

  private stackBytes(bytesPerThread: number): number {
    const { residentThreads, contextBytes } = this.card;
    const includedBytes = Math.min(contextBytes, DEFAULT_STACK_BYTES * residentThreads);
    return Math.max(0, includedBytes + (bytesPerThread - DEFAULT_STACK_BYTES) * residentThreads);
  }

  private reserveStack(bytesPerThread: number): boolean {
    this.memory.release(this.stack.extents);
    const extents = this.memory.take(this.stackBytes(bytesPerThread));
    if (extents) this.stack = { bytesPerThread, extents };
    else this.stack.extents = this.memory.take(this.stackBytes(this.stack.bytesPerThread)) ?? [];
    return extents !== null;
  }

  private place(allocation: Allocation): boolean {
    if (allocation.extents) return true;
    const { apiVisibleBytes, allocationStepBytes } = this.card;
    const heldBytes = (): number => [...this.resident].reduce((sum, { bytes }) => sum + bytes, allocation.bytes);
    if (apiVisibleBytes !== undefined && heldBytes() > apiVisibleBytes) return false;
    const stepBytes = allocation.bytes > MiB ? allocationStepBytes : Math.min(allocationStepBytes, 512);
    allocation.extents = this.memory.take(roundUp(allocation.bytes, stepBytes));
    if (allocation.extents) this.resident.add(allocation);
    return allocation.extents !== null;
  }

  private evict(allocations: Allocation[]): void {
    this.memory.release(allocations.flatMap(({ extents }) => extents ?? []));
    for (const allocation of allocations) this.resident.delete(allocation);
  }

  private patternOf(region: Region | undefined): Pattern | null {
    return region ? this.buffers.get(region.buffer).contents.patternOf(region) : null;
  }

  private resultOf({ kernel, regions: [, b, c], pattern, steps = 0 }: Launch): Pattern | null {
    if (isPrecision(kernel)) return { ...pattern, seed: (pattern.seed + fmasPerThread(kernel, steps)) >>> 0 };
    if (kernel === 'chase' && b) return { ...pattern, seed: chaseEnd(b.bytes, pattern.seed, steps) };
    if (kernel === 'copy') return this.patternOf(b);
    if (kernel !== 'triad') return kernel === 'fill' ? pattern : null;
    // b + 2c is a pattern only where b is twice c.
    const [x, y] = [this.patternOf(b), this.patternOf(c)];
    return x && x.seed === y?.seed && x.bias === y.bias + DOUBLING ? { ...x, bias: x.bias + DOUBLING } : null;
  }

  private secondsOf({ kernel, regions, steps = 0 }: Launch): number {
    if (kernel === 'chase') return steps * hopSeconds(regions[1]?.bytes ?? 0);
    if (isPrecision(kernel)) {
      const flops = (2 * fmasPerThread(kernel, steps) * regions[0].bytes) / VECTOR_BYTES;
      return flops / this.card.fp32FlopsPerSecond / RATE_BESIDE_FP32[kernel];
    }
    return regions.reduce((seconds, { buffer, offsetBytes, bytes }) => {
      const span = { start: offsetBytes, end: offsetBytes + bytes };
      return seconds + this.memory.secondsFor(this.buffers.get(buffer).extents ?? [], span);
    }, 0);
  }
}
