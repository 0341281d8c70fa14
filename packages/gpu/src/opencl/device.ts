import {
  type Device,
  type DeviceTraits,
  hostSeconds,
  type LaunchOutcome,
  MAX_LAUNCHES_PER_RUN,
  type Transfer,
} from '../device.ts';
import { cached, Handles } from '../handles.ts';
import { argumentsOf, groupsOf, isPrecision, type Launch, type Region, VECTOR_BYTES } from '../kernels.ts';
import { cString, outWord } from '../native.ts';
import {
  BUILD_LOG,
  MAP_READ_WRITE,
  MEMORY,
  type OpenCl,
  PROFILING,
  QUEUE_PROFILING,
  unlessRefused,
} from './bindings.ts';
import { arithmeticSource, memorySource } from './kernels.ts';

export class OpenClDevice implements Device {
  private readonly buffers = new Handles<bigint>();
  private readonly programs = new Map<string, bigint>();
  private readonly kernels = new Map<string, bigint>();
  private readonly staging = new Map<string, bigint | Uint8Array>();
  private readonly context: bigint;
  private readonly queue: bigint;
  private readonly flags: bigint;

  constructor(
    private readonly cl: OpenCl,
    private readonly device: bigint,
    readonly traits: DeviceTraits,
  ) {
    this.context = cl.create('clCreateContext', null, 1, BigUint64Array.of(device), null, null);
    this.queue = cl.create('clCreateCommandQueue', this.context, device, QUEUE_PROFILING);
    this.flags = this.createBuffer(MAX_LAUNCHES_PER_RUN * 4);
    this.clearFlags();
  }

  async allocate(bytes: number): Promise<number | null> {
    return unlessRefused(() => this.buffers.add(this.createBuffer(bytes)));
  }

  async free(buffers: number[]): Promise<void> {
    for (const buffer of buffers) this.cl.call('clReleaseMemObject', this.buffers.take(buffer));
  }

  async run(launches: Launch[]): Promise<LaunchOutcome[] | null> {
    const kernels = launches.map(({ kernel, shape }) => this.compile(kernel, shape.unroll));
    const flags = this.clearFlags();
    const events: bigint[] = [];
    const outcomes = unlessRefused(() => {
      for (const [slot, launch] of launches.entries()) {
        const kernel = kernels[slot] as bigint;
        this.setArguments(kernel, launch, slot);
        events.push(outWord((event) => this.enqueue(kernel, groupsOf(launch), launch.shape.groupSize, event)));
      }
      this.copy('clEnqueueReadBuffer', this.flags, 0, flags.byteLength, flags);
      return events.map((event, slot) => ({ seconds: this.secondsOf(event), mismatch: flags[slot] !== 0 }));
    });
    // NVIDIA gives OUT_OF_RESOURCES for a crashed kernel too. Unlike a refusal, a crash fails this call as well.
    this.cl.call('clFinish', this.queue);
    for (const event of events) this.cl.call('clReleaseEvent', event);
    return outcomes;
  }

  async read({ buffer, offsetBytes, bytes }: Region): Promise<Uint8Array> {
    const host = new Uint8Array(bytes);
    this.copy('clEnqueueReadBuffer', this.buffers.get(buffer), offsetBytes, bytes, host);
    return host;
  }

  async transfer({ region: { buffer, offsetBytes, bytes }, direction, hostMemory }: Transfer): Promise<number> {
    const host = cached(this.staging, `${hostMemory} ${bytes}`, () => {
      if (hostMemory === 'pageable') return new Uint8Array(bytes);
      // OpenCL has no call that pins: the drivers do it for a mapped buffer that they allocated on the host.
      const pinned = this.createBuffer(bytes, MEMORY.allocHostPointer);
      return this.cl.create('clEnqueueMapBuffer', this.queue, pinned, 1, MAP_READ_WRITE, 0, bytes, 0, null, null);
    });
    const name = direction === 'to-card' ? 'clEnqueueWriteBuffer' : 'clEnqueueReadBuffer';
    return hostSeconds(() => {
      this.copy(name, this.buffers.get(buffer), offsetBytes, bytes, host);
      this.cl.call('clFinish', this.queue);
    });
  }

  async ping(count: number): Promise<number[]> {
    const empty = this.compile('empty', 1);
    return Array.from({ length: count }, () =>
      hostSeconds(() => {
        this.enqueue(empty, 1, 1, null);
        this.cl.call('clFinish', this.queue);
      }),
    );
  }

  private createBuffer(bytes: number, flags = 0): bigint {
    return this.cl.create('clCreateBuffer', this.context, MEMORY.readWrite | flags, bytes, null);
  }

  private copy(
    name: 'clEnqueueReadBuffer' | 'clEnqueueWriteBuffer',
    buffer: bigint,
    offsetBytes: number,
    bytes: number,
    host: bigint | ArrayBufferView,
  ): void {
    this.cl.call(name, this.queue, buffer, 1, offsetBytes, bytes, host, 0, null, null);
  }

  private clearFlags(): Uint32Array {
    const flags = new Uint32Array(MAX_LAUNCHES_PER_RUN);
    this.copy('clEnqueueWriteBuffer', this.flags, 0, flags.byteLength, flags);
    return flags;
  }

  private compile(name: string, unroll: number): bigint {
    return cached(this.kernels, `${name} ${unroll}`, () => {
      const source = isPrecision(name) ? arithmeticSource(name) : memorySource(unroll);
      const program = cached(this.programs, source, () => this.build(source));
      return this.cl.create('clCreateKernel', program, `tare_${name}`);
    });
  }

  private build(source: string): bigint {
    const program = this.cl.create('clCreateProgramWithSource', this.context, 1, [source], null);
    if (this.cl.status('clBuildProgram', program, 1, BigUint64Array.of(this.device), '', null, null) === 0) {
      return program;
    }
    const log = Buffer.alloc(2 ** 20);
    this.cl.status('clGetProgramBuildInfo', program, this.device, BUILD_LOG, log.length, log, null);
    throw new Error(`the driver did not compile the kernels: ${cString(log)}`);
  }

  private setArguments(kernel: bigint, launch: Launch, slot: number): void {
    const [a, b = a, c = a] = launch.regions;
    const buffers = [this.flags, ...[a, b, c].map(({ buffer }) => this.buffers.get(buffer))];
    const firstElements = [a, b, c].map(({ offsetBytes }) => BigInt(offsetBytes / VECTOR_BYTES));
    const values = [
      ...[...buffers, ...firstElements].map((word) => BigUint64Array.of(word)),
      argumentsOf(launch, slot),
    ];
    for (const [index, value] of values.entries()) {
      this.cl.call('clSetKernelArg', kernel, index, value.byteLength, value);
    }
  }

  private enqueue(kernel: bigint, groups: number, groupSize: number, event: Buffer | null): void {
    const sizes = [groups * groupSize, groupSize].map((size) => BigUint64Array.of(BigInt(size)));
    this.cl.call('clEnqueueNDRangeKernel', this.queue, kernel, 1, null, ...sizes, 0, null, event);
  }

  private secondsOf(event: bigint): number {
    const nanoseconds = (name: number): bigint =>
      outWord((out) => this.cl.call('clGetEventProfilingInfo', event, name, 8, out, null));
    return Number(nanoseconds(PROFILING.end) - nanoseconds(PROFILING.start)) / 1e9;
  }
}
