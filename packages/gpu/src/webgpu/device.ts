import { type Device, type DeviceTraits, type LaunchOutcome, MAX_LAUNCHES_PER_RUN, type Transfer } from '../device.ts';
import { cached, Handles } from '../handles.ts';
import { argumentsOf, groupsOf, type Launch, type Region } from '../kernels.ts';
import { EMPTY_WGSL, kernelWgsl } from './kernels.ts';

const USAGE = { mapRead: 1, copySource: 4, copyTarget: 8, uniform: 64, storage: 128, queryResolve: 512 };
const COMPUTE_STAGE = 4;
const MAP_READ = 1;
const BINDING_ALIGNMENT_BYTES = 256;
const GROUPS_PER_ROW = 2 ** 15;
const FLAGS_BYTES = MAX_LAUNCHES_PER_RUN * 4;
const TIMES_BYTES = MAX_LAUNCHES_PER_RUN * 16;
const BINDINGS: GPUBufferBindingType[] = ['uniform', 'storage', 'storage', 'read-only-storage', 'read-only-storage'];

export class WebGpuDevice implements Device {
  private readonly buffers = new Handles<GPUBuffer>();
  private readonly pipelines = new Map<string, GPUComputePipeline>();
  private readonly readbacks = new Map<string, GPUBuffer>();
  private readonly staging = new Map<string, Uint8Array<ArrayBuffer>>();
  private readonly layout: GPUBindGroupLayout;
  /** Made now, since a full card would refuse them. `unused` stands in for the regions that a kernel does not take. */
  private readonly own: Record<'words' | 'flags' | 'times' | 'unused', GPUBuffer>;
  private readonly timestamps: GPUQuerySet | null;
  private lostBecause: string | null = null;

