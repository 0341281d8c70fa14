import { GiB, type Memory, MiB, roundDown } from '@tare/schema';
import type { Bench } from '../bench/bench.ts';
import { claimLargeBuffer } from '../bench/large-buffer.ts';
import { floorPowerOfTwo, launchOn, sumOf, type Written } from '../bench/memory.ts';
import { readBack } from '../bench/read-back.ts';
import { segmentsOf, slowBytesOf } from '../bench/speed-map.ts';
import { slowBufferBytes } from '../bench/stop-short.ts';
import { rounded } from '../bench/timing.ts';
import { keepBusy } from '../bench/warm-up.ts';
import type { Probe, ProbeFigures } from '../probe.ts';
import { Skip } from '../skip.ts';

const CHUNKS_PER_CARD = 32;
/** Vulkan allocates and frees a card in these a sixth faster than in chunks of 1 GiB. */
const WEBGPU_CHUNK_BYTES = 256 * MiB;
/** Slow memory comes last, so the chunks at the card's end are timed in pieces. */
const PIECES_AT_THE_END = 8;
/**
 * Under Vulkan, NVIDIA's driver keeps the clock up for 3.5 s after a card is opened, and then only under load. So a fill
 * that has taken this long loads the card before its end. A falling clock would bend the curve, and keep it full for longer.
 */
const WARM_UP = { afterMs: 2500, shortOfEndBytes: 2 * GiB, seconds: 0.3 };

interface Filling {
  chunks: Written[];
  wasRefused: boolean;
  /** When the card first had no room for a whole chunk. */
  fullSinceMs: number;
}

/** A CPU's speed says more about its other work than about its memory. */
const judgesSpeed = ({ report, device }: Bench): boolean =>
  report.device.kind !== 'software' && device.traits.hasDeviceTimer;

/** Some APIs grant a large buffer and then wrap its offsets, which would make all of the card look corrupt. */
async function soundChunkBytes({ memory, device, limits, report }: Bench): Promise<number> {
  const { smallestStepBytes, maxRegionBytes } = device.traits;
  const mostBytes = report.api === 'webgpu' ? WEBGPU_CHUNK_BYTES : GiB;
  const wantedBytes = floorPowerOfTwo(Math.min(mostBytes, maxRegionBytes, limits.holdBytes / CHUNKS_PER_CARD));
  for (let bytes = wantedBytes; bytes >= smallestStepBytes; bytes /= 2) {
    if ((await memory.tryBuffer(bytes)) === 'sound') return bytes;
  }
  return Math.max(wantedBytes, smallestStepBytes);
}

function pieceBytesAt({ device, limits }: Bench, chunkBytes: number, heldBytes: number): number {
  const isAtEnd = Math.abs(limits.holdBytes - heldBytes) <= 2 * chunkBytes;
  return isAtEnd ? Math.max(device.traits.smallestStepBytes, chunkBytes / PIECES_AT_THE_END) : chunkBytes;
}

/**
 * A second fill is slow on NVIDIA, so the card is filled once for two probes: the first chunk is the buffer that
 * `largest-allocation` would ask for. Not on AMD, whose OpenCL puts a buffer that is a little too large in host RAM.
 */
async function claimFirstChunk(bench: Bench, chunkBytes: number): Promise<Written[]> {
  const { limits, isContended, report } = bench;
  if (report.device.vendor !== 'nvidia' || !bench.includesProbe('largest-allocation')) return [];
  if (limits.boundBy !== 'card' || isContended) return [];
  const claim = (bytes: number): Promise<Written[]> =>
    claimLargeBuffer(bench, bytes, (offsetBytes) => pieceBytesAt(bench, chunkBytes, offsetBytes));
  if (report.api !== 'webgpu') return claim(limits.shortOfEndBytes ?? limits.holdBytes);
  // Under Vulkan, a buffer of the whole card has its page tables in host RAM, which would add to usable memory.
  return limits.shortOfEndBytes === null ? [] : claim(slowBufferBytes(limits.shortOfEndBytes));
}

/** Allocates and writes chunks, which halve at each refusal, until the smallest is refused or the ceiling is met. */
async function fillCard(bench: Bench, chunkBytes: number, heldAtStartBytes: number, startMs: number): Promise<Filling> {
  const { memory, device, limits } = bench;
  const { smallestStepBytes } = device.traits;
  const chunks: Written[] = [];
  let heldBytes = heldAtStartBytes;
  let bytes = chunkBytes;
  let fullSinceMs = Infinity;
  const warmUpAtBytes = limits.holdBytes - WARM_UP.shortOfEndBytes;
  while (bytes >= smallestStepBytes) {
    const triedBytes = Math.min(bytes, roundDown(limits.ceilingBytes - heldBytes, smallestStepBytes));
    const isNearlyFull = heldBytes + chunkBytes > limits.holdBytes || bytes < chunkBytes;
    if (isNearlyFull) fullSinceMs = Math.min(fullSinceMs, performance.now());
    if (triedBytes <= 0) return { chunks, wasRefused: false, fullSinceMs };
    const chunk = await memory.claim(triedBytes, { pieceBytes: () => pieceBytesAt(bench, chunkBytes, heldBytes) });
    if (chunk) {
      const isTimeToWarmUp = heldBytes < warmUpAtBytes && heldBytes + triedBytes >= warmUpAtBytes;
      chunks.push(...chunk);
      heldBytes += triedBytes;
      if (isTimeToWarmUp && judgesSpeed(bench) && performance.now() - startMs > WARM_UP.afterMs) {
        await keepBusy(bench, () => launchOn('verify', chunks[0] as Written), WARM_UP.seconds);
      }
    } else {
      bytes = floorPowerOfTwo(triedBytes - 1);
    }
  }
  return { chunks, wasRefused: true, fullSinceMs: Math.min(fullSinceMs, performance.now()) };
}

