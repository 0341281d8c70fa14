import { randomUUID } from 'node:crypto';
import { isClean } from '@tare/analysis';
import { GiB, MiB } from '@tare/schema';
import { describe, expect, test } from 'vitest';
import { modelMachine, tamper } from '../../../../test/support/machines.ts';
import { probeMachine } from '../run.ts';
import { lockCard } from './card-lock.ts';
import { occupancyOf } from './occupancy.ts';
import { ProcessWatcher } from './process-watcher.ts';

const holder = (pid: number, kind = 'compute', bytes = GiB) => ({ pid, name: `job-${pid}`, user: null, kind, bytes });
const [idleCard] = await modelMachine().readCards();
const withDisplay = { device: { ...idleCard.device, display: true } };

test.each([
  ['nothing on it', {}, 'idle'],
  ['a compute process, however small', { holders: [holder(7, 'compute', MiB)] }, 'busy'],
  ['memory held by a process that a container hides', { usedBytes: 600 * MiB }, 'busy'],
  ['an X server with no screen', { holders: [holder(7, 'graphics', 4 * MiB)], usedBytes: 4 * MiB }, 'idle'],
  ['a small Vulkan job', { holders: [holder(7, 'graphics', 50 * MiB)], usedBytes: 50 * MiB }, 'busy'],
  ['the utilisation of a job that has ended', { utilizationShare: 1 }, 'idle'],
  ['a desktop', { ...withDisplay, holders: [holder(7, 'graphics')], usedBytes: GiB }, 'idle'],
  ['a game', { ...withDisplay, holders: [holder(7, 'graphics')], usedBytes: GiB, utilizationShare: 0.9 }, 'busy'],
  ['no counter', { usedBytes: null }, 'unknown'],
])('a card with %s', (_, changes, occupancy) => {
  expect(occupancyOf({ ...idleCard, ...changes })).toBe(occupancy);
});

describe('the watcher', () => {
  const seeing = (...pids: number[]) => {
    const usageOf = (all: number[]) => ({ usedBytes: 0, holders: all.map((pid) => holder(pid)) });
    const watcher = new ProcessWatcher(async () => usageOf(pids), usageOf([1]));
    watcher.addOwn(2);
    return watcher.check();
  };

  test('knows its own process, and names a stranger', async () => {
    await expect(seeing(1, 2)).resolves.toBeUndefined();
    await expect(seeing(1, 2, 3)).rejects.toThrow('job-3');
  });

  test("counts processes where a container shows the host's ids", async () => {
    await expect(seeing(1, 902)).resolves.toBeUndefined();
    await expect(seeing(1, 902, 903)).rejects.toThrow('another process');
  });

  test('does not take a new id for a process of ours that has ended, or that the list never showed', async () => {
    const afterwards = async (whileOpen: number[], later: number[]) => {
      let pids = whileOpen;
      const usageOf = () => ({ usedBytes: 0, holders: pids.map((pid) => holder(pid)) });
      const watcher = new ProcessWatcher(async () => usageOf(), { usedBytes: 0, holders: [] });
      for (const pid of [2, 3]) watcher.addOwn(pid);
      for (const pid of [2, 3]) await watcher.confirmOpened(pid);
      watcher.removeOwn(3);
      pids = later;
      return watcher.check();
    };
    await expect(afterwards([902, 903], [902, 903])).resolves.toBeUndefined();
    await expect(afterwards([902, 903], [902, 904])).rejects.toThrow('another process');
    await expect(afterwards([], [904])).rejects.toThrow('another process');
  });
});

test('a job that arrives in the middle of a probe gets the card at once, and the run is marked', async () => {
  const model = modelMachine();
  let hasArrived = false;
  const readUsage = async (id: string) => ({
    ...(await model.readUsage(id)),
    holders: hasArrived ? [holder(7), holder(8)] : [],
  });
  const stuckWhenHalfFull = tamper({ ...model, readUsage }, (device) => ({
    async allocate(bytes) {
      hasArrived ||= (await readUsage('')).usedBytes > 4 * GiB;
      return hasArrived ? new Promise(() => {}) : device.allocate(bytes);
    },
  }));
  const [report] = (await probeMachine(stuckWhenHalfFull, { only: ['context', 'capacity', 'bandwidth'] })).reports;
  expect(report.probes.map(({ status }) => status)).toEqual(['ok', 'ok', 'skipped', 'skipped']);
  expect(report.findings.map(({ code }) => code)).toEqual(['interrupted']);
  expect([report.memory.usableBytes, isClean(report)]).toEqual([null, false]);
  expect((await readUsage('')).usedBytes).toBe(0);
});

test('where processes cannot be seen, memory that is not ours gives a job away', async () => {
  const model = modelMachine();
  const job = { bytes: 0 };
  const readUsage = async (id: string) => ({
    usedBytes: (await model.readUsage(id)).usedBytes + job.bytes,
    holders: null,
  });
  const onProgress = ({ probe }) => Object.assign(job, { bytes: probe === 'capacity' ? GiB : 0 });
  const [report] = (await probeMachine({ ...model, readUsage }, { only: ['context', 'capacity'], onProgress })).reports;
  expect(report.findings.map(({ code }) => code)).toEqual(['interrupted']);
  expect(report.memory.usableBytes).toBeNull();
});

test('a card of unknown idleness is filled only when that is allowed', async () => {
  const statusWhen = async (requireKnownIdle: boolean) => {
    const unmonitored = {
      ...modelMachine({ name: randomUUID() }),
      source: 'measured' as const,
      readCards: async () => [],
    };
    return (await probeMachine(unmonitored, { only: ['capacity'], requireKnownIdle })).reports[0].probes[1].status;
  };
  expect([await statusWhen(true), await statusWhen(false)]).toEqual(['skipped', 'ok']);
});

test('with no monitor, a card that gives far less than it shows is not taken for idle', async () => {
  const shared = { ...modelMachine({ otherProcessBytes: 5 * GiB }), readCards: async () => [] };
  const [report] = (await probeMachine(shared, { only: ['capacity'] })).reports;
  expect([report.findings.map(({ code }) => code), isClean(report)]).toEqual([['busy'], false]);

  const counting = tamper(shared, () => ({ freeBytes: async () => 2 * GiB }));
  expect((await probeMachine(counting, { only: ['capacity'] })).reports[0].memory.grantedBytes).toBeNull();
});

test('one card is probed by one Tare at a time', async () => {
  const card = randomUUID();
  const release = await lockCard(card, 0);
  expect(await lockCard(card, 0)).toBeNull();
  const waiting = lockCard(card, 60);
  release();
  expect(await waiting).toBeTypeOf('function');
  (await waiting)();
});
