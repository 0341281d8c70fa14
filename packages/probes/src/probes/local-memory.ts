import { KiB } from '@tare/schema';
import { startMeter } from '../bench/bench.ts';
import { briefHoldBytes } from '../bench/stop-short.ts';
import type { Probe, ProbeFigures } from '../probe.ts';
import { Skip } from '../skip.ts';

const BYTES_PER_THREAD = [1, 4, 16, 64].map((kibibytes) => kibibytes * KiB);

export const localMemory: Probe = {
  name: 'local-memory',
  methodVersion: 1,
  description: 'what kernels with 1, 4, 16 and 64 KiB a thread reserve, and what a stack limit of 0 wins back',
  async run(bench): Promise<ProbeFigures> {
    const { device } = bench;
    if (!device.launchWithLocalMemory || !device.setStackLimit)
      throw new Skip('this API has no stack limit to measure');
    const takenBytes = await startMeter(bench);
    const defaultLimitBytes = await device.setStackLimit(0);
    const reclaimableBytes = Math.max(0, -(await takenBytes()));
    await device.setStackLimit(defaultLimitBytes);

    const points = [];
    for (const bytesPerThread of BYTES_PER_THREAD) {
      if (bytesPerThread * (device.traits.residentThreads ?? 0) > briefHoldBytes(bench)) break;
      if (!(await device.launchWithLocalMemory(bytesPerThread))) break;
      points.push({ bytesPerThread, costBytes: Math.max(0, await takenBytes()) });
    }
    // A reservation stays until the limit is set again.
    await device.setStackLimit(defaultLimitBytes);
    bench.memory.noteFreed(points.at(-1)?.costBytes ?? 0);

    const [lower, upper] = points.slice(-2);
    if (!lower || !upper) throw new Skip('there is no room for kernels with 4 KiB a thread');
    const residentThreads = Math.round(
      (upper.costBytes - lower.costBytes) / (upper.bytesPerThread - lower.bytesPerThread),
    );
    if (residentThreads <= 0) throw new Skip("the card's counter does not show local memory");
    const includedBytesPerThread = Math.max(0, Math.round(upper.bytesPerThread - upper.costBytes / residentThreads));
    return { costs: { localMemory: { points, residentThreads, includedBytesPerThread, reclaimableBytes } } };
  },
};
