import { once } from 'node:events';
import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { findNatsServer } from '@tare/bus';
import { MiB } from '@tare/schema';
import { afterEach, expect, test } from 'vitest';
import { runTare, scratchDir } from '../support/tare.ts';
import { AgentHost, Hub } from './support/fleet.ts';
import { freePort, Process, stopAll, tareCommand, until } from './support/processes.ts';

afterEach(stopAll);

test("an enrolled agent's report goes over NATS to the API and its page, and survives a restore", async () => {
  const hub = await Hub.start(['up', '--no-agent']);
  const machine = new AgentHost('lab-01');
  const enrolment = await hub.tare('enroll', 'Lab-01', '--out', machine.joinFile);
  expect(enrolment.stdout).toContain('tare agent --join agent.join');

  const run = await machine.runAgent('--once', '--only', 'context,capacity', '--json');
  expect(run.status, run.stderr).toBe(0);
  const [{ id }] = JSON.parse(run.stdout);
  expect(machine.spooledCount()).toBe(0);
  const memory = { usableBytes: (8192 - 128 - 256) * MiB };
  expect(await hub.reports()).toMatchObject([{ id, host: { name: 'lab-01' }, memory }]);
  expect(await (await fetch(new URL(`/reports/${id}`, hub.url))).text()).toContain('7,808 MiB');
  await until('a heartbeat', () => hub.host('lab-01')?.status === 'online');
  expect((await hub.tare('hosts')).stdout).toMatch(/lab-01 +online/);

  const backup = join(scratchDir(), 'backup.db');
  expect((await hub.tare('backup', backup)).status).toBe(0);
  const [brokerPid] = hub.process.childPids('nats-server');
  expect(await hub.process.stop()).toBe(0);
  expect(existsSync(`/proc/${brokerPid}`)).toBe(false);

  const secretFiles = [machine.joinFile, join(hub.dataDir, 'admin-token'), join(hub.dataDir, 'coordinator.seed')];
  for (const file of [...secretFiles, backup]) expect(statSync(file).mode & 0o777).toBe(0o600);
  const printed = [hub.process, enrolment, run].map(({ stdout, stderr }) => stdout + stderr).join();
  const secrets = [machine.join.seed, ...secretFiles.slice(1).map((file) => readFileSync(file, 'utf8').trim())];
  for (const secret of secrets) expect(printed).not.toContain(secret);
  for (const line of hub.process.stderr.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');

  const offline = await machine.runAgent('--once', '--only', 'inventory', '--wait', '0.2');
  expect(offline.status).toBe(1);
  expect(offline.stderr).toMatch(/tare: no receipt for 1 report: .*broker.*--flush/);

  const dataDir = scratchDir();
  copyFileSync(backup, join(dataDir, 'tare.db'));
  const natsPort = new URL(hub.natsUrls[0] as string).port;
  const restored = await Hub.start(['up', '--no-agent', '--nats-port', natsPort], { dataDir });
  expect(JSON.parse((await machine.runAgent('--flush', '--json')).stdout)).toEqual({ delivered: 1 });
  expect(await restored.reports()).toHaveLength(2);
});

test('its own agent measures this machine at once, through the broker', async () => {
  const hub = await Hub.start(['up', '--simulate', new AgentHost('any').cardFile, '--only', 'capacity']);
  await until('a report', async () => (await hub.reports()).length === 1);
  expect(hub.natsUrls).toHaveLength(1);
  expect(await hub.process.stop('SIGINT')).toBe(0);
});

test('once /healthz answers, the broker is there to enroll with', async () => {
  const [dataDir, port] = [scratchDir(), await freePort()];
  const slowBroker = join(scratchDir(), 'nats-server');
  writeFileSync(slowBroker, `#!/bin/sh\nsleep 0.5\nexec '${findNatsServer()}' "$@"\n`, { mode: 0o755 });
  const flags = ['--no-agent', '--data', dataDir, '--port', `${port}`, '--nats-port', '0'];
  new Process(tareCommand('up', ...flags), { TARE_NATS_SERVER: slowBroker });
  await until('/healthz', () => fetch(`http://127.0.0.1:${port}/healthz`).catch(() => null));
  expect(existsSync(join(dataDir, 'nats', 'endpoint.json'))).toBe(true);
});

test('with no nats-server it measures this machine alone, and says how to add a fleet', async () => {
  const dataDir = scratchDir();
  const flags = ['--data', dataDir, '--port', '0', '--simulate', new AgentHost('any').cardFile, '--only', 'capacity'];
  const up = new Process(tareCommand('up', ...flags), { PATH: scratchDir(), TARE_NATS_SERVER: '' });
  await until('the advice', () => /To add a fleet, install nats-server/.test(up.stdout));
  const reports = new URL('/api/v1/reports?source=simulated', /http:\S+/.exec(up.stdout)?.[0]);
  await until('a report', async () => (await (await fetch(reports)).json()).items.length === 1);
  const enrolment = await runTare(['enroll', 'lab-02', '--out', join(dataDir, 'join'), '--data', dataDir]);
  expect(enrolment).toMatchObject({ status: 1, stderr: expect.stringContaining('install nats-server') });
});

test('with no GPU it says so, still serves, and looks again at the next start', async () => {
  const flags = ['--data', scratchDir(), '--port', '0', '--nats-port', '0', '--api', 'cuda'];
  const up = new Process(tareCommand('up', ...flags), { CUDA_VISIBLE_DEVICES: '' });
  await up.logs(/No GPU was found[\s\S]*CUDA skipped/);
  await until('the address', () => up.stdout.includes('http:'));
  expect((await fetch(/http:\S+/.exec(up.stdout)?.[0] as string)).status).toBe(200);
  await up.logs(/up to date/);
  await up.stop();
  up.start();
  await up.logs(/stopped[\s\S]*CUDA skipped/);
});

test('a taken port, a folder that cannot be written and a second start each get one line', async () => {
  const hub = await Hub.start(['up', '--no-agent']);
  const squatter = createServer().listen(0, '127.0.0.1');
  await once(squatter, 'listening');
  const taken = `${(squatter.address() as AddressInfo).port}`;
  const file = join(scratchDir(), 'file');
  writeFileSync(file, '');
  const cases: [dataDir: string, port: string, natsPort: string, RegExp][] = [
    [scratchDir(), taken, '0', /the port is taken.* --port/],
    [scratchDir(), '0', taken, /port \d+ is taken.* --nats-port/],
    [join(file, 'data'), '0', '0', /cannot write to the data folder .* --data/],
    [hub.dataDir, '0', '0', /already running on/],
  ];
  const runs = await Promise.all(
    cases.map(([dataDir, port, natsPort]) =>
      runTare(['up', '--no-agent', '--data', dataDir, '--port', port, '--nats-port', natsPort]),
    ),
  );
  expect(runs).toMatchObject(
    cases.map(([, , , line]) => ({ status: 1, stdout: '', stderr: expect.stringMatching(line) })),
  );
  for (const { stderr } of runs) expect(stderr).toMatch(/^tare: .*\n$/);
  squatter.close();
});

test('an agent enrolled while Tare is stopped is let in at the next start', async () => {
  const hub = await Hub.start(['coordinator']);
  await hub.process.stop();
  const users = () => readFileSync(join(hub.dataDir, 'nats', 'users.conf'), 'utf8');
  const [before, machine] = [users(), new AgentHost('early')];
  expect((await hub.tare('enroll', 'early', '--out', machine.joinFile)).stderr).toContain('No coordinator is running');
  // Only the coordinator writes it, so that `sudo tare enroll` cannot take the file from it.
  expect(users()).toBe(before);
  hub.process.start();
  expect((await machine.runAgent('--once', '--only', 'inventory')).status).toBe(0);
});

test('a backup of a mistyped folder fails, and makes no store', async () => {
  const dataDir = scratchDir();
  const run = await runTare(['backup', join(dataDir, 'backup.db'), '--data', dataDir]);
  expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining('there is no store') });
  expect(readdirSync(dataDir)).toEqual([]);
});
