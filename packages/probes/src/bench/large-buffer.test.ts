import { GiB, MiB } from '@tare/schema';
import { afterEach, expect, test, vi } from 'vitest';
import { modelMachine, tamper } from '../../../../test/support/machines.ts';
import { probeMachine } from '../run.ts';

afterEach(() => vi.restoreAllMocks());

/** Probes a card on which an allocation, granted or refused, moves the clock on by this much for each GiB. */
async function probe(card: object, { grantMs, refusalMs }: { grantMs: number; refusalMs: number }) {
  let nowMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  let largeRefusals = 0;
  const machine = tamper(modelMachine({ vendor: 'amd', ...card }), (device) => ({
    async allocate(bytes) {
      const buffer = await device.allocate(bytes);
      nowMs += ((buffer === null ? refusalMs : grantMs) * bytes) / GiB;
      if (buffer === null && bytes > 7 * GiB) largeRefusals++;
      return buffer;
    },
  }));
  const [{ memory, findings }] = (await probeMachine(machine, { only: ['capacity', 'largest-allocation'] })).reports;
  const { usableBytes, spilledBytes, corruptBytes, largestAllocationBytes } = memory;
  const codes = findings.map(({ code }) => code);
  return { largeRefusals, memory, figures: { usableBytes, spilledBytes, corruptBytes, largestAllocationBytes, codes } };
}

const QUICK = { grantMs: 0, refusalMs: 0 };
const SLOW = { grantMs: 200, refusalMs: 0 };

test.each([
  ['a sound card', {}],
  ['a lazy API', { lazy: true }],
  ['a driver that spills', { spillBytes: 4 * GiB }],
  ['a slow last part', { slowBytes: 512 * MiB }],
  ['offsets that wrap', { wrapsAtBytes: 4 * GiB }],
  ['a limit on one buffer', { maxAllocationBytes: 2 * GiB }],
])('%s gives the same figures from one large chunk as from small ones', async (_, card) => {
  const [quick, slow] = [await probe(card, QUICK), await probe(card, SLOW)];
  expect(slow.figures).toEqual(quick.figures);
  expect(Math.abs(slow.memory.fullSpeedBytes - quick.memory.fullSpeedBytes)).toBeLessThanOrEqual(32 * MiB);
});

test('a driver whose refusals are slow too is asked only once', async () => {
  const card = { maxAllocationBytes: 2 * GiB };
  const [quick, slow] = [await probe(card, QUICK), await probe(card, { grantMs: 200, refusalMs: 200 })];
  expect(slow.largeRefusals).toBe(quick.largeRefusals + 1);
});
