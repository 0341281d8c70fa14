import type { Region } from '@tare/gpu';
import { findLargest } from '../bench/largest.ts';
import { floorPowerOfTwo } from '../bench/memory.ts';
import { briefHoldBytes, VERY_SLOW_SECONDS } from '../bench/stop-short.ts';
import type { Probe, ProbeFigures } from '../probe.ts';
import { Skip } from '../skip.ts';

const BLOCKS_PER_CARD = 64;

export const fragmentation: Probe = {
  name: 'fragmentation',
  methodVersion: 1,
  description: 'the largest allocation after filling the card with blocks and freeing every other one',
  async run({ memory, device, limits, report }): Promise<ProbeFigures> {
    if (limits.boundBy !== 'card') throw new Skip(`it fills the whole card, which the ${limits.boundBy} forbids`);
    if (briefHoldBytes({ limits, report }) < limits.holdBytes) {
      throw new Skip('an unattended run does not fill the card for it; `tare probe` and `tare agent --once` do');
    }
    if ((report.capacity?.heldFullSeconds ?? 0) > VERY_SLOW_SECONDS) {
      throw new Skip('this API would keep the card full for seconds; --only fragmentation runs it');
    }
    const { smallestStepBytes } = device.traits;
    const { usableBytes, largestAllocationBytes: unfragmentedBytes } = report.memory;
    const roomBytes = Math.min(limits.holdBytes, usableBytes ?? Infinity);
    const blockBytes = floorPowerOfTwo(Math.min(roomBytes / BLOCKS_PER_CARD, unfragmentedBytes || Infinity));
    if (blockBytes < smallestStepBytes) throw new Skip('there is no room to probe');

    const blocks: { region: Region }[] = [];
    while ((blocks.length + 1) * blockBytes <= roomBytes) {
      const region = await memory.reserve(blockBytes);
      if (!region) break;
      blocks.push({ region });
    }
    const freed = blocks.filter((_, index) => index % 2 === 0);
    await memory.free(freed);

    const freedBytes = freed.length * blockBytes;
    const mostBytes = Math.min(roomBytes - blocks.length * blockBytes + freedBytes, unfragmentedBytes ?? Infinity);
    const isSound = async (bytes: number): Promise<boolean> => (await memory.tryBuffer(bytes)) === 'sound';
    const largestAllocationBytes = await findLargest(mostBytes, smallestStepBytes, isSound);
    return { costs: { fragmentation: { blockBytes, freedBytes, largestAllocationBytes } } };
  },
};
