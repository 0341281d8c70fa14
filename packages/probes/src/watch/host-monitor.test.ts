import { readFileSync } from 'node:fs';
import { GiB } from '@tare/schema';
import { expect, onTestFinished, test } from 'vitest';
import { writeFiles } from '../../../../test/fake-driver/amd.ts';
import { enterHost } from '../../../../test/fake-driver/enter.ts';
import { cards, FakeHost } from '../../../../test/fake-driver/host.ts';
import { HostMonitor } from './host-monitor.ts';

async function monitorOf(host: FakeHost, childLifeMs = Infinity) {
  enterHost(host);
  const monitor = new HostMonitor({ childLifeMs });
  onTestFinished(() => monitor.close());
  await monitor.survey();
  return monitor;
}

/** The processes that have read a card, and those of them that still run. */
function readers(host: FakeHost) {
  const all = [...new Set(host.events('read').map(({ pid }) => pid))];
  const children = readFileSync(`/proc/${process.pid}/task/${process.pid}/children`, 'utf8').split(' ').map(Number);
  return { started: all.length, running: all.filter((pid) => children.includes(pid)).length };
}

const statesOf = async (monitor: HostMonitor) => (await monitor.sample()).cards.map(({ state }) => state);

test('one child stays while a card is held, and none once all are idle', async () => {
  const host = new FakeHost(cards(2));
  const monitor = await monitorOf(host);
  expect(readers(host)).toEqual({ started: 1, running: 0 });
  const job = await host.startJob(1, GiB);
  expect(await statesOf(monitor)).toEqual(['idle', 'busy']);
  await Promise.all([monitor.survey(), monitor.sample()]);
  expect(readers(host)).toEqual({ started: 2, running: 1 });
  await job.stop();
  expect(await statesOf(monitor)).toEqual(['idle', 'idle']);
  expect(readers(host)).toEqual({ started: 2, running: 0 });
});

test("no child is started for idle cards until somebody opens the driver's files", async () => {
  const host = new FakeHost(cards(1));
  const setUseCount = (count: number) => writeFiles(host.env.TARE_SYSFS, { 'module/nvidia/refcnt': count });
  setUseCount(2);
  const monitor = await monitorOf(host);
  await monitor.sample();
  const { started } = readers(host);
  expect([await statesOf(monitor), readers(host).started]).toEqual([['idle'], started]);
  host.addProcess(0, GiB);
  setUseCount(12);
  expect(await statesOf(monitor)).toEqual(['busy']);
});

test('a lost card is a gap, and a child that dies is followed by another', async () => {
  const host = new FakeHost(cards(2));
  host.addProcess(0, GiB);
  const monitor = await monitorOf(host);
  host.lose(1);
  expect(await statesOf(monitor)).toEqual(['busy']);
  process.kill(host.events('read')[0].pid, 'SIGKILL');
  await expect(monitor.sample()).rejects.toThrow('the GPU monitor failed');
  expect(await statesOf(monitor)).toEqual(['busy']);
});

test('a driver of before R450 gives its events too', async () => {
  const host = new FakeHost(cards(1), { branch: 440 });
  host.addProcess(0, GiB);
  const monitor = await monitorOf(host);
  host.raiseXid(0, 79);
  expect((await monitor.sample()).xids).toEqual([{ cardId: host.ids[0], xid: 79 }]);
  expect((await monitor.sample()).xids).toEqual([]);
});
