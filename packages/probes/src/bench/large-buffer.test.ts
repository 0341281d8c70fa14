import { GiB, MiB, roundDown } from '@tare/schema';
import { afterEach, expect, test, vi } from 'vitest';
import { modelMachine, tamper } from '../../../../test/support/machines.ts';
import { probeMachine } from '../run.ts';

afterEach(() => vi.restoreAllMocks());

/** Probes a card on which each refusal moves the clock on by `refusalMs`. */
async function probe(card: object, refusalMs = 0) {
  let nowMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  const askedBytes = [];
  const machine = tamper(modelMachine(card), (device) => ({
    async allocate(bytes) {
      askedBytes.push(bytes);
      const buffer = await device.allocate(bytes);
      if (buffer === null) nowMs += refusalMs;
      return buffer;
    },
  }));
  const [{ memory, findings }] = (await probeMachine(machine, { only: ['capacity', 'largest-allocation'] })).reports;
  const { usableBytes, spilledBytes, corruptBytes, largestAllocationBytes } = memory;
  const codes = findings.map(({ code }) => code);
  return { askedBytes, memory, figures: { usableBytes, spilledBytes, corruptBytes, largestAllocationBytes, codes } };
}

const IN_CHUNKS = { vendor: 'intel', api: 'opencl' };
const AT_ONCE = { vendor: 'nvidia', api: 'opencl' };
const largeOf = ({ askedBytes }) => askedBytes.filter((bytes) => bytes > 7 * GiB);

test.each([
  ['a sound card', {}],
  ['a lazy API', { lazy: true }],
  ['a driver that spills', { spillBytes: 4 * GiB }],
  ['a slow last part', { slowBytes: 512 * MiB }],
  ['offsets that wrap', { wrapsAtBytes: 4 * GiB }],
  ['a limit on one buffer', { maxAllocationBytes: 2 * GiB }],
])('%s gives the same figures from one large chunk as from small ones', async (_, card) => {
  const [inChunks, atOnce] = [await probe({ ...card, ...IN_CHUNKS }), await probe({ ...card, ...AT_ONCE })];
  expect(atOnce.figures).toEqual(inChunks.figures);
  expect(Math.abs(atOnce.memory.fullSpeedBytes - inChunks.memory.fullSpeedBytes)).toBeLessThanOrEqual(32 * MiB);
});

test('through WebGPU, no buffer of the whole card takes part in its usable memory', async () => {
  const isLargeFirst = ({ askedBytes }) => askedBytes.findIndex((bytes) => bytes > 7 * GiB) < 5;
  expect(isLargeFirst(await probe(AT_ONCE))).toBe(true);
  expect(isLargeFirst(await probe({ ...AT_ONCE, api: 'webgpu' }))).toBe(false);
});

/** An unattended run through WebGPU, on a card whose driver sets 0.2% of a large buffer aside, and is slow to free. */
async function probeUnattended(givesBackAtNextFree: boolean) {
  let nowMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  const largeBytes = [];
  const card = { ...AT_ONCE, api: 'webgpu', totalBytes: 80 * GiB, id: crypto.randomUUID() };
  const machine = tamper(modelMachine(card), (device) => {
    let aside = null;
    return {
      async allocate(bytes) {
        const buffer = await device.allocate(bytes);
        if (bytes <= GiB) return buffer;
        largeBytes.push(bytes);
        aside = { owner: buffer, buffer: await device.allocate(roundDown(bytes / 512, 2 * MiB)) };
        return buffer;
      },
      async free(buffers) {
        nowMs += 2000;
        await device.free(buffers);
        if (!aside || !(givesBackAtNextFree || buffers.includes(aside.owner))) return;
        await device.free([aside.buffer]);
        aside = null;
      },
    };
  });
  const options = { only: ['capacity', 'largest-allocation'], unattended: true };
  const [{ memory, lowerBounds }] = (await probeMachine({ ...machine, source: 'measured' }, options)).reports;
  expect(lowerBounds).toEqual(['largestAllocationBytes']);
  expect(largeBytes.at(-1)).toBe(memory.largestAllocationBytes);
  return { largeBuffers: largeBytes.length, usableBytes: memory.usableBytes };
}

test('an unattended run through WebGPU makes its large buffer once, and loses nothing to page tables', async () => {
  expect(await probeUnattended(true)).toEqual({ largeBuffers: 1, usableBytes: 80 * GiB - 256 * MiB });
});

test('where the driver keeps what it set aside, usable memory is found without the large buffer', async () => {
  expect(await probeUnattended(false)).toEqual({ largeBuffers: 2, usableBytes: 80 * GiB - 256 * MiB });
});

test('a size that the empty card refused is not asked for again', async () => {
  const large = largeOf(await probe({ ...AT_ONCE, maxAllocationBytes: 7.75 * GiB - 3 * MiB }));
  expect(large.length).toBeGreaterThan(1);
  expect(large).toEqual([...new Set(large)]);
});

test('a driver whose refusals are slow is not asked step by step', async () => {
  const card = { maxAllocationBytes: 2 * GiB };
  const [inChunks, atOnce] = [await probe({ ...card, ...IN_CHUNKS }), await probe({ ...card, ...AT_ONCE }, 1000)];
  expect(largeOf(atOnce)).toEqual(largeOf(inChunks));
});

test('the wait for the host at the head of a queue does not make memory look faster than it is', async () => {
  const machine = tamper(modelMachine({ ...AT_ONCE, bandwidthBytesPerSecond: 4e12 }), (device) => ({
    async run(launches) {
      const outcomes = await device.run(launches);
      return outcomes.map((outcome, slot) => ({ ...outcome, seconds: outcome.seconds + (slot < 3 ? 4e-6 : 0) }));
    },
  }));
  const [{ capacity }] = (await probeMachine(machine, { only: ['capacity', 'largest-allocation'] })).reports;
  expect(new Set(capacity.segments.map(({ bytesPerSecond }) => bytesPerSecond))).toEqual(new Set([4e12]));
});
