// TARE_GPU_SIMULATE names a simulated card to try these tests on.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { cardMemoryFromReport, describeWorkload, fitCard, holds } from '@tare/analysis';
import { MiB } from '@tare/schema';
import { workloadsNearLimit } from '../support/near-limit.ts';
import { runTare, scratchDir } from '../support/tare.ts';
import { needsGpu, probe, wholeRun } from './support.ts';

const { TARE_GPU_SIMULATE, TARE_TEST_SEED = '1' } = process.env;
const SIMULATE = TARE_GPU_SIMULATE ? ['--simulate', TARE_GPU_SIMULATE] : [];
const folder = scratchDir();

const skip = !TARE_GPU_SIMULATE && needsGpu.skip;
const reports = skip ? [] : await (TARE_GPU_SIMULATE ? probe(...SIMULATE) : wholeRun());
const report = reports.findLast(({ api }) => api === 'cuda');
const reportsFile = join(folder, 'reports.json');
writeFileSync(reportsFile, JSON.stringify([report]));

async function verify(workload) {
  const [jobFile, startedAt] = [join(folder, 'job.json'), Date.now()];
  writeFileSync(jobFile, JSON.stringify(workload));
  const { stdout, stderr } = await runTare([
    'fit',
    jobFile,
    '--reports',
    reportsFile,
    '--verify',
    '--json',
    ...SIMULATE,
  ]);
  const { cards: [card] = [{}], verification = { outcome: 'failed', reason: stderr } } = JSON.parse(stdout || '{}');
  const { outcome, step = '', reason = '' } = verification;
  const line = [
    `${card.verdict} ${(card.headroomBytes / MiB).toFixed(1)} MiB${card.needEstimated ? ' (bound)' : ''}`,
    `${outcome} ${step} ${reason}`.trim(),
    describeWorkload(workload),
    `${Date.now() - startedAt} ms`,
  ].join(' | ');
  console.log(line);
  return { ...card, outcome, line };
}

const TORCH_JOB = `
import json, os, time, pynvml
pynvml.nvmlInit()
card = pynvml.nvmlDeviceGetHandleByIndex(0)
used = lambda: pynvml.nvmlDeviceGetMemoryInfo(card).used
before = used()
import torch
weights = torch.randn(8192, 8192, device="cuda")
result = weights @ weights
torch.cuda.synchronize()
time.sleep(1)
listed = [[one.pid, one.usedGpuMemory] for one in pynvml.nvmlDeviceGetComputeRunningProcesses(card)]
print("nvml", json.dumps({"pid": os.getpid(), "listed": listed, "rise": used() - before}))
`;

test("record of a PyTorch script is within 2% of NVML's figure", { skip: skip || SIMULATE.length > 0 }, async () => {
  const [script, out] = [join(folder, 'train.py'), join(folder, 'recorded.yaml')];
  writeFileSync(script, TORCH_JOB);
  const { status, stdout, stderr } = await runTare(['record', '--json', '--out', out, '--', 'python3', script]);
  console.log(stderr, stdout.replace(/\s+/g, ' '));
  assert.equal(status, 0);
  const { listed, rise } = JSON.parse(/^nvml (.*)$/m.exec(stderr)[1]);
  const nvmlBytes = (listed.length === 1 && listed[0][1]) || rise;
  const [card] = JSON.parse((await runTare(['fit', out, '--reports', reportsFile, '--json'])).stdout).cards;
  // The usable figure is already less one context, so need and context together are the whole process.
  const figures = { peak: JSON.parse(stdout).peakBytes, 'need + context': card.needBytes + report.memory.contextBytes };
  for (const [name, bytes] of Object.entries(figures)) {
    console.log(`${name}: ${bytes / MiB} MiB, NVML: ${nvmlBytes / MiB} MiB, ratio ${(bytes / nvmlBytes).toFixed(4)}`);
    assert.ok(Math.abs(bytes / nvmlBytes - 1) <= 0.02, name);
  }
});

test('the largest grid allocates and, without an FFT, the next does not', { skip }, async () => {
  const arrays = [
    { type: 'float64', count: 4 },
    { type: 'complex128', count: 2 },
  ];
  const plain = { grid: [512, 512, 512], arrays, localBytesPerThread: 0, processes: 1 };
  const jobs = [plain, { ...plain, grid: [7000, 7000], localBytesPerThread: 4096, processes: 2 }];
  if (report.costs.fft) jobs.push({ ...plain, fft: { type: 'complex128' } });
  const outcomes = [];
  for (const job of jobs) {
    const grid = fitCard(job, cardMemoryFromReport(report)).largestGrid;
    outcomes.push((await verify({ ...job, grid })).outcome);
    if (!job.fft) outcomes.push((await verify({ ...job, grid: grid.map((side) => side + 1) })).outcome);
  }
  assert.deepEqual(
    outcomes,
    jobs.flatMap((job) => (job.fft ? ['held'] : ['held', 'refused'])),
  );
});

test('40 workloads within 2% of the limit hold or fail as predicted', { skip }, async () => {
  const results = [];
  for (const workload of workloadsNearLimit(report, 40, Number(TARE_TEST_SEED))) results.push(await verify(workload));
  const sure = results.filter(({ verdict }) => holds(verdict));
  const short = results.filter(({ verdict, headroomBytes }) => verdict === 'no' && headroomBytes < -16 * MiB);
  const wrong = [
    ...sure.filter(({ outcome }) => outcome !== 'held'),
    ...short.filter(({ outcome }) => outcome !== 'refused'),
    ...results.filter(({ outcome }) => outcome === 'failed' || outcome === 'skipped'),
  ];
  console.log(`${sure.length} predicted to hold, ${short.length} short by over 16 MiB, ${wrong.length} wrong`);
  assert.deepEqual(
    wrong.map(({ line }) => line),
    [],
  );
  assert.ok(results.every(({ headroomBytes, usableBytes }) => Math.abs(headroomBytes) <= 0.02 * usableBytes));
  assert.ok(sure.length >= 15 && short.length >= 15, 'both sides of the limit are tried');
  assert.ok(SIMULATE.length > 0 || report.costs.fft, 'FFTs are tried: install cuFFT');
});