/**
 * Granted memory is in host RAM if the card did not lose it. A counter can lag or move for other reasons, so it counts
 * only when slow chunks or the card's very size bear it out.
 */
function spilledBytesOf(
  { report, limits, device }: Bench,
  grantedBytes: number,
  takenBytes: number | null,
  slowBytes: number,
): number {
  const { totalBytes, reservedBytes } = report.memory;
  if (report.device.kind !== 'discrete' || totalBytes === null) return 0;
  const outgrewCard = grantedBytes > totalBytes - (reservedBytes ?? 0);
  const offCardBytes = grantedBytes - Math.min(takenBytes ?? Infinity, limits.holdBytes);
  const isEvident = outgrewCard || (slowBytes > 0 && offCardBytes > 2 * device.traits.smallestStepBytes);
  return isEvident ? Math.max(0, offCardBytes) : 0;
}

function limitOf({ limits }: Bench, foundEnd: boolean): Pick<Memory, 'limitedBy' | 'displayMarginBytes'> {
  if (foundEnd) return { limitedBy: 'driver', displayMarginBytes: null };
  if (limits.boundBy === 'display') return { limitedBy: null, displayMarginBytes: limits.displayMarginBytes };
  return { limitedBy: 'budget', displayMarginBytes: null };
}

export const capacity: Probe = {
  name: 'capacity',
  methodVersion: 1,
  description: 'allocates until refused, then verifies and times all of it: granted, usable and full speed',
  // A driver serves its cards' allocations in turn, so cards that fill together each stay full for longer.
  runsAlone: 'unattended',
  async run(bench): Promise<ProbeFigures> {
    if (bench.limits.ceilingBytes < bench.device.traits.smallestStepBytes) throw new Skip('there is no room to probe');
    const chunkBytes = await soundChunkBytes(bench);
    const freeBeforeBytes = await bench.freeBytes();
    const startMs = performance.now();
    const first = await claimFirstChunk(bench, chunkBytes);
    const firstBytes = sumOf(first.map(({ region }) => region.bytes));
    const { chunks: rest, wasRefused, fullSinceMs } = await fillCard(bench, chunkBytes, firstBytes, startMs);
    const chunks = [...first, ...rest];
    if (chunks.length === 0) throw new Error('the driver refused even the smallest allocation');
    const leftoverBytes = await bench.freeBytes();
    const judgeSpeed = judgesSpeed(bench);
    const { times, corruptBytes } = await readBack(bench.memory, chunks, judgeSpeed);
    // A large buffer is slow to free, and the card would be full all that time.
    await bench.memory.free(rest);
    await bench.memory.freeAll();
    const wasFullAtOnce = firstBytes > 0 && firstBytes + chunkBytes > bench.limits.holdBytes;
    const heldFullSeconds = rounded((performance.now() - (wasFullAtOnce ? startMs : fullSinceMs)) / 1000);

    const grantedBytes = sumOf(times.map(({ bytes }) => bytes));
    const slowBytes = judgeSpeed ? slowBytesOf(times) : 0;
    const isCounted = freeBeforeBytes !== null && leftoverBytes !== null && !bench.isContended;
    const takenBytes = isCounted ? freeBeforeBytes - leftoverBytes : null;
    const spilledBytes = spilledBytesOf(bench, grantedBytes, takenBytes, slowBytes);
    const usableBytes = Math.max(0, grantedBytes - spilledBytes - corruptBytes);
    // Spilled memory is slow too, and the edge between it and the card's own is known only to within a piece or two.
    const blurBytes = spilledBytes > 0 ? (2 * chunkBytes) / PIECES_AT_THE_END : 0;
    const slowOnCardBytes = slowBytes - spilledBytes > blurBytes ? slowBytes - spilledBytes : 0;
    const { holdBytes, boundBy } = bench.limits;
    const foundEnd = wasRefused || (boundBy === 'card' && (spilledBytes > 0 || grantedBytes <= holdBytes));
    const scaled = times.map(({ bytes, seconds }) => ({ bytes, seconds: seconds * bench.memory.timer.scale }));
    return {
      memory: {
        contextBytes: bench.contextBytes,
        grantedBytes,
        usableBytes,
        fullSpeedBytes: Math.max(0, usableBytes - slowOnCardBytes),
        spilledBytes,
        corruptBytes,
        overheadBytes: takenBytes === null ? null : Math.max(0, takenBytes - grantedBytes),
        leftoverBytes: foundEnd ? leftoverBytes : null,
        ...limitOf(bench, foundEnd),
      },
      capacity: { heldFullSeconds, segments: bench.device.traits.hasDeviceTimer ? segmentsOf(scaled) : [] },
    };
  },
};