  constructor(
    private readonly device: GPUDevice,
    readonly traits: DeviceTraits,
  ) {
    void device.lost.then(({ message }) => {
      this.lostBecause = message;
    });
    this.layout = device.createBindGroupLayout({
      entries: BINDINGS.map((type, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer: { type } })),
    });
    this.own = {
      words: this.createBuffer(MAX_LAUNCHES_PER_RUN * BINDING_ALIGNMENT_BYTES, USAGE.uniform),
      flags: this.createBuffer(FLAGS_BYTES),
      times: this.createBuffer(TIMES_BYTES, USAGE.queryResolve),
      unused: this.createBuffer(BINDING_ALIGNMENT_BYTES),
    };
    const count = MAX_LAUNCHES_PER_RUN * 2;
    this.timestamps = traits.hasDeviceTimer ? device.createQuerySet({ type: 'timestamp', count }) : null;
  }

  async allocate(bytes: number): Promise<number | null> {
    if (bytes > this.device.limits.maxBufferSize) return null;
    const buffer = await this.unlessRefused(() => this.createBuffer(bytes));
    return buffer && this.buffers.add(buffer);
  }

  async free(buffers: number[]): Promise<void> {
    for (const buffer of buffers) this.buffers.take(buffer).destroy();
    // Dawn gives memory back only after a later submit has completed, and a heap's a submit after its buffer's.
    await this.ping(2);
  }

  async run(launches: Launch[]): Promise<LaunchOutcome[] | null> {
    const commands = await this.unlessRefused(() => {
      const encoder = this.device.createCommandEncoder();
      encoder.clearBuffer(this.own.flags);
      for (const [slot, launch] of launches.entries()) this.encode(encoder, launch, slot);
      if (this.timestamps) encoder.resolveQuerySet(this.timestamps, 0, launches.length * 2, this.own.times, 0);
      return encoder.finish();
    });
    const startMs = performance.now();
    if (!commands || !(await this.unlessRefused(() => this.device.queue.submit([commands]) ?? true))) return null;
    const flags = new Uint32Array((await this.download(this.own.flags, 0, new Uint8Array(FLAGS_BYTES))).buffer);
    const meanSeconds = (performance.now() - startMs) / 1000 / launches.length;
    const times = new BigInt64Array((await this.download(this.own.times, 0, new Uint8Array(TIMES_BYTES))).buffer);
    return launches.map((_, slot) => {
      const [start = 0n, end = 0n] = times.subarray(slot * 2);
      return { seconds: this.timestamps ? Number(end - start) / 1e9 : meanSeconds, mismatch: flags[slot] !== 0 };
    });
  }

  read({ buffer, offsetBytes, bytes }: Region): Promise<Uint8Array> {
    return this.download(this.buffers.get(buffer), offsetBytes, new Uint8Array(bytes));
  }

  async transfer({ region: { buffer, offsetBytes, bytes }, direction }: Transfer): Promise<number> {
    const host = cached(this.staging, `${bytes}`, () => new Uint8Array(bytes));
    const startMs = performance.now();
    if (direction === 'from-card') {
      await this.download(this.buffers.get(buffer), offsetBytes, host);
    } else {
      this.device.queue.writeBuffer(this.buffers.get(buffer), offsetBytes, host);
      await this.submitAndWait(this.device.createCommandEncoder());
    }
    return (performance.now() - startMs) / 1000;
  }

  async ping(count: number): Promise<number[]> {
    const empty = this.compile('empty', () => EMPTY_WGSL, []);
    const seconds = [];
    while (seconds.length < count) {
      const startMs = performance.now();
      const encoder = this.device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(empty);
      pass.dispatchWorkgroups(1);
      pass.end();
      await this.submitAndWait(encoder);
      seconds.push((performance.now() - startMs) / 1000);
    }
    return seconds;
  }

  private createBuffer(size: number, usage = USAGE.storage): GPUBuffer {
    return this.device.createBuffer({ size, usage: usage | USAGE.copySource | USAGE.copyTarget });
  }

  /** WebGPU's calls never throw: their errors arrive in scopes, and on a lost device they seem to succeed. */
  private async unlessRefused<Result>(calls: () => Result): Promise<Result | null> {
    this.device.pushErrorScope('validation');
    this.device.pushErrorScope('out-of-memory');
    const result = calls();
    const [refusal, mistake] = await Promise.all([this.device.popErrorScope(), this.device.popErrorScope()]);
    this.checkAlive();
    if (refusal) return null;
    if (mistake) throw new Error(mistake.message);
    return result;
  }

  private checkAlive(): void {
    if (this.lostBecause !== null) throw new Error(`the device was lost: ${this.lostBecause}`);
  }

  private async submitAndWait(encoder: GPUCommandEncoder): Promise<void> {
    this.device.queue.submit([encoder.finish()]);
    await this.device.queue.onSubmittedWorkDone();
    this.checkAlive();
  }

  private compile(key: string, code: () => string, bindGroupLayouts = [this.layout]): GPUComputePipeline {
    return cached(this.pipelines, key, () =>
      this.device.createComputePipeline({
        layout: this.device.createPipelineLayout({ bindGroupLayouts }),
        compute: { module: this.device.createShaderModule({ code: code() }) },
      }),
    );
  }

  private encode(encoder: GPUCommandEncoder, launch: Launch, slot: number): void {
    const { kernel, shape, regions } = launch;
    const words = { buffer: this.own.words, offset: slot * BINDING_ALIGNMENT_BYTES, size: BINDING_ALIGNMENT_BYTES };
    this.device.queue.writeBuffer(words.buffer, words.offset, argumentsOf(launch, slot));
    const unused = { buffer: this.own.unused };
    const [a = unused, b = unused, c = unused] = regions.map(({ buffer, offsetBytes, bytes }) => ({
      buffer: this.buffers.get(buffer),
      offset: offsetBytes,
      size: bytes,
    }));
    const entries = [words, { buffer: this.own.flags }, a, b, c].map((resource, binding) => ({ binding, resource }));

    const querySet = this.timestamps;
    const indices = { beginningOfPassWriteIndex: slot * 2, endOfPassWriteIndex: slot * 2 + 1 };
    const pass = encoder.beginComputePass(querySet ? { timestampWrites: { querySet, ...indices } } : {});
    pass.setPipeline(this.compile(`${kernel} ${shape.groupSize} ${shape.unroll}`, () => kernelWgsl(kernel, shape)));
    pass.setBindGroup(0, this.device.createBindGroup({ layout: this.layout, entries }));
    const rows = Math.ceil(groupsOf(launch) / GROUPS_PER_ROW);
    pass.dispatchWorkgroups(Math.ceil(groupsOf(launch) / rows), rows);
    pass.end();
  }

  private async download<Host extends Uint8Array>(source: GPUBuffer, offsetBytes: number, host: Host): Promise<Host> {
    const readback = cached(this.readbacks, `${host.length}`, () =>
      this.device.createBuffer({ size: host.length, usage: USAGE.mapRead | USAGE.copyTarget }),
    );
    const encoder = this.device.createCommandEncoder();
    encoder.copyBufferToBuffer(source, offsetBytes, readback, 0, host.length);
    this.device.queue.submit([encoder.finish()]);
    await readback.mapAsync(MAP_READ);
    host.set(new Uint8Array(readback.getMappedRange()));
    readback.unmap();
    return host;
  }
}
