import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GiB, MiB } from '@tare/schema';
import { describe, expect, test } from 'vitest';
import { ADMIN_TOKEN, startTestSite } from '../../../../test/support/site.ts';
import { runTare, scratchDir } from '../../../../test/support/tare.ts';
import { cardReport } from '../../../../test/support/workloads.ts';

const example = (name) => join(import.meta.dirname, '../../../../docs/examples', name);

function file(name, content, folder = scratchDir()) {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return join(folder, name);
}

async function json(...args) {
  const { status, stdout, stderr } = await runTare([...args, '--json']);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

const probed = async (card) => file('reports.json', await json('probe', '--simulate', example(card)));

describe.concurrent('the worked examples', () => {
  test('a small job on a display card is tipped by its local memory', async () => {
    const reports = await probed('display-card.json');
    const { cards } = await json('fit', example('local-memory.yaml'), '--reports', reports);
    expect(cards).toMatchObject([{ verdict: 'no', limit: 'local-memory', basis: 'simulated' }]);
    expect(cards[0].advice[0]).toContain('smaller stack');
    expect(cards[0].findings).toMatchObject([{ code: 'display', message: expect.stringContaining('watchdog') }]);
  });

  test('memory that spills into the host does not count', async () => {
    const { cards } = await json('fit', example('two-gigabytes.yaml'), '--reports', await probed('spilling-card.json'));
    expect(cards).toMatchObject([{ verdict: 'no', limit: 'capacity', findings: [{ code: 'spill' }] }]);
  });

  test('512³ fits neither a 3 GB nor a 6 GB Tesla, and a card is named that it does fit', async () => {
    const { arrayBytes, cards, cheapest } = await json('fit', example('phase-field.yaml'));
    const teslas = cards.filter(({ name }) => /C2050|C2070/.test(name));
    expect(arrayBytes).toBe(8_589_934_592);
    expect(teslas).toMatchObject(Array(2).fill({ verdict: 'no', limit: 'capacity' }));
    expect(teslas.map(({ largestGrid }) => Math.floor(largestGrid[0] / 100))).toEqual([3, 4]);
    const holding = cards.filter(({ verdict, price, caution }) => price && !caution && verdict === 'fits');
    expect(cheapest.price.usd).toBe(Math.min(...holding.map(({ price }) => price.usd)));
  });

  test.for([
    ['384^3', 3_623_878_656],
    ['7000x7000', 3_136_000_000],
  ])('the same arrays on %s', async ([grid, arrayBytes]) => {
    expect(await json('fit', example('phase-field.yaml'), '--grid', grid, '--card', 'C2070')).toMatchObject({
      arrayBytes,
      cards: [{ verdict: expect.not.stringMatching(/^no$/), basis: 'estimated' }],
    });
  });

  test('a card whose API shows half of it says how to lift the cap', async () => {
    const reports = await probed('capped-card.json');
    const { stdout } = await runTare(['fit', example('three-buffers.yaml'), '--reports', reports]);
    expect(stdout).toMatch(/no: capacity.*GPU_MAX_HEAP_SIZE/s);
  });

  test('the card that was named stands before its laptop chip', async () => {
    const { stdout } = await runTare(['fit', example('fine-tune.yaml'), '--card', 'RTX 4090']);
    const rows = [...stdout.matchAll(/^NVIDIA GeForce (RTX 4090.*?) +CUDA/gm)].map(([, name]) => name);
    expect(rows).toEqual(['RTX 4090', 'RTX 4090 Laptop', 'RTX 4090 D']);
  });

  test('local arrays overflow the host stack at 700,000 ints, and not at 600,000', async () => {
    const ask = (...flags) => json('fit', example('host-stack.yaml'), '--card', 'GTX 275', ...flags);
    const [large, small] = await Promise.all([ask(), ask('--grid', '600000')]);
    expect(large).toMatchObject({
      arrayBytes: 8_400_000,
      cards: [{ verdict: 'fits' }],
      warnings: [{ code: 'host-stack' }],
    });
    expect(large.warnings[0].message).toContain('the GPU is not the problem');
    expect(small).toMatchObject({ arrayBytes: 7_200_000, warnings: [] });
  });
});

describe.concurrent('tare fit', () => {
  test.for([
    [[], 'name a workload file'],
    [['absent.yaml'], 'absent.yaml: no such file'],
    [['--array', '1GiB', '--local-bytes-per-thread', '16K'], '--local-bytes-per-thread: "16K" is not a size'],
    [['--array', '1GiB', '--force'], '--force goes with --verify'],
    [['--array', '1GiB', '--processes', '1000', '--verify'], 'up to 32 processes'],
  ])('%j exits 2 with the cause', async ([args, message]) => {
    expect(await runTare(['fit', ...args])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });

  test("reads a model's config from beside the workload", async () => {
    const folder = scratchDir();
    file('config.json', { n_embd: 768, n_layer: 12, n_head: 12, vocab_size: 50257 }, folder);
    const { workload, warnings } = await json('fit', file('job.yaml', 'model: { config: config.json }', folder));
    expect([workload.model.layers, warnings[0].code]).toEqual([12, 'model-estimate']);
  });

  test('saves, asks and buys through a server as it does in the folder', async ({ onTestFinished }) => {
    const site = await startTestSite([cardReport(16 * GiB)]);
    onTestFinished(site.close);
    const save = ['workloads', 'save', example('phase-field.yaml'), '--server', site.url];
    expect(await runTare(save)).toMatchObject({ status: 1, stderr: expect.stringContaining('TARE_TOKEN') });
    expect(await runTare(save, { TARE_TOKEN: ADMIN_TOKEN })).toMatchObject({ status: 0 });
    for (const args of [['fit', '--saved', 'phase field'], ['workloads'], ['buy', '--sort', 'power']]) {
      const local = await runTare([...args, '--data', site.dataDir]);
      expect(local.stdout).toContain('phase field');
      expect(await runTare([...args, '--server', site.url])).toEqual(local);
    }
    const remove = ['workloads', 'remove', 'phase field'];
    expect(await runTare([...remove, '--server', site.url], { TARE_TOKEN: ADMIN_TOKEN })).toMatchObject({ status: 0 });
    await json('workloads', 'save', example('phase-field.yaml'), '--data', site.dataDir);
    await json(...remove, '--data', site.dataDir);
    expect(await runTare(['buy', '--server', site.url])).toMatchObject({ status: 1 });
  });
});

describe.concurrent('tare fit --verify', () => {
  const card = { name: 'Model card', vendor: 'nvidia', driver: '1.0', api: 'cuda', totalBytes: 4 * GiB };
  const simulate = (changes = {}) => [
    '--simulate',
    file('card.json', { ...card, contextBytes: 256 * MiB, ...changes }),
  ];

  test.for([
    ['3840MiB', { predicted: 'tight', outcome: 'held' }],
    ['3842MiB', { predicted: 'no', outcome: 'refused', step: 'allocation' }],
  ])('measures the card, and bears out its prediction for %s', async ([size, expected]) => {
    const { verification } = await json('fit', '--array', size, '--verify', ...simulate());
    expect(verification).toMatchObject({ ...expected, agrees: true });
  });

  test('exits 1 when the card has lost memory since its report', async () => {
    const reports = file('reports.json', await json('probe', ...simulate()));
    const args = ['fit', '--array', '3500MiB', '--verify', '--reports', reports, ...simulate({ reservedBytes: GiB })];
    const { status, stdout } = await runTare(args);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/Predicted +fits.*Outcome +refused.*They disagree/s)]);
  });

  test('leaves a busy card alone', async () => {
    const { status, stderr } = await runTare([
      'fit',
      '--array',
      '1MiB',
      '--verify',
      ...simulate({ otherProcessBytes: GiB }),
    ]);
    expect([status, stderr]).toEqual([1, expect.stringContaining('Model card is busy')]);
  });
});
