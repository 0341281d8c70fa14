import { setTimeout as delay } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { DeviceMemory } from './memory.ts';

vi.mock('node:timers/promises', () => ({ setTimeout: vi.fn() }));
afterEach(() => vi.resetAllMocks());

/** Claims and frees 30 GB, lets `idleMs` pass, and gives how long a rest then lasts. */
async function restAfterFreeing({ idleMs = 0, leastUntilMs = 0, isGranted = true, takesRealTime = true }) {
  const now = vi.spyOn(performance, 'now').mockReturnValue(1000);
  const device = {
    traits: { maxGroupSize: 256, maxRegionBytes: Infinity },
    allocate: async () => 1,
    run: async () => (isGranted ? [] : null),
    free: async () => {},
  };
  const memory = new DeviceMemory(device, takesRealTime);
  await memory.claim(30e9);
  await memory.freeAll();
  now.mockReturnValue(1000 + idleMs);
  await memory.rest(leastUntilMs);
  return vi.mocked(delay).mock.lastCall?.[0] ?? 0;
}

test.each([
  ['lasts until the driver has cleared what was freed', {}, 100],
  ['is shorter by the time that has passed', { idleMs: 60 }, 40],
  ['is longer where the probe asks for that', { leastUntilMs: 1250 }, 250],
  ['is not needed after a buffer that a lazy API refused at first use', { isGranted: false }, 0],
  ['is not taken on a simulated card', { takesRealTime: false }, 0],
])('a rest %s', async (_, circumstances, expectedMs) => {
  expect(await restAfterFreeing(circumstances)).toBe(expectedMs);
});
