import { bitPattern, type Region, type Transfer } from '@tare/gpu';
import { MiB, type Speed, type Timing } from '@tare/schema';
import { type Bench, reserveArrays } from '../bench/bench.ts';
import { launchOn, sumOf } from '../bench/memory.ts';
import { summarizeTimes } from '../bench/timing.ts';
import type { Probe, ProbeFigures } from '../probe.ts';

const TRANSFER_BYTES = 64 * MiB;
const SAMPLES = { most: 9, least: 3, seconds: 0.04 };

async function measure({ device }: Bench, transfer: Transfer): Promise<Timing> {
  // The first one also faults the host's pages in.
  await device.transfer(transfer);
  const seconds: number[] = [];
  while (seconds.length < (sumOf(seconds) < SAMPLES.seconds ? SAMPLES.most : SAMPLES.least))
    seconds.push(await device.transfer(transfer));
  return summarizeTimes(seconds, transfer.region.bytes);
}

export const transfer: Probe = {
  name: 'transfer',
  methodVersion: 1,
  description: 'host to card and back, from pinned and from pageable memory',
  // Cards share PCIe switches and the host's memory.
  runsAlone: 'always',
  async run(bench): Promise<ProbeFigures> {
    const [source, target] = (await reserveArrays(bench, 2, TRANSFER_BYTES, MiB)) as [Region, Region];
    const speed: Partial<Speed> = {};
    for (const hostMemory of ['pinned', 'pageable'] as const) {
      if (hostMemory === 'pinned' && !bench.device.traits.hasPinnedMemory) continue;
      const pattern = bitPattern(bench.memory.newSeed());
      await bench.memory.run([launchOn('fill', { region: source, pattern })]);
      speed[`${hostMemory}FromCardBytesPerSecond`] = await measure(bench, {
        region: source,
        direction: 'from-card',
        hostMemory,
      });
      speed[`${hostMemory}ToCardBytesPerSecond`] = await measure(bench, {
        region: target,
        direction: 'to-card',
        hostMemory,
      });
      await bench.memory.check(`the round trip through ${hostMemory} memory`, { region: target, pattern });
    }
    return { speed };
  },
};
