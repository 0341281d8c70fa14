import { type Capacity, MiB } from '@tare/schema';
import { sumOf } from './memory.ts';
import { quantile, rounded } from './timing.ts';

/** A cold card has run at 0.58 of its speed, and the GTX 970's last half gigabyte runs at 0.14. */
const SLOW_FACTOR = 2.5;
/** Less delay than this is within the jitter of a launch. */
const NOISE_SECONDS = 20e-6;
const LEAST_SLOW_BYTES = 8 * MiB;
const SEGMENTS = 32;

/** One chunk's read, with the cost of a launch taken off. */
export interface ChunkTime {
  bytes: number;
  seconds: number;
}

const paceOf = ({ bytes, seconds }: ChunkTime): number => seconds / bytes;
const largestBytesOf = (chunks: ChunkTime[]): number => chunks.reduce((most, { bytes }) => Math.max(most, bytes), 0);

/** Seconds a byte at full speed. Small chunks never reach it, and most of the large ones may be the slow ones. */
function fastPace(chunks: ChunkTime[]): number {
  const largestBytes = largestBytesOf(chunks);
  return quantile(chunks.filter(({ bytes }) => bytes === largestBytes).map(paceOf), 0.1);
}

/** How much of the memory is slow. A chunk at the edge of a slow stretch counts by the share that its time implies. */
export function slowBytesOf(chunks: ChunkTime[]): number {
  const fast = fastPace(chunks);
  const slowPaces = chunks.map((chunk) =>
    chunk.seconds > SLOW_FACTOR * fast * chunk.bytes + NOISE_SECONDS ? paceOf(chunk) : null,
  );
  const slowBytes = sumOf(
    chunks.map((chunk, index) => {
      const around = slowPaces.slice(Math.max(0, index - 1), index + 2);
      if (around.every((pace) => pace !== null)) return chunk.bytes;
      const slow = Math.max(...around.map((pace) => pace ?? 0));
      return slow > 0 ? chunk.bytes * Math.min(1, Math.max(0, (paceOf(chunk) - fast) / (slow - fast))) : 0;
    }),
  );
  return slowBytes < LEAST_SLOW_BYTES ? 0 : Math.round(slowBytes / MiB) * MiB;
}

/** Speed across the address range, in few enough pieces to store and draw. */
export function segmentsOf(chunks: ChunkTime[]): Capacity['segments'] {
  const spanBytes = sumOf(chunks.map(({ bytes }) => bytes)) / SEGMENTS;
  const smallBelowBytes = Math.min(spanBytes / 8, largestBytesOf(chunks));
  const segments: (ChunkTime & { offsetBytes: number })[] = [];
  let offsetBytes = 0;
  for (const { bytes, seconds } of chunks) {
    const last = segments.at(-1);
    // The small chunks at the end join the last large one: alone, they would show the launch and not the memory.
    if (last && (last.bytes < spanBytes || bytes < smallBelowBytes)) {
      Object.assign(last, { bytes: last.bytes + bytes, seconds: last.seconds + seconds });
    } else {
      segments.push({ offsetBytes, bytes, seconds });
    }
    offsetBytes += bytes;
  }
  return segments
    .filter(({ seconds }) => seconds > 0)
    .map((segment) => ({
      offsetBytes: segment.offsetBytes,
      sizeBytes: segment.bytes,
      bytesPerSecond: rounded(1 / paceOf(segment)),
    }));
}
