import koffi from 'koffi';
import {
  type Device,
  type DeviceTraits,
  type FftPlan,
  hostSeconds,
  type LaunchOutcome,
  MAX_LAUNCHES_PER_RUN,
  type Transfer,
} from '../device.ts';
import { cached, Handles } from '../handles.ts';
import { argumentsOf, groupsOf, type Launch, type Region } from '../kernels.ts';
import type { MatrixKernel, Multiplication, MultiplicationResult } from '../matrix.ts';
import { outNumber, outWord } from '../native.ts';
import { type Cuda, HOST_ALLOC_DEVICE_MAP, LIMIT_STACK_SIZE } from './bindings.ts';
import { type Cufft, loadCufft } from './cufft.ts';
import { EMPTY_PTX, ENTRY, kernelPtx, localMemoryPtx, PARAMETER_BYTES, WORDS_OFFSET } from './kernels.ts';
import { BLOCK_THREADS } from './matrix/fragments.ts';
import { type Chip, type Instruction, instructionsFor, kernelOf } from './matrix/instructions.ts';
import { multiply } from './matrix/multiply.ts';
import { matrixPtx } from './matrix/ptx.ts';

interface Allocation {
  address: bigint;
  /** Set where the memory is the host's. */
  host?: bigint;
}

export class CudaDevice implements Device {
  private readonly buffers = new Handles<Allocation>();
  private readonly functions = new Map<string, bigint>();
  private readonly staging = new Map<string, bigint | Uint8Array>();
  private readonly events = new Map<string, bigint>();
  private readonly parameterBlock: bigint = koffi.alloc('uint8_t', PARAMETER_BYTES);
  private readonly parameters = koffi.view(this.parameterBlock, PARAMETER_BYTES);
  /** In host memory, so that checking a full card takes none of it. */
  private readonly flags: Required<Allocation>;
  private cufft: Cufft | null = null;

  constructor(
    private readonly cuda: Cuda,
    readonly chip: Chip,
    readonly traits: DeviceTraits,
  ) {
    const flags = this.mapHostMemory(MAX_LAUNCHES_PER_RUN * 4);
    if (!flags) throw new Error('the driver refused a page of host memory');
    this.flags = flags;
  }

  async allocate(bytes: number): Promise<number | null> {
    const address = outWord((out) => this.cuda.attempt('cuMemAlloc_v2', out, bytes));
    return address ? this.buffers.add({ address }) : null;
  }

  async allocateOnHost(bytes: number): Promise<number | null> {
    const mapped = this.mapHostMemory(bytes);
    return mapped && this.buffers.add(mapped);
  }

  async free(buffers: number[]): Promise<void> {
    for (const { address, host } of buffers.map((buffer) => this.buffers.take(buffer))) {
      if (host) this.cuda.call('cuMemFreeHost', host);
      else this.cuda.call('cuMemFree_v2', address);
    }
  }

  async run(launches: Launch[]): Promise<LaunchOutcome[] | null> {
    const functions = launches.map(({ kernel, shape }) =>
      this.compile(`${kernel} ${shape.unroll}`, () => kernelPtx(kernel, shape.unroll)),
    );
    const flags = new Uint32Array(koffi.view(this.flags.host, MAX_LAUNCHES_PER_RUN * 4)).fill(0);
    const seconds = this.timeLaunches(launches.length, (slot) => {
      const launch = launches[slot] as Launch;
      const addresses = launch.regions.map((region) => this.addressOf(region));
      new BigUint64Array(this.parameters).set([this.flags.address, ...addresses]);
      new Uint32Array(this.parameters, WORDS_OFFSET).set(argumentsOf(launch, slot));
      return this.launch(functions[slot] as bigint, groupsOf(launch), launch.shape.groupSize);
    });
    return seconds?.map((each, slot) => ({ seconds: each, mismatch: flags[slot] !== 0 })) ?? null;
  }

  async read(region: Region): Promise<Uint8Array> {
    return this.copyToHost(region);
  }

  async transfer({ region, direction, hostMemory }: Transfer): Promise<number> {
    const host = cached(this.staging, `${hostMemory} ${region.bytes}`, () =>
      hostMemory === 'pinned'
        ? outWord((out) => this.cuda.call('cuMemHostAlloc', out, region.bytes, 0))
        : new Uint8Array(region.bytes),
    );
    return hostSeconds(() => {
      if (direction === 'to-card') this.cuda.call('cuMemcpyHtoD_v2', this.addressOf(region), host, region.bytes);
      else this.cuda.call('cuMemcpyDtoH_v2', host, this.addressOf(region), region.bytes);
      // A pageable copy returns once it is staged, before its last part has reached the card.
      this.cuda.call('cuCtxSynchronize');
    });
  }

  async ping(count: number): Promise<number[]> {
    const empty = this.compile('empty', () => EMPTY_PTX);
    return Array.from({ length: count }, () =>
      hostSeconds(() => {
        if (!this.runOneThread(empty)) throw new Error('an empty kernel was refused for want of memory');
      }),
    );
  }

  async freeBytes(): Promise<number> {
    return outNumber((out) => this.cuda.call('cuMemGetInfo_v2', out, Buffer.alloc(8)));
  }

