import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSimulatedCard } from '@tare/gpu';
import { GiB, MiB } from '@tare/schema';
import { expect, test, vi } from 'vitest';
import { ENCODINGS } from './support/encodings.ts';
import { SOFTWARE_ONLY } from './support/software.ts';
import { runTare, scratchDir, startTare } from './support/tare.ts';

const PATIENCE = { timeout: 60_000 };

function simulate(changes = {}) {
  const file = join(scratchDir(), 'card.json');
  const card = {
    name: 'NVIDIA GeForce RTX 3090',
    totalBytes: 24 * GiB,
    reservedBytes: 300 * MiB,
    contextBytes: 250 * MiB,
  };
  writeFileSync(file, JSON.stringify({ ...card, ...changes }));
  return ['--simulate', file];
}

test('prints a waterfall that is marked as simulated, and saves the report', async () => {
  const out = join(scratchDir(), 'report.json');
  const { status, stdout } = await runTare(['probe', ...simulate(), '--out', out, '--anonymize']);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /SIMULATED.*Advertised +24,576 MiB.*Reserved +-300 MiB.*Context +-250 MiB.*Usable +24,026 MiB/s,
  );
  const [report] = JSON.parse(readFileSync(out, 'utf8'));
  expect(report).toMatchObject({ source: 'simulated', host: { name: null } });
  expect(report.host).not.toHaveProperty('machineId');
  expect(report.probes.map(({ methodVersion }) => methodVersion)).not.toContain(undefined);
});

test('a log gets one line for the card and API, and a forced run on a busy card gives lower bounds', async () => {
  const { stdout, stderr } = await runTare(['probe', '--force', ...simulate({ otherProcessBytes: 4 * GiB })]);
  expect(stderr).toBe('NVIDIA GeForce RTX 3090 through CUDA: at least 19,930 MiB usable (simulated)\n');
  expect(stdout).toMatch(/Usable, at least +19,930 MiB.*Largest allocation, at least +19,930 MiB/s);
});

test.each(ENCODINGS)('a simulated card can be saved as %s', (_, encode) => {
  const [, file] = simulate();
  writeFileSync(file, encode(readFileSync(file, 'utf8')));
  expect(readSimulatedCard(file).totalBytes).toBe(24 * GiB);
});

test('with no GPU, the software devices are probed within the budget, and labelled', async () => {
  const { status, stdout, stderr } = await runTare(
    ['probe', '--json', '--software', '--only', 'capacity', '--budget', '16mib'],
    SOFTWARE_ONLY,
  );
  const software = {
    device: { kind: 'software' },
    memory: { totalBytes: null, usableBytes: 16 * MiB, limitedBy: 'budget' },
  };
  expect(JSON.parse(stdout).filter(({ api }) => api)).toMatchObject([
    { api: 'opencl', ...software },
    { api: 'webgpu', ...software },
  ]);
  expect(stderr).toMatch(/CUDA skipped: .*NVIDIA's driver/);
  expect(status).toBe(0);
});

test.each([
  ['hang', 'timed out after 3 s'],
  ['crash', 'crashed with SIGKILL'],
])('a %s is a failed result, and the results before it are kept', async (fault, reason) => {
  const timeout = fault === 'hang' ? ['--timeout', '3'] : [];
  const { status, stdout } = await runTare(['probe', '--json', ...timeout, ...simulate({ fault })]);
  const [{ probes, memory }] = JSON.parse(stdout);
  expect(probes.slice(0, 4).map((probe) => probe.status)).toEqual(['ok', 'ok', 'failed', 'skipped']);
  expect(probes[2].reason).toContain(reason);
  expect(memory).toMatchObject({ contextBytes: 250 * MiB, usableBytes: null });
  expect(status).toBe(1);
});

test.each(['SIGINT', 'SIGKILL'] as const)('%s leaves no child behind, even a hung one', async (signal) => {
  const { child, done } = startTare(['probe', ...simulate({ fault: 'hang' })]);
  const childOf = () => readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8').trim();
  const pid = await vi.waitUntil(childOf, PATIENCE);
  const isAlive = () => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  await vi.waitUntil(() => readFileSync(`/proc/${pid}/maps`, 'utf8').includes('koffi'), PATIENCE);
  child.kill(signal);
  expect((await done).status).toBe(signal === 'SIGINT' ? 1 : null);
  await vi.waitFor(() => expect(isAlive()).toBe(false), PATIENCE);
});

test.each([
  [['--only', 'capacty'], 'there is no probe "capacty"'],
  [['--budget', '2G'], 'say GiB'],
  [['--parallel', '0'], 'a number of cards'],
  [['--out', '/no/such/folder/report.json'], 'cannot write'],
  [simulate({ spilBytes: 1 }), 'spilBytes'],
  [simulate({ totalBytes: 'lots' }), '"lots" is not a size'],
])('%j is refused, with the cause', async (flags, cause) => {
  const { status, stdout, stderr } = await runTare(['probe', ...flags], SOFTWARE_ONLY);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(cause);
});

test('doctor names who holds memory, and the stack limit', async () => {
  const { status, stdout } = await runTare(['doctor', ...simulate({ otherProcessBytes: 5 * GiB })]);
  expect(stdout).toMatch(/Host stack limit.*busy.*held by another job \(pid \d+, 5,120 MiB\)/s);
  expect(status).toBe(0);
});
