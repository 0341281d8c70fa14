import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { localMachine } from '@tare/gpu';
import { surveyHost } from '@tare/probes';
import { GiB, roundDown } from '@tare/schema';
import { AgentHost, Hub } from '../fleet/support/fleet.ts';
import { Process, stopAll, tareCommand, until } from '../fleet/support/processes.ts';
import { runTare, startTare } from '../support/tare.ts';
import { codesOf, needsGpu, prepareJob, probe, work } from './support.ts';

after(stopAll);

const cardNow = async () => (await surveyHost()).cards[0];
const storedIn = async (hub: Hub) => (await (await fetch(new URL('/api/v1/reports', hub.url))).json()).items;

test('beside a running job, a probe allocates nothing and the job runs on', needsGpu, async (t) => {
  const job = await prepareJob();
  t.after(job.end);
  const stop = await work(await job.open(), 2 * GiB);
  const reports = await probe();
  t.diagnostic(`${reports[0].findings[0]?.message} The job checked its memory ${await stop()} times meanwhile.`);
  assert.equal(reports.length, 3);
  for (const report of reports) {
    assert.deepEqual(codesOf(report), ['busy']);
    assert.equal(report.memory.contextBytes, null);
    assert.ok(report.probes.slice(1).every(({ status }) => status === 'skipped'));
  }
});

test('Ctrl-C leaves no memory held', needsGpu, async (t) => {
  const monitor = localMachine();
  t.after(() => monitor.close());
  const { device } = await cardNow();
  const { child, done } = startTare(['probe', '--api', 'cuda']);
  await until('a probe to hold memory', async () => (await monitor.readUsage(device.id)).usedBytes > 2 * GiB);
  child.kill('SIGINT');
  assert.equal((await done).status, 1);
  const card = await cardNow();
  assert.deepEqual([card.holders, card.occupancy], [[], 'idle']);
});

test("an enrolled agent's reports reach the API and the page", needsGpu, async () => {
  const hub = await Hub.start(['up', '--no-agent']);
  const { joinFile, dataDir } = new AgentHost('lab-01');
  assert.equal((await hub.tare('enroll', 'lab-01', '--out', joinFile)).status, 0);
  const agent = await runTare(['agent', '--join', joinFile, '--data', dataDir, '--once', '--only', 'capacity']);
  assert.equal(agent.status, 0, agent.stderr);
  const reports = await storedIn(hub);
  assert.deepEqual(reports.map(({ api }) => api).sort(), ['cuda', 'opencl', 'webgpu']);
  assert.equal(new Set(reports.map(({ device }) => device.id)).size, 1);
  for (const { id, memory } of reports) {
    const page = await (await fetch(new URL(`/reports/${id}`, hub.url))).text();
    assert.ok(page.includes(`${(memory.usableBytes / 2 ** 20).toLocaleString('en-US')} MiB`));
  }
});

test('a job that starts during the suite makes the agent back off', needsGpu, async (t) => {
  const hub = await Hub.start(['up', '--no-agent']);
  const { joinFile, dataDir } = await hub.enroll(new AgentHost('lab-01'));
  const job = await prepareJob();
  t.after(job.end);
  const { totalBytes } = await cardNow();
  const flags = ['--idle', '1s', '--heartbeat', '1s', '--only', 'bandwidth,arithmetic,fft'];
  const agent = new Process(tareCommand('agent', '--join', joinFile, '--data', dataDir, ...flags));
  // The three arrays of `bandwidth` stop at 4 GiB each, which is under a tenth of a large card.
  const heldBytes = Math.min(totalBytes / 10, 8 * GiB);
  await until('the probe to hold its arrays', async () => (await cardNow()).usedBytes > heldBytes);

  const startMs = performance.now();
  const memory = await job.open();
  const openMs = performance.now();
  let refusals = 0;
  while (!(await memory.reserve(roundDown(totalBytes * 0.97, GiB)))) assert.ok(++refusals < 1e5);
  const milliseconds = (fromMs: number, toMs: number) => `${Math.round(toMs - fromMs)} ms`;
  t.diagnostic(
    `the job's context took ${milliseconds(startMs, openMs)}; it had 97% of the card ${milliseconds(openMs, performance.now())} later, after ${refusals} refusals`,
  );
  await agent.logs(/backed off/);
  const reports = await until('the report', async () => {
    const stored = await storedIn(hub);
    return stored.length > 0 && stored;
  });
  assert.ok(reports.some((report) => codesOf(report).includes('interrupted')));
});
