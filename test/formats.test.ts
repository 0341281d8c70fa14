import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { GiB, MiB } from '@tare/schema';
import { afterAll, describe, expect, test } from 'vitest';
import { Hub } from './fleet/support/fleet.ts';
import { stopAll } from './fleet/support/processes.ts';
import { runTare, scratchDir } from './support/tare.ts';

const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));
const RELEASES = readdirSync(FIXTURES).filter((name) => /^\d/.test(name));

afterAll(stopAll);

/** A copy of a release's files to work on, and the command on it. */
function restore(release: string) {
  const dataDir = scratchDir();
  cpSync(join(FIXTURES, release), dataDir, { recursive: true });
  const path = (name: string) => join(dataDir, name);
  const tare = async (...args: string[]) => {
    const { status, stdout, stderr } = await runTare([...args, '--data', dataDir]);
    expect(status, stderr).toBe(0);
    return stdout;
  };
  const json = async (...args: string[]) => JSON.parse(await tare(...args, '--json'));
  const exported = async () =>
    (await tare('export', '--format', 'jsonl', '--source', 'simulated'))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const deliverSpools = async (joinFile: string) => {
    // The fixtures grow old, and the hub would drop their usage after five years.
    const hub = await Hub.start(['coordinator', '--keep-usage', '50y'], { dataDir });
    // Only the port changes, since the one that the file names may be taken.
    const joinText = readFileSync(path(joinFile), 'utf8').replace(/nats:\/\/127\.0\.0\.1:\d+/, hub.natsUrls[0]);
    writeFileSync(path('moved.join'), joinText, { mode: 0o600 });
    await tare('agent', '--join', path('moved.join'), '--flush');
    await hub.process.stop();
  };
  return { dataDir, path, tare, json, exported, deliverSpools };
}

describe.each(RELEASES)('what release %s stored', (release) => {
  test('the database opens with its reports, history, quotes and workloads', async () => {
    const { dataDir, tare, exported } = restore(release);
    expect(await exported()).toMatchObject([
      { host: { name: 'lab-01' }, device: { driver: '1.0' }, memory: { usableBytes: 24_026 * MiB } },
      { host: { name: 'lab-01' }, device: { driver: '2.0' }, memory: { usableBytes: 23_826 * MiB } },
    ]);
    expect(await runTare(['drift', '--source', 'simulated', '--data', dataDir])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('200 MiB'),
    });
    expect(await tare('catalog', 'export')).toMatch(/3090.*,700,/);
    expect(await tare('workloads')).toContain('phase field');
    await tare('check');
  });

  test('the report file imports whole, and the workload is judged on it', async () => {
    const { tare, path } = restore(release);
    const written = JSON.parse(readFileSync(path('report.json'), 'utf8'));
    expect(JSON.parse(await tare('import', path('report.json'), '--json'))).toMatchObject(written);
    const answer = JSON.parse(await tare('fit', path('workload.yaml'), '--reports', path('report.json'), '--json'));
    expect(answer).toMatchObject({
      arrayBytes: 8492 * MiB,
      warnings: expect.arrayContaining([expect.objectContaining({ code: 'host-stack' })]),
      cards: [{ verdict: 'fits' }],
    });
  });

  test("the join file's key still gets in, and the spool is delivered", async () => {
    const { exported, deliverSpools } = restore(release);
    await deliverSpools('agent.join');
    expect((await exported()).map(({ device }) => device.driver)).toEqual(['1.0', '2.0', '3.0']);
  });
});

describe.each(RELEASES.filter((release) => release !== '0.1.0'))('what release %s stored beyond 0.1.0', (release) => {
  const SINCE = ['--since', '2026-12-01'];
  const CONTEXT_BYTES = 300 * MiB;
  const FIRST_JOB = { host: 'lab-02', schedulerJob: '4711', state: 'ended', peakBytes: 4 * GiB + CONTEXT_BYTES };

  test("the database opens with its usage, jobs and admin's decisions", async () => {
    const { json, exported } = restore(release);
    expect((await exported())[0].speed.matrixBf16FlopsPerSecond.median / 70e12).toBeCloseTo(1, 1);
    expect((await json('jobs', ...SINCE)).items).toMatchObject([{ peakBytes: 2 * GiB + CONTEXT_BYTES }, FIRST_JOB]);
    expect((await json('usage', '--by', 'host', ...SINCE)).items).toMatchObject([
      { key: 'lab-02', cards: 2, peakBytes: FIRST_JOB.peakBytes, peakPowerWatts: 250 },
    ]);
    expect((await json('problems')).items.filter(({ acknowledged }) => acknowledged)).toMatchObject([
      { code: 'row-remap-pending', host: 'lab-02', note: 'reset on Friday' },
    ]);
    expect(await json('hosts')).toMatchObject([
      { name: 'lab-01', labels: { room: 'B12' }, request: { probes: ['capacity'] } },
      { name: 'lab-02', heartbeat: { version: release } },
      { name: 'lab-03', status: 'retired' },
    ]);
    expect((await json('imports')).items).toMatchObject([{ name: 'loaner.csv', reports: 1 }]);
  });

  test('the database opens with its currency, quotes in two currencies and a language model', async () => {
    const { json } = restore(release);
    expect(await json('currency', 'show')).toMatchObject({ code: 'EUR', usdPerUnit: 1.08, rateDate: '2026-12-01' });
    expect((await json('quotes', 'list')).items).toMatchObject([
      { quote: { amount: 1850, currency: 'EUR' }, quoteNote: 'until March' },
      { quote: { amount: 700, currency: 'USD' }, quoteNote: 'used' },
    ]);
    expect((await json('fit', '--saved', 'fine-tune', '--card', 'H200')).workload).toMatchObject({
      model: { task: 'lora', loraRank: 32, checkpointing: true, architecture: { hidden_size: 4096 } },
      cards: 2,
    });
  });

  test('the recorded workload is judged', async () => {
    const { json, path } = restore(release);
    const answer = await json('fit', path('recorded.yaml'), '--reports', path('report.json'));
    expect(answer).toMatchObject({ arrayBytes: 2 * GiB, cards: [{ verdict: 'fits' }] });
  });

  test('the usage spool is delivered, and its job joins the stored ones', async () => {
    const { json, path, deliverSpools } = restore(release);
    await deliverSpools('usage.join');
    expect((await json('jobs', ...SINCE)).items).toMatchObject([
      { schedulerJob: '4712', state: 'ended', peakBytes: 8 * GiB + CONTEXT_BYTES },
      { schedulerJob: null },
      FIRST_JOB,
    ]);
    expect(readdirSync(path('agents/lab-02/usage/spool'))).toEqual([]);
  });
});