  async launchWithLocalMemory(bytesPerThread: number): Promise<boolean> {
    new BigUint64Array(this.parameters).fill(0n)[0] = this.flags.address;
    return this.runOneThread(this.compile(`local ${bytesPerThread}`, () => localMemoryPtx(bytesPerThread)));
  }

  async setStackLimit(bytesPerThread: number): Promise<number> {
    const before = outNumber((out) => this.cuda.call('cuCtxGetLimit', out, LIMIT_STACK_SIZE));
    this.cuda.call('cuCtxSetLimit', LIMIT_STACK_SIZE, bytesPerThread);
    return before;
  }

  async fftLibrary(): Promise<string | null> {
    this.cufft ??= loadCufft();
    return this.cufft?.name ?? null;
  }

  async planFft(plan: FftPlan): Promise<number | null> {
    if (!this.cufft) throw new Error('cuFFT is not loaded');
    return this.cufft.plan(plan);
  }

  async dropFftPlan(): Promise<void> {
    this.cufft?.drop();
  }

  async matrixKernels(): Promise<MatrixKernel[]> {
    return this.matrixInstructions().map((instruction) => kernelOf(instruction, this.chip.capability));
  }

  async multiplyMatrices(multiplication: Multiplication): Promise<MultiplicationResult> {
    const { precision, scratch } = multiplication;
    const instruction = this.matrixInstructions().find((each) => each.precision === precision);
    if (!instruction) throw new Error(`this card has no matrix units for ${precision}`);
    const kernel = this.compile(`matrix ${precision}`, () => matrixPtx(instruction));
    const blocksEach = outNumber((out) =>
      this.cuda.call('cuOccupancyMaxActiveBlocksPerMultiprocessor', out, kernel, BLOCK_THREADS, 0),
    );
    const scratchAddress = this.addressOf(scratch);
    return multiply(instruction, multiplication, {
      residentBlocks: blocksEach * this.chip.multiprocessors,
      scratchAddress,
      writeScratch: (bytes) => this.cuda.call('cuMemcpyHtoD_v2', scratchAddress, bytes, bytes.length),
      readScratch: (offsetBytes, bytes) =>
        this.copyToHost({ ...scratch, offsetBytes: scratch.offsetBytes + offsetBytes, bytes }).buffer,
      launch: (parameters, blocks, count) => {
        new Uint8Array(this.parameters).set(parameters);
        const seconds = this.timeLaunches(count, () => this.launch(kernel, blocks, BLOCK_THREADS));
        if (!seconds) throw new Error('a kernel was refused for want of memory');
        return seconds;
      },
    });
  }

  private matrixInstructions(): Instruction[] {
    const cudaVersion = outNumber((out) => this.cuda.call('cuDriverGetVersion', out));
    return instructionsFor(this.chip, cudaVersion);
  }

  /** Queues launches back to back, and gives the seconds of each. Null when one is refused. */
  private timeLaunches(count: number, launch: (slot: number) => boolean): number[] | null {
    this.cuda.call('cuEventRecord', this.event(0), null);
    for (let slot = 0; slot < count; slot++) {
      if (!launch(slot)) return null;
      this.cuda.call('cuEventRecord', this.event(slot + 1), null);
    }
    this.cuda.call('cuCtxSynchronize');
    return Array.from({ length: count }, (_, slot) => {
      const milliseconds = new Float32Array(1);
      this.cuda.call('cuEventElapsedTime', milliseconds, this.event(slot), this.event(slot + 1));
      return (milliseconds[0] as number) / 1000;
    });
  }

  private copyToHost(region: Region): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(region.bytes);
    this.cuda.call('cuMemcpyDtoH_v2', bytes, this.addressOf(region), region.bytes);
    return bytes;
  }

  private mapHostMemory(bytes: number): Required<Allocation> | null {
    const host = outWord((out) => this.cuda.attempt('cuMemHostAlloc', out, bytes, HOST_ALLOC_DEVICE_MAP));
    if (!host) return null;
    return { host, address: outWord((out) => this.cuda.call('cuMemHostGetDevicePointer_v2', out, host, 0)) };
  }

  private addressOf({ buffer, offsetBytes }: Region): bigint {
    return this.buffers.get(buffer).address + BigInt(offsetBytes);
  }

  private event(index: number): bigint {
    return cached(this.events, `${index}`, () => outWord((out) => this.cuda.call('cuEventCreate', out, 0)));
  }

  private compile(key: string, ptx: () => string): bigint {
    return cached(this.functions, key, () => {
      const module = outWord((out) => this.cuda.call('cuModuleLoadData', out, ptx()));
      return outWord((out) => this.cuda.call('cuModuleGetFunction', out, module, ENTRY));
    });
  }

  /** The driver copies the parameter block before it returns. */
  private launch(kernel: bigint, groups: number, groupSize: number): boolean {
    const parameters = BigUint64Array.of(this.parameterBlock);
    return this.cuda.attempt('cuLaunchKernel', kernel, groups, 1, 1, groupSize, 1, 1, 0, null, parameters, null);
  }

  private runOneThread(kernel: bigint): boolean {
    return this.launch(kernel, 1, 1) && this.cuda.attempt('cuCtxSynchronize');
  }
}
