import { findLargest } from '../bench/largest.ts';
import { briefBufferBytes } from '../bench/stop-short.ts';
import type { Probe, ProbeFigures } from '../probe.ts';
import { Skip } from '../skip.ts';

export const largestAllocation: Probe = {
  name: 'largest-allocation',
  methodVersion: 1,
  description: 'the biggest single buffer that verifies to its end',
  async run({ memory, device, limits, report }): Promise<ProbeFigures> {
    const stepBytes = device.traits.smallestStepBytes;
    const wholeBytes = Math.min(limits.holdBytes, report.memory.usableBytes ?? Infinity);
    const mostBytes = Math.min(wholeBytes, briefBufferBytes({ limits, report }));
    if (mostBytes < stepBytes) throw new Skip('there is no room to probe');
    let corruptAllocationBytes: number | null = null;
    const largestAllocationBytes = await findLargest(mostBytes, stepBytes, async (bytes) => {
      if (bytes <= memory.largestSoundBytes) return true;
      if (bytes >= memory.refusedWhenEmptyBytes) return false;
      const result = await memory.tryBuffer(bytes);
      if (result === 'corrupt') corruptAllocationBytes = Math.min(bytes, corruptAllocationBytes ?? bytes);
      return result === 'sound';
    });
    const metBudget = limits.boundBy === 'budget' && largestAllocationBytes > limits.holdBytes - stepBytes;
    const stoppedShort = mostBytes < wholeBytes && largestAllocationBytes > mostBytes - stepBytes;
    return {
      memory: { largestAllocationBytes, corruptAllocationBytes, ...(metBudget && { limitedBy: 'budget' }) },
      ...(stoppedShort && { lowerBounds: ['largestAllocationBytes'] }),
    };
  },
};
