import { randomUUID } from 'node:crypto';
import type { Machine } from '@tare/gpu';
import { GiB } from '@tare/schema';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { modelMachine } from '../../../../test/support/machines.ts';
import { probeMachine } from '../run.ts';

afterEach(() => vi.unstubAllEnvs());

/** Like cards behind one API. `reach` gives the cards that a new process lists, and `entry` what it says of each. */
function hostOf(api, cardList: object[], { reading = (_place) => ({}), entry = (_place) => ({}), reach }) {
  const ids = cardList.map(() => randomUUID());
  const cards = cardList.map((card, place) => modelMachine({ id: ids[place], api, ...card }));
  const filled = new Set<number>();
  const readCard = async (card: Machine, place: number) => {
    const [{ device, ...rest }] = await card.readCards();
    const { pciAddress = null, rocm } = reading(place);
    return { ...rest, device: { ...device, pciAddress }, rocm };
  };
  const machine: Machine = {
    ...cards[0],
    source: 'measured',
    readCards: () => Promise.all(cards.map(readCard)),
    readUsage: (id) => cards[ids.indexOf(id)].readUsage(id),
    start(_, environment = {}) {
      const places: number[] = reach(environment);
      const sessions = places.map((place) => cards[place].start(api));
      const open = async (index: number) => {
        const device = await sessions[index].open(0);
        const allocate = device.allocate.bind(device);
        device.allocate = (bytes) => {
          filled.add(places[index]);
          return allocate(bytes);
        };
        return device;
      };
      const listOne = async (place, index) => ({ ...(await sessions[index].list())[0], index, ...entry(place) });
      return {
        pid: 1,
        list: () => Promise.all(places.map(listOne)),
        open,
        end: async () => void (await Promise.all(sessions.map((session) => session.end()))),
      };
    },
  };
  return async (options = {}) => {
    const { reports, skipped } = await probeMachine(machine, { only: ['capacity'], apis: [api], ...options });
    const measured = reports.filter(({ memory }) => memory.usableBytes).map(({ device }) => ids.indexOf(device.id));
    const reasons = [...skipped, ...reports.flatMap(({ probes }) => probes)].flatMap(({ reason }) => reason ?? []);
    return { measured, filled: [...filled], reasons: reasons.join('; ') };
  };
}

const AMD = { vendor: 'amd' };
const BUSY = { otherProcessBytes: GiB };

test('an API that names no card is not trusted to reach the same one twice', async () => {
  let starts = 0;
  // The second process, which is the one that finds the card out, reaches the other card.
  const probe = hostOf('webgpu', [{}, {}], { reach: () => [++starts === 2 ? 1 : 0] });
  expect(await probe()).toEqual({ measured: [], filled: [], reasons: expect.stringContaining('do not prove') });
});

test('a card that a new process numbers otherwise is found by its address', async () => {
  let starts = 0;
  const address = (place) => ({ pciAddress: `0000:0${place}:00.0` });
  const reach = () => (++starts === 1 ? [0, 1, 2] : [1, 2]);
  const probe = hostOf('opencl', [{}, {}, BUSY], { reading: address, entry: address, reach });
  expect(await probe()).toMatchObject({
    measured: [1],
    filled: [1],
    reasons: expect.stringContaining('no longer listed'),
  });
});

describe("an MI300A node, whose cards have one address to AMD's OpenCL", () => {
  const nodeOf = (cardList: object[], hasUuids: boolean) =>
    hostOf('opencl', cardList, {
      reading: (place) => ({
        pciAddress: `000${place}:02:00.0`,
        rocm: { index: place, uuid: hasUuids ? `GPU-${place}` : null },
      }),
      entry: () => ({ pciAddress: '0000:02:00.0' }),
      reach: ({ ROCR_VISIBLE_DEVICES: pin }) => (pin ? [Number(pin.slice(4))] : [0, 1, 2]),
    });

  test('has each idle card measured in a process that is shown only that one', async () => {
    expect(await nodeOf([AMD, { ...AMD, ...BUSY }, AMD], true)()).toMatchObject({ measured: [0, 2], filled: [0, 2] });
  });

  test('has its cards told apart by their counters where they have no UUID, and only while all are idle', async () => {
    expect(await nodeOf([AMD, AMD, AMD], false)()).toMatchObject({ measured: [0, 1, 2] });
    expect(await nodeOf([AMD, { ...AMD, ...BUSY }, AMD], false)()).toEqual({
      measured: [],
      filled: [],
      reasons: expect.stringContaining('not all are idle'),
    });
  });
});

test.each([
  [{ ROCR_VISIBLE_DEVICES: '0,7,1' }, [2]],
  [{ ROCR_VISIBLE_DEVICES: 'GPU-a1' }, [1]],
  [{ ROCR_VISIBLE_DEVICES: '' }, []],
  [{ HIP_VISIBLE_DEVICES: '1, 2' }, [0, 1]],
  [{ GPU_DEVICE_ORDINAL: '2' }, [0]],
  [{ ROCR_VISIBLE_DEVICES: '2,1', HIP_VISIBLE_DEVICES: '1', GPU_DEVICE_ORDINAL: '0,1' }, [1]],
])("%j keeps Tare to AMD's cards %j, though the API lists all", async (variables, places) => {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  const entry = (place) => ({ pciAddress: `0000:0${place}:00.0` });
  const reading = (place) => ({ ...entry(place), rocm: { index: 2 - place, uuid: `GPU-a${place}` } });
  const probe = hostOf('opencl', [AMD, AMD, AMD], { reading, entry, reach: () => [0, 1, 2] });
  expect(await probe()).toMatchObject({ measured: places, filled: places });
});
