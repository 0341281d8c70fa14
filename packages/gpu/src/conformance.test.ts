import { GiB, KiB, MiB } from '@tare/schema';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SOFTWARE_ONLY } from '../../../test/support/software.ts';
import {
  bitPattern,
  chaseEnd,
  type Device,
  floatPattern,
  fmasPerThread,
  localMachine,
  type Pattern,
  parseSimulatedCard,
  patternWords,
  type Region,
  simulatedMachine,
  VECTOR_BYTES,
} from './mod.ts';

const PLAIN = { groupSize: 64, unroll: 1 };
const UNROLLED = { groupSize: 64, unroll: 4 };
/** No multiple of a group, so the last one is partly outside. */
const RAGGED_BYTES = 1001 * VECTOR_BYTES;

const simulated = () => simulatedMachine(parseSimulatedCard({ name: 'Model', totalBytes: GiB }));

describe.each([
  ['PoCL', 'opencl', localMachine],
  ['SwiftShader', 'webgpu', localMachine],
  ['the simulated card', 'cuda', simulated],
] as const)('%s', (_, api, openMachine) => {
  let machine: ReturnType<typeof openMachine>;
  let device: Device;
  beforeAll(async () => {
    machine = openMachine();
    const session = machine.start(api, SOFTWARE_ONLY);
    const [listed] = await session.list();
    expect(listed.kind).toBe(machine.source === 'simulated' ? 'discrete' : 'software');
    device = await session.open(listed.index);
  });
  afterAll(() => machine.close());

  const run = async (kernel, regions: Region[], pattern = bitPattern(0), more = {}) =>
    (await device.run([{ kernel, regions, pattern, shape: PLAIN, ...more }]))[0];
  const filled = async (pattern: Pattern, bytes = 64 * KiB) => {
    const region = { buffer: await device.allocate(bytes), offsetBytes: 0, bytes };
    await run('fill', [region], pattern);
    return region;
  };
  const wordsIn = async (region: Region) => [...new Uint32Array(Uint8Array.from(await device.read(region)).buffer)];
  const wordsOf = (pattern: Pattern, { bytes }: Pick<Region, 'bytes'>) =>
    Array.from({ length: bytes / VECTOR_BYTES }, (_, element) => patternWords(pattern, element)).flat();

  test('refuses an impossible allocation with a value, and works on', async () => {
    expect(await device.allocate(2 ** 45)).toBeNull();
    const region = await filled(bitPattern(1));
    expect(await wordsIn(region)).toEqual(wordsOf(bitPattern(1), region));
    await device.free([region.buffer]);
    await expect(device.read(region)).rejects.toThrow('not allocated');
  });

  test.each([PLAIN, UNROLLED])('fills just its region, with $unroll elements a thread', async (shape) => {
    const whole = await filled(bitPattern(2));
    const part = { ...whole, offsetBytes: 4 * KiB, bytes: RAGGED_BYTES };
    await run('fill', [part], bitPattern(3), { shape });
    const expected = wordsOf(bitPattern(2), whole);
    expected.splice(KiB, RAGGED_BYTES / 4, ...wordsOf(bitPattern(3), part));
    expect(await wordsIn(whole)).toEqual(expected);
  });

  test.each([PLAIN, UNROLLED])('finds one wrong element, with $unroll elements a thread', async (shape) => {
    const region = { ...(await filled(bitPattern(4))), bytes: 4 * KiB + VECTOR_BYTES };
    const verify = { kernel: 'verify', regions: [region], pattern: bitPattern(4), shape } as const;
    const last = { ...region, offsetBytes: 4 * KiB, bytes: VECTOR_BYTES };
    const outcomes = await device.run([verify, { ...verify, kernel: 'fill', regions: [last] }, verify]);
    expect(outcomes.map(({ mismatch }) => mismatch)).toEqual([false, false, true]);
    expect(outcomes.every(({ seconds }) => seconds > 0)).toBe(true);
  });

  test.each([PLAIN, UNROLLED])('copies, and computes the triad, with $unroll elements a thread', async (shape) => {
    const arrays = [await filled(bitPattern(5)), await filled(floatPattern(6, 1)), await filled(floatPattern(6, 0))];
    const [a, b, c] = arrays.map((array) => ({ ...array, bytes: RAGGED_BYTES }));
    await run('copy', [a, b], undefined, { shape });
    expect(await wordsIn(a)).toEqual(await wordsIn(b));

    await run('triad', [a, b, c], undefined, { shape });
    const floatsIn = async (region: Region) => [...new Float32Array(Uint32Array.from(await wordsIn(region)).buffer)];
    const [x, y] = [await floatsIn(b), await floatsIn(c)];
    expect(await floatsIn(a)).toEqual(x.map((value, index) => value + 2 * y[index]));
    expect(await wordsIn(a)).toEqual(wordsOf(floatPattern(6, 2), a));
  });

  test('counts every multiply-add, in each precision that it has', async () => {
    expect(device.traits.precisions).toContain('fp32');
    for (const precision of device.traits.precisions) {
      const region = await filled(bitPattern(7), RAGGED_BYTES);
      await run(precision, [region], bitPattern(8), { steps: 3 });
      expect(await wordsIn(region)).toEqual(wordsOf(bitPattern(8 + fmasPerThread(precision, 3)), region));
    }
  });

  test('follows a chain of pointers to its end', async () => {
    const [cycle, end] = [await filled(bitPattern(9)), await filled(bitPattern(9), VECTOR_BYTES)];
    await run('link', [cycle]);
    await run('chase', [end, cycle], bitPattern(16), { steps: 777, shape: { groupSize: 1, unroll: 1 } });
    expect(await wordsIn(end)).toEqual(wordsOf(bitPattern(chaseEnd(cycle.bytes, 16, 777)), end));
  });

  test('carries data to the host and back', async () => {
    for (const hostMemory of device.traits.hasPinnedMemory ? ['pinned', 'pageable'] : ['pageable']) {
      const [source, target] = [await filled(bitPattern(10), MiB), await filled(bitPattern(11), MiB)];
      expect(await device.transfer({ region: source, direction: 'from-card', hostMemory })).toBeGreaterThan(0);
      await device.transfer({ region: target, direction: 'to-card', hostMemory });
      expect((await run('verify', [target], bitPattern(10))).mismatch).toBe(false);
    }
  });

  test('times empty launches', async () => {
    expect((await device.ping(3)).map((seconds) => seconds > 0)).toEqual([true, true, true]);
  });
});
