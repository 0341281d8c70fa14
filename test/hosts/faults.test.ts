import { surveyHost } from '@tare/probes';
import { MiB } from '@tare/schema';
import { expect, test } from 'vitest';
import { enterHost } from '../fake-driver/enter.ts';
import { cards, FakeHost, migCard } from '../fake-driver/host.ts';
import { until } from '../fleet/support/processes.ts';

async function faultsIn(host: FakeHost) {
  enterHost(host);
  return (await surveyHost()).faults;
}

test.each([
  ['starts', {}],
  ['starts only when kept from it', { cudaInitStatusUnpinned: 999 }],
])('a lost card is named, and the others are measured, where CUDA %s', async (_, facts) => {
  const host = new FakeHost(cards(3), facts);
  host.lose(1);
  const { status, stderr, usable } = await host.probe();
  expect(usable).toEqual([host.usableBytes(0), null, host.usableBytes(2)]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('NVIDIA card 1 is lost: it has fallen off the bus')]);
  expect((await host.tare(['doctor'])).stdout).toMatch(/card-lost: NVIDIA card 1 .*power-cycle/);
});

test('a lost card does not hide those after it in CUDA_VISIBLE_DEVICES', async () => {
  const host = new FakeHost(cards(3));
  host.lose(0);
  await host.probe('context', { CUDA_VISIBLE_DEVICES: `${host.ids[0]},${host.ids[2]}` });
  expect(host.opened()).toEqual([2]);
});

test('when a card drops out in a run, no other is taken for the next', async () => {
  const host = new FakeHost([{ bytesPerSecond: 10e9 }, {}, {}]);
  host.addProcess(2, 400 * MiB);
  const running = host.probe('capacity,extra-contexts');
  await until('the first card to open', () => host.opened().includes(0));
  host.lose(0);
  const { status, stderr, usable, reportOf } = await running;
  expect([host.opened(), usable]).toEqual([
    [0, 1],
    [null, host.usableBytes(1), null],
  ]);
  expect(reportOf(0).probes.map((probe) => probe.status)).toContain('failed');
  expect([status, stderr]).toEqual([1, expect.stringContaining(`0000:01:00.0, ${host.ids[0]}) is lost`)]);
});

test.each([
  [18, 'driver-mismatch', /mismatch.*Reboot/],
  [4, 'driver-forbidden', /no permission/],
  [999, 'driver-broken', /status 999/],
])('when NVML does not start (%i) and CUDA does, no card is opened', async (nvmlInitStatus, code, words) => {
  const host = new FakeHost(cards(1), { nvmlInitStatus });
  const { status, stderr } = await host.probe();
  expect([status, host.opened()]).toEqual([1, []]);
  expect(stderr).toMatch(words);
  expect(await faultsIn(host)).toMatchObject([{ code }]);
});

test('--force probes without the monitor, and still fails', async () => {
  const host = new FakeHost(cards(1), { nvmlInitStatus: 18 });
  expect(await host.probe('capacity', {}, '--force')).toMatchObject({ status: 1, usable: [host.usableBytes(0)] });
});

test('a mismatch that only CUDA meets advises a reboot too', async () => {
  const { stdout } = await new FakeHost(cards(1), { cudaInitStatus: 803 }).tare(['doctor']);
  expect(stdout).toMatch(/SYSTEM_DRIVER_MISMATCH.*reboot/);
});

test('a card that is forbidden is left alone, and is no failure', async () => {
  const host = new FakeHost([{ nvmlStatus: 4 }, {}]);
  expect(await host.probe()).toMatchObject({ status: 0, usable: [null, host.usableBytes(1)] });
  expect([host.opened(), await faultsIn(host)]).toMatchObject([[1], [{ code: 'card-forbidden' }]]);
});

test('what a driver does not support, or keeps for root, is no fault', async () => {
  expect(await faultsIn(new FakeHost([...migCard(0), { unified: true }]))).toEqual([]);
});
