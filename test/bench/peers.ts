// Tare beside BabelStream, clpeak, cuda_memtest and cuBLAS, on this machine's one visible NVIDIA card.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { formatBytes, formatNumber, type Report } from '@tare/schema';
import { quantile } from '../../packages/probes/src/bench/timing.ts';
import { startTare } from '../support/tare.ts';
import { babelStream, clpeak, cublas, cudaMemtest } from './support/peers.ts';

const USAGE =
  'npm run bench -- peers --babelstream PATH --clpeak PATH --cuda-memtest PATH [--clpeak-platform N] [--python PATH] [--out FILE]';
const RUNS = 5;
const BANDWIDTHS = ['copy', 'triad', 'read', 'write'];
const MATRIX_PRECISIONS = ['Bf16', 'Fp16', 'Tf32', 'Fp8', 'Fp64'];

const text = { type: 'string' } as const;
const { values } = parseArgs({
  options: {
    babelstream: text,
    clpeak: text,
    'cuda-memtest': text,
    'clpeak-platform': { ...text, default: '0' },
    python: { ...text, default: 'python3' },
    out: text,
  },
});
if (!values.babelstream || !values.clpeak || !values['cuda-memtest']) {
  console.error(`Usage: ${USAGE}`);
  process.exit(2);
}

/** The most host memory that a process or any of its descendants has had resident. */
function peakResidentBytes(pid: number | string): number {
  try {
    const read = (name: string) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
    const children = read(`task/${pid}/children`).split(' ').filter(Boolean);
    return Math.max(
      Number(read('status').match(/VmHWM:\s+(\d+)/)?.[1] ?? 0) * 1024,
      ...children.map(peakResidentBytes),
    );
  } catch {
    return 0;
  }
}

async function probe(...flags: string[]) {
  const startMs = performance.now();
  const { child, done } = startTare(['probe', '--json', ...flags]);
  let residentBytes = 0;
  const sampler = setInterval(() => {
    residentBytes = Math.max(residentBytes, peakResidentBytes(child.pid));
  }, 20);
  const { status, stdout, stderr } = await done;
  clearInterval(sampler);
  if (status !== 0) throw new Error(`tare probe failed:\n${stderr}${stdout}`);
  return { reports: JSON.parse(stdout) as Report[], seconds: (performance.now() - startMs) / 1000, residentBytes };
}

async function repeatedly(count: number, ...flags: string[]) {
  const runs = [];
  while (runs.length < count) runs.push(await probe(...flags));
  return runs;
}

const suite = await probe(...(values.out ? ['--out', values.out] : []));
const stream = await babelStream(values.babelstream);
const peak = await clpeak(values.clpeak, values['clpeak-platform']);
const memtest = await cudaMemtest(values['cuda-memtest']);
const products = await cublas(values.python);
const capacityRuns = await repeatedly(RUNS, '--api', 'cuda', '--only', 'capacity');
const again = await probe();
const speedRuns = [suite, again, ...(await repeatedly(RUNS - 2, '--only', 'bandwidth,matrix'))];

const [{ device, memory }] = suite.reports;
if (peak.device !== device.name)
  throw new Error(`clpeak ran on ${peak.device}: name the card's platform with --clpeak-platform`);
console.log(`${device.name}, driver ${device.driver}. Speeds are in GB/s and GFLOP/s.`);

const rows = [];
for (const { api, speed } of suite.reports) {
  const compare = (figure: string, timing, statistic: 'best' | 'mean' | 'median', peer: string, peerValue: number) => {
    if (!timing) return;
    const [tare, theirs] = [timing[statistic], peerValue].map((value) => Math.round(value / 1e9));
    const ratio = Number((timing[statistic] / peerValue).toFixed(3));
    rows.push({ api, figure, statistic, tare, peer, theirs, ratio, pins: timing.pinShare ?? '' });
  };
  compare('copy', speed.copyBytesPerSecond, 'best', 'BabelStream', stream.copy);
  compare('triad', speed.triadBytesPerSecond, 'best', 'BabelStream', stream.triad);
  compare('read', speed.readBytesPerSecond, 'mean', 'clpeak', peak.read);
  compare('fp32', speed.fp32FlopsPerSecond, 'mean', 'clpeak', peak.fp32);
  compare('fp64', speed.fp64FlopsPerSecond, 'mean', 'clpeak', peak.fp64);
  for (const name of MATRIX_PRECISIONS) {
    compare(`matrix ${name}`, speed[`matrix${name}FlopsPerSecond`], 'median', 'cuBLAS', products[name.toLowerCase()]);
  }
}
console.table(rows);

const REPEATED_FIGURES = [
  ...BANDWIDTHS.map((name) => `${name}BytesPerSecond`),
  ...MATRIX_PRECISIONS.map((name) => `matrix${name}FlopsPerSecond`),
];
for (const [index, { api, speed }] of suite.reports.entries()) {
  for (const figure of REPEATED_FIGURES.filter((name) => speed[name])) {
    const medians = speedRuns.map(({ reports }) => reports[index].speed[figure].median);
    const range = (Math.max(...medians) - Math.min(...medians)) / quantile(medians, 0.5);
    const all = medians.map((median) => formatNumber(median / 1e9)).join('; ');
    console.log(`${api} ${figure}: range ${formatNumber(100 * range, 2)}% over ${RUNS} runs (${all})`);
  }
}

const seconds = quantile(
  capacityRuns.map((run) => run.seconds),
  0.5,
);
const heldSeconds = Math.max(...capacityRuns.map(({ reports }) => reports[0].capacity.heldFullSeconds));
console.log(
  `Usable ${formatBytes(memory.usableBytes)}, largest allocation ${formatBytes(memory.largestAllocationBytes)}; cuda_memtest allocated ${formatBytes(memtest.allocatedBytes)}`,
);
console.log(
  `Capacity, whole process: ${formatNumber(seconds, 2)} s (median of ${RUNS}); cuda_memtest ${formatNumber(memtest.seconds, 2)} s; ${formatNumber(memtest.seconds / seconds, 1)} times faster; card full for at most ${formatNumber(heldSeconds * 1000)} ms`,
);
console.log(
  `Whole suite: ${formatNumber(suite.seconds, 1)} s, and ${formatNumber(again.seconds, 1)} s again, with the drivers' compile caches filled; largest process ${formatBytes(Math.max(suite.residentBytes, again.residentBytes))}`,
);
