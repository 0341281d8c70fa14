import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GiB } from '@tare/schema';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AgentHost, Hub } from './support/fleet.ts';
import { freePort, stopAll, swallowingPort, until } from './support/processes.ts';

let hub: Hub;
beforeAll(async () => {
  hub = await Hub.start(['up', '--no-agent']);
});
afterAll(stopAll);

const BRISK = ['--heartbeat', '0.2s', '--idle', '0.2s', '--only', 'context,capacity'];

const reportsOf = async (name: string) => (await hub.reports()).filter(({ host }) => host.name === name);
const untilReports = (name: string, count: number) =>
  until(`${count} reports`, async () => (await reportsOf(name)).length >= count);

/** The third heartbeat in a row that says so shows that the agent has looked again, and still does nothing. */
async function staysAt(name: string, activity: RegExp) {
  const seen = new Set();
  await until(`${activity}`, () => {
    const host = hub.host(name);
    if (activity.test(host?.heartbeat?.activity ?? '')) seen.add(host?.lastSeenAt);
    return seen.size >= 3;
  });
}

describe.concurrent('an agent', () => {
  test('waits out a job, then measures at first start, after a change and on request, but not after a restart', async () => {
    const machine = await hub.enroll(new AgentHost('busy'));
    machine.setCard({ otherProcessBytes: GiB });
    const agent = machine.startAgent(...BRISK);
    await staysAt('busy', /to stay idle for 0.2 s \(1 busy now\)/);
    expect(hub.host('busy')?.heartbeat?.cards).toMatchObject([{ occupancy: 'busy', totalBytes: 8 * GiB }]);
    expect(await reportsOf('busy')).toEqual([]);

    machine.setCard({});
    await untilReports('busy', 1);
    machine.setCard({ driver: '2.0' });
    await untilReports('busy', 2);
    await agent.logs(/\(change\)[\s\S]*up to date/);
    expect(await agent.stop()).toBe(0);

    // The request waits in the store for an agent that is away.
    expect((await hub.tare('request', 'busy', '--only', 'context')).status).toBe(0);
    agent.start();
    await until('the request to finish', () => hub.host('busy')?.request === null);
    await staysAt('busy', /up to date/);
    const reports = (await reportsOf('busy')).sort((a, b) => a.measuredAt.localeCompare(b.measuredAt));
    const ran = reports.map(({ device, probes }) => [
      device.driver,
      probes.some(({ name, status }) => name === 'capacity' && status === 'ok'),
    ]);
    expect(ran).toEqual([
      ['1.0', true],
      ['2.0', true],
      ['2.0', false],
    ]);
    await agent.stop();
  });

  test('measures again on its schedule, and outlives the login that started it', async () => {
    const agent = (await hub.enroll(new AgentHost('hourly'))).startAgent(...BRISK, '--every', '0.5s');
    await agent.logs(/\(first start\)[\s\S]*usable/);
    agent.child.kill('SIGHUP');
    await agent.logs(/\(schedule\)/);
    await untilReports('hourly', 2);
    expect(await agent.stop()).toBe(0);
  });

  test('measures nothing outside its window, not even on request', async () => {
    const otherDay = new Date(Date.now() + 3 * 86_400_000).toLocaleDateString('en-US', { weekday: 'long' });
    const machine = await hub.enroll(new AgentHost('nightly'));
    await hub.tare('request', 'nightly');
    const agent = machine.startAgent(...BRISK, '--window', otherDay);
    await staysAt('nightly', /waiting for a time window/);
    await agent.stop();
    const once = await machine.runAgent('--once', '--window', otherDay);
    expect(once).toMatchObject({ status: 1, stderr: expect.stringContaining('outside every --window') });
    expect(await reportsOf('nightly')).toEqual([]);
  });

  test('with --once reports a busy card and leaves it unfilled', async () => {
    const machine = await hub.enroll(new AgentHost('once'));
    machine.setCard({ otherProcessBytes: GiB });
    expect((await machine.runAgent('--once')).status).toBe(0);
    const [report] = await reportsOf('once');
    expect(report?.findings.map(({ code }) => code)).toContain('busy');
    expect(report?.memory.grantedBytes).toBeNull();
  });

  test('with --once prints and writes what it measured, also where no receipt comes', async () => {
    const machine = await hub.enroll(new AgentHost('cut-off'), [`nats://127.0.0.1:${await freePort()}`]);
    const out = join(machine.dataDir, 'reports.json');
    const run = await machine.runAgent('--once', '--only', 'context', '--wait', '0', '--json', '--out', out);
    expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining('no receipt for 1 report') });
    expect(JSON.parse(run.stdout)).toMatchObject([{ source: 'simulated' }]);
    expect(readFileSync(out, 'utf8')).toBe(run.stdout);
    expect(machine.spooledCount()).toBe(1);
  });

  test('goes on to the next address in its join file', async () => {
    const urls = [`nats://127.0.0.1:${await freePort()}`, ...hub.natsUrls];
    const machine = await hub.enroll(new AgentHost('second-try'), urls);
    expect((await machine.runAgent('--once', '--only', 'inventory')).status).toBe(0);
  });

  test('keeps to --wait where its packets to the hub are dropped', async () => {
    const machine = await hub.enroll(new AgentHost('firewalled'), [`nats://127.0.0.1:${await swallowingPort()}`]);
    const agent = machine.startAgent('--once', '--only', 'inventory', '--wait', '0.1');
    await until('the agent to end', () => !agent.isRunning);
    expect(await agent.stop()).toBe(1);
    expect(agent.stderr).toContain('no answer yet from the broker');
  });
});

// Not beside the others: an enrolment reloads the broker, and an agent that is just connecting then logs a second try.
test.for(['SIGTERM', 'SIGTSTP'] as const)('an agent with --once ends its run on %s, with one line', async (signal) => {
  const machine = await hub.enroll(new AgentHost(signal.toLowerCase()));
  machine.setCard({ fault: 'hang' });
  const agent = machine.startAgent('--once', '--only', 'capacity');
  await until('the run', () => hub.host(machine.name)?.status === 'online');
  expect(await agent.stop(signal)).toBe(1);
  expect(agent.stderr).toMatch(/^tare: .*\n$/);
});

test('a request names standard probes and enrolled agents alone', async () => {
  await hub.enroll(new AgentHost('asked'));
  const runs = await Promise.all([
    hub.tare('request', 'asked', '--only', 'reboot'),
    hub.tare('request', 'asked', 'nobody'),
  ]);
  expect(runs.map(({ status }) => status)).toEqual([2, 2]);
  expect(hub.host('asked')?.request).toBeNull();
});
