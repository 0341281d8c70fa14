import { setTimeout as delay } from 'node:timers/promises';
import { GiB } from '@tare/schema';
import { expect, test } from 'vitest';
import { enterHost } from '../../../test/fake-driver/enter.ts';
import { cards, FakeHost } from '../../../test/fake-driver/host.ts';
import { IntrusionError, Skip, withIdleCard } from './mod.ts';

function enter(host: FakeHost) {
  enterHost(host);
  return (unit: number, work) => withIdleCard({ deviceId: host.ids[unit], api: 'cuda' }, work);
}

test('a busy card is not lent, and an idle one is taken back when a job comes', async () => {
  const host = new FakeHost(cards(2));
  const borrow = enter(host);
  host.addProcess(0, GiB);
  await expect(borrow(0, (card) => card.openBench())).rejects.toThrow(Skip);
  const holdForEver = async (card) => {
    await card.openBench();
    host.addProcess(1, GiB);
    await new Promise(() => {});
  };
  await expect(borrow(1, holdForEver)).rejects.toThrow(IntrusionError);
  expect(host.opened()).toEqual([1]);
});

test('work that has stopped watching keeps its memory beside a job of its own, and frees it at its end', async () => {
  const host = new FakeHost(cards(1));
  const jobGets = async (bytes: number) => {
    const job = await host.startJob(0, bytes);
    await delay(100);
    await job.stop();
    return job.isHeld;
  };
  const outcomes = await enter(host)(0, async (card) => {
    await (await card.openBench()).memory.reserve(10 * GiB);
    card.stopWatching();
    return [await jobGets(4 * GiB), await jobGets(8 * GiB)];
  });
  expect([...outcomes, await jobGets(8 * GiB)]).toEqual([true, false, true]);
});
