import { isClean } from '@tare/analysis';
import { GiB } from '@tare/schema';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cards, FakeHost } from '../fake-driver/host.ts';
import { AgentHost, Hub } from '../fleet/support/fleet.ts';
import { Process, stopAll, tareCommand, until } from '../fleet/support/processes.ts';

const FILLING = ['--api', 'cuda', '--only', 'capacity,largest-allocation,fragmentation'];
/** Reading all of it back takes a tenth of a second. */
const SLOW_CARD = { bytesPerSecond: 160e9 };

let hub: Hub;
beforeAll(async () => {
  hub = await Hub.start(['up', '--no-agent']);
});
afterAll(stopAll);

async function agentArgs(name: string, ...flags: string[]) {
  const { joinFile, dataDir } = await hub.enroll(new AgentHost(name));
  return ['agent', '--join', joinFile, '--data', dataDir, ...flags];
}

async function startAgent(name: string, host: FakeHost, flags: string[], env = {}) {
  const args = await agentArgs(name, '--idle', '0.1s', '--heartbeat', '0.5s', ...flags);
  return new Process(tareCommand(...args), { ...host.env, ...env });
}

const reportOf = (host: FakeHost) =>
  until('the report', async () => {
    const { items } = await (await fetch(new URL('/api/v1/reports', hub.url))).json();
    return items.find(({ device }) => device.id === host.ids[0]);
  });

const heartbeatOf = (name: string, isAwaited) =>
  until('the heartbeat', () => [hub.host(name)?.heartbeat].find((heartbeat) => heartbeat && isAwaited(heartbeat)));

/** How often Tare brought the card under 1 GiB free. */
const timesFull = (host: FakeHost) =>
  host.events('granted').filter(({ freeBytes }, index, all) => freeBytes < GiB && all[index - 1].freeBytes >= GiB)
    .length;

test('an unattended agent fills the card once, and labels the one figure that this cuts', async () => {
  const host = new FakeHost([SLOW_CARD]);
  const agent = await startAgent('unattended', host, FILLING);
  const report = await reportOf(host);
  await agent.stop();
  expect(report).toMatchObject({
    memory: { usableBytes: host.usableBytes(0), limitedBy: 'driver' },
    lowerBounds: ['largestAllocationBytes'],
    findings: [],
  });
  expect(report.memory.largestAllocationBytes).toBeLessThanOrEqual(host.usableBytes(0) - 2 * GiB);
  expect([timesFull(host), isClean(report)]).toEqual([1, true]);
});

test('under a scheduler, every figure is exact', async () => {
  const host = new FakeHost([SLOW_CARD]);
  expect((await host.tare(await agentArgs('scheduled', '--once', ...FILLING))).status).toBe(0);
  const { memory, lowerBounds } = await reportOf(host);
  expect([memory.largestAllocationBytes, lowerBounds]).toEqual([host.usableBytes(0), undefined]);
});

test('the heartbeat tells a lost card from a hidden one, and from a broken driver', async () => {
  const host = new FakeHost(cards(3));
  const [kept, lost, hidden] = host.ids;
  const agent = await startAgent('faulty', host, ['--only', 'inventory'], { CUDA_VISIBLE_DEVICES: `${kept},${lost}` });
  expect(await heartbeatOf('faulty', ({ cards }) => cards.length === 2)).toMatchObject({
    faults: [],
    problem: null,
    restrictedBy: expect.arrayContaining(['CUDA_VISIBLE_DEVICES']),
    hiddenDeviceIds: [hidden],
  });

  host.lose(1);
  expect(await heartbeatOf('faulty', ({ faults }) => faults.length > 0)).toMatchObject({
    cards: [{ device: { id: kept } }],
    faults: [{ code: 'card-lost', deviceId: lost, pciAddress: '0000:02:00.0' }],
    problem: expect.stringContaining(lost),
  });

  host.setHost({ nvmlInitStatus: 18 });
  expect(await heartbeatOf('faulty', ({ cards }) => cards.length === 0)).toMatchObject({
    faults: [{ code: 'driver-mismatch' }],
    problem: expect.stringContaining('Reboot'),
  });

  host.setHost({ nvmlInitStatus: 0 });
  host.set(1, { nvmlStatus: 0, cudaLost: false });
  expect(await heartbeatOf('faulty', ({ cards }) => cards.length === 2)).toMatchObject({ faults: [], problem: null });
  await agent.stop();
});

test('an agent measures its idle cards in one run, and backs off from only the one that a job comes to', async () => {
  const host = new FakeHost(cards(2, { paused: true }));
  const agent = await startAgent('parallel', host, ['--api', 'cuda', '--only', 'context,capacity']);
  await until('both cards to be open', () => host.opened().length === 2);
  host.addProcess(1, GiB);
  host.set(0, { paused: false });
  expect((await reportOf(host)).memory.usableBytes).toBe(host.usableBytes(0));
  await until('the run to end', () => agent.stderr.includes('waiting for a card'));
  await agent.stop();
  expect(agent.stderr.split('\n').filter((line) => line.includes('backed off'))).toEqual([
    expect.stringContaining(host.ids[1]),
  ]);
});

test('a single run stores the cards that are left, and fails for the one that is lost', async () => {
  const host = new FakeHost(cards(2));
  host.lose(1);
  const { status, stdout } = await host.tare(await agentArgs('lost', '--once', '--api', 'cuda', '--only', 'context'));
  expect([status, stdout]).toEqual([1, expect.stringContaining('Stored')]);
});

test('--assume-idle does not cover a monitor that is broken', async () => {
  const host = new FakeHost(cards(1), { nvmlInitStatus: 18 });
  const { status, stderr } = await host.tare(await agentArgs('blind', '--once', '--assume-idle', '--api', 'cuda'));
  expect([status, host.opened(), stderr]).toEqual([1, [], expect.stringContaining('version mismatch')]);
});
