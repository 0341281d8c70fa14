import { formatBytes, InputError, MiB, messageOf, OperationError, roundUp } from '@tare/schema';
import type { Bench } from './bench/bench.ts';
import type { DeviceMemory } from './bench/memory.ts';
import type { JobDemand, Rehearsal, RehearsalOptions } from './contract.ts';
import { type IdleCard, withIdleCard } from './idle-card.ts';
import { IntrusionError } from './runner/process-watcher.ts';
import { Skip } from './skip.ts';

/** Each is a real process with a context, which takes host RAM too. */
const MAX_PROCESSES = 32;
/** A small allocation can fit in a block that the counter already shows as used. */
const SHARED_BLOCK_BYTES = 4 * MiB;

type Step = Extract<Rehearsal, { outcome: 'refused' }>['step'];

class Refusal extends Error {
  constructor(
    readonly step: Step,
    reason: string,
  ) {
    super(reason);
  }
}

/** Takes memory for a job, within the limits that hold for the probes. */
class JobAllocator {
  private askedBytes = 0;

  constructor(
    private readonly bench: Bench,
    private readonly freeAtStartBytes: number | null,
  ) {}

  async take(step: Step, bytes: number, request: () => Promise<unknown>): Promise<void> {
    const { limits } = this.bench;
    const freeBytes = await this.bench.freeBytes();
    const heldBytes =
      freeBytes === null || this.freeAtStartBytes === null ? this.askedBytes : this.freeAtStartBytes - freeBytes;
    const left = `${formatBytes(bytes)} with ${formatBytes(Math.max(0, limits.holdBytes - heldBytes))} left`;
    if (heldBytes + bytes > limits.ceilingBytes) {
      if (limits.boundBy === 'card') throw new Refusal(step, `${left} is too far past the card's end to ask for`);
      throw new Skip(
        `${left} would pass the limit that protects the ${limits.boundBy === 'display' ? 'display' : 'host'}`,
      );
    }
    if (!(await request())) throw new Refusal(step, `the driver refused ${left}`);
    // Only an allocation's size is known for certain before it is made.
    const isExact = step === 'allocation';
    if (isExact && heldBytes + bytes > limits.holdBytes + SHARED_BLOCK_BYTES) {
      throw new Refusal(step, `${left} was granted only by spilling into host RAM`);
    }
    this.askedBytes += bytes;
  }

  async allocateJob(memory: DeviceMemory, { allocationBytes, localBytesPerThread, fft }: JobDemand): Promise<void> {
    const { device } = memory;
    const allocate = (step: Step, bytes: number): Promise<void> =>
      this.take(step, bytes, () => memory.reserve(roundUp(bytes, 16)));
    if (localBytesPerThread > 0) {
      if (!device.launchWithLocalMemory) throw new Skip('local memory can be tried only through CUDA');
      const bytes = localBytesPerThread * (device.traits.residentThreads ?? 0);
      await this.take('local-memory', bytes, async () => device.launchWithLocalMemory?.(localBytesPerThread));
    }
    for (const bytes of allocationBytes) if (bytes > 0) await allocate('allocation', bytes);
    if (!fft) return;
    if (!(await device.fftLibrary?.())) throw new Skip('an FFT can be tried only through CUDA, with cuFFT installed');
    const workAreaBytes = (await device.planFft?.(fft)) ?? null;
    if (workAreaBytes === null) throw new Refusal('fft-workspace', 'cuFFT had no room for its plan');
    if (workAreaBytes > 0) await allocate('fft-workspace', workAreaBytes);
  }
}

async function perform(card: IdleCard, demand: JobDemand): Promise<void> {
  const asRefusal = (error: unknown): never => {
    throw /out.of.memory/i.test(messageOf(error)) ? new Refusal('context', 'there was no room for a context') : error;
  };
  const bench = await card.openBench().catch(asRefusal);
  const allocator = new JobAllocator(bench, await bench.freeBytes());
  const extraBytes = (demand.processes - 1) * (bench.contextBytes ?? 0);
  const memories = [bench.memory];
  await allocator.take('context', extraBytes, async () => {
    const opening = Array.from({ length: demand.processes - 1 }, () => card.openContext());
    return memories.push(...(await Promise.all(opening).catch(asRefusal)));
  });
  for (const memory of memories) await allocator.allocateJob(memory, demand);
}

/** Makes a job's contexts, stacks, allocations and FFT plans for real, all held at once, and frees them again. */
export async function rehearseJob(demand: JobDemand, options: RehearsalOptions): Promise<Rehearsal> {
  if (demand.processes > MAX_PROCESSES)
    return { outcome: 'skipped', reason: `at most ${MAX_PROCESSES} processes are tried` };
  try {
    await withIdleCard(options, (card) => perform(card, demand));
    return { outcome: 'held' };
  } catch (error) {
    options.signal?.throwIfAborted();
    // A bad simulated card, or a monitor that hangs, says nothing of the job.
    if (error instanceof InputError || error instanceof OperationError) throw error;
    const reason = messageOf(error);
    if (error instanceof Refusal) return { outcome: 'refused', step: error.step, reason };
    if (error instanceof IntrusionError) return { outcome: 'skipped', reason: `${reason} came to the card` };
    return { outcome: error instanceof Skip ? 'skipped' : 'failed', reason };
  }
}
