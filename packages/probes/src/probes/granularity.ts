import { VECTOR_BYTES } from '@tare/gpu';
import { formatBytes, KiB, MiB } from '@tare/schema';
import { type Bench, startMeter } from '../bench/bench.ts';
import type { Probe, ProbeFigures } from '../probe.ts';
import { Skip } from '../skip.ts';

/** A multiple of any step, so that one more element costs a whole step. */
const LARGE_BYTES = 16 * MiB;
const SMALL_BYTES = [4 * MiB, 2 * MiB, MiB, 256 * KiB, 64 * KiB];
const ALLOCATIONS = 5;
const NEEDED_BYTES = 2 * ALLOCATIONS * LARGE_BYTES;

/** What each of a few equal allocations takes from the card. */
async function costsOf(bench: Bench, bytes: number): Promise<number[]> {
  const costs = [];
  while (costs.length < ALLOCATIONS) {
    const takenBytes = await startMeter(bench);
    if (!(await bench.memory.reserve(bytes))) throw new Skip(`an allocation of ${formatBytes(bytes)} was refused`);
    costs.push(await takenBytes());
  }
  await bench.memory.freeAll();
  return costs.sort((a, b) => a - b);
}

export const granularity: Probe = {
  name: 'granularity',
  methodVersion: 1,
  description: 'what allocations are rounded up to, and which sizes share a block',
  async run(bench): Promise<ProbeFigures> {
    if (bench.limits.holdBytes < NEEDED_BYTES) throw new Skip(`it needs ${formatBytes(NEEDED_BYTES)}`);
    const costs = await costsOf(bench, LARGE_BYTES + VECTOR_BYTES);
    // The median, since an allocation now and then also pays for a page table.
    const stepBytes = (costs[Math.floor(ALLOCATIONS / 2)] as number) - LARGE_BYTES;
    if (stepBytes <= 0) throw new Skip("the card's counter does not follow single allocations");
    for (const bytes of SMALL_BYTES) {
      const smallCosts = await costsOf(bench, bytes);
      if (smallCosts.some((costBytes) => costBytes < stepBytes)) {
        const sharedBlockBytes = Math.max(...smallCosts) || null;
        return { costs: { granularity: { stepBytes, sharedUpToBytes: bytes, sharedBlockBytes } } };
      }
    }
    return { costs: { granularity: { stepBytes, sharedUpToBytes: null, sharedBlockBytes: null } } };
  },
};
