import { VECTOR_BYTES } from '@tare/gpu';
import { type DeviceMemory, launchOn, sumOf, type Written } from './memory.ts';
import { type ChunkTime, slowBytesOf } from './speed-map.ts';

/** A cold or contended card looks slow once. Slow memory looks slow every time. */
const PASSES_BEFORE_SLOW = 4;

interface ChunkRead extends ChunkTime {
  isCorrupt: boolean;
}

async function readOnce(memory: DeviceMemory, chunks: Written[]): Promise<ChunkRead[]> {
  const first = chunks[0] as Written;
  const oneElement = launchOn('verify', { ...first, region: { ...first.region, bytes: VECTOR_BYTES } });
  const empty = [oneElement, oneElement, oneElement];
  // The first launches also wait for the host to queue them, so only the last ones show what a launch alone costs.
  const outcomes = await memory.run([...empty, ...chunks.map((chunk) => launchOn('verify', chunk)), ...empty]);
  const launchSeconds = outcomes.reduce((least, { seconds }) => Math.min(least, seconds), Infinity);
  return outcomes.slice(empty.length, -empty.length).map(({ seconds, mismatch }, index) => ({
    bytes: (chunks[index] as Written).region.bytes,
    seconds: seconds - launchSeconds,
    isCorrupt: mismatch,
  }));
}

/** Verifies everything while all of it is held, which also times each chunk. */
export async function readBack(
  memory: DeviceMemory,
  chunks: Written[],
  judgeSpeed: boolean,
): Promise<{ times: ChunkTime[]; corruptBytes: number }> {
  let reads = await readOnce(memory, chunks);
  for (let pass = 1; judgeSpeed && pass < PASSES_BEFORE_SLOW && slowBytesOf(reads) > 0; pass++) {
    const latest = await readOnce(memory, chunks);
    // An even pass stands alone: if the clock has fallen, the chunks that were read before would stay the fast ones.
    const isEven = slowBytesOf(latest) === 0;
    reads = reads.map((earlier, index) => {
      const { bytes, seconds, isCorrupt } = latest[index] as ChunkRead;
      const bestSeconds = isEven ? seconds : Math.min(seconds, earlier.seconds);
      return { bytes, seconds: bestSeconds, isCorrupt: isCorrupt || earlier.isCorrupt };
    });
  }
  return { times: reads, corruptBytes: sumOf(reads.filter(({ isCorrupt }) => isCorrupt).map(({ bytes }) => bytes)) };
}
