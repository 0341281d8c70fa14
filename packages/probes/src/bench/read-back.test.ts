import { GiB, MiB } from '@tare/schema';
import { afterEach, expect, test, vi } from 'vitest';
import { modelMachine, tamper } from '../../../../test/support/machines.ts';
import { probeMachine } from '../run.ts';
import { sumOf } from './memory.ts';

const CARD = { totalBytes: 32 * GiB, bandwidthBytesPerSecond: 1e12 };

afterEach(() => vi.restoreAllMocks());

const measure = async (machine) => (await probeMachine(machine, { only: ['capacity'] })).reports[0];
const readsEverything = (launches) => new Set(launches.map(({ regions }) => regions[0].buffer)).size > 1;
const slowed = (outcome, factor) => ({ ...outcome, seconds: outcome.seconds * factor });

function unevennessOf({ capacity }) {
  const rates = capacity.segments.map(({ bytesPerSecond }) => bytesPerSecond);
  return Math.max(...rates) / Math.min(...rates);
}

/** Halfway through the first reading of this card, its kernels become three times as slow, for good. */
function withFallingClock(card) {
  let hasFallen = false;
  return tamper(modelMachine(card), (device) => ({
    async run(launches) {
      const fallsAt = hasFallen ? 0 : readsEverything(launches) ? launches.length / 2 : Infinity;
      hasFallen = fallsAt < Infinity;
      return (await device.run(launches)).map((outcome, index) => slowed(outcome, index < fallsAt ? 1 : 3));
    },
  }));
}

test('a clock that falls during the reading, and stays low, is not slow memory', async () => {
  const report = await measure(withFallingClock(CARD));
  expect(report.findings).toEqual([]);
  expect(report.memory.fullSpeedBytes).toBe(report.memory.usableBytes);
  expect(unevennessOf(report)).toBeLessThan(1.05);
});

test('slow memory is still found on a card whose clock falls', async () => {
  const { findings } = await measure(withFallingClock({ ...CARD, slowBytes: 512 * MiB }));
  expect(findings.map(({ code }) => code)).toEqual(['slow-segment']);
});

test('a chunk that reads wrongly once is corrupt, also when a later reading replaces its time', async () => {
  let passes = 0;
  const machine = tamper(withFallingClock(CARD), (device) => ({
    async run(launches) {
      const outcomes = await device.run(launches);
      if (readsEverything(launches) && ++passes === 1) outcomes[5].mismatch = true;
      return outcomes;
    },
  }));
  expect((await measure(machine)).memory.corruptBytes).toBe(512 * MiB);
  expect(passes).toBe(2);
});

/** A card that takes `fillSeconds` to fill, and halves its clock 3.5 s in unless it has just been loaded. */
async function fillSlowly(fillSeconds) {
  let [nowMs, heldBytes, loadSeconds, freeUnderLoadBytes] = [0, 0, 0, Infinity];
  vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  const machine = tamper(modelMachine(CARD), (device) => ({
    async allocate(bytes) {
      const buffer = await device.allocate(bytes);
      if (buffer === null) return null;
      heldBytes += bytes;
      nowMs += (1000 * fillSeconds * bytes) / CARD.totalBytes;
      return buffer;
    },
    async free(buffers) {
      heldBytes = 0;
      await device.free(buffers);
    },
    async run(launches) {
      const factor = nowMs > 3500 && loadSeconds < 0.25 ? 2 : 1;
      const outcomes = (await device.run(launches)).map((outcome) => slowed(outcome, factor));
      if (launches.length > 10 && !readsEverything(launches)) {
        loadSeconds += sumOf(outcomes.map(({ seconds }) => seconds));
        freeUnderLoadBytes = Math.min(freeUnderLoadBytes, CARD.totalBytes - heldBytes);
      }
      return outcomes;
    },
  }));
  const { capacity } = await measure(machine);
  return { readShare: capacity.segments[1].bytesPerSecond / CARD.bandwidthBytesPerSecond, freeUnderLoadBytes };
}

test('a card that took seconds to fill is read at its full clock, and is loaded while a job still has room', async () => {
  const { readShare, freeUnderLoadBytes } = await fillSlowly(4);
  expect(readShare).toBeCloseTo(1, 2);
  expect(freeUnderLoadBytes).toBeGreaterThanOrEqual(GiB);
});

test('a card that fills quickly gets no load', async () => {
  expect((await fillSlowly(1)).freeUnderLoadBytes).toBe(Infinity);
});
