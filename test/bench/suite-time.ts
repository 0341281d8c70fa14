// How long a run takes, from the start of its process, on this machine's one visible NVIDIA card.
//   npm run bench -- suite-time [--runs 1] [--only cold,warm,unattended,capacity] [--out FILE]
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { runProbes } from '@tare/probes';
import { formatBytes, type Report } from '@tare/schema';
import { quantile } from '../../packages/probes/src/bench/timing.ts';
import { runTare, scratchDir } from '../support/tare.ts';

const CAPACITY_RUNS = 5;

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '1' },
    only: { type: 'string', default: 'cold,warm,unattended,capacity' },
    out: { type: 'string' },
  },
});

async function probe(...flags: string[]): Promise<Report[]> {
  const { status, stdout, stderr } = await runTare(['probe', '--json', ...flags]);
  if (status !== 0) throw new Error(`tare probe failed:\n${stderr}${stdout}`);
  return JSON.parse(stdout);
}

/** Prints the median time of the runs, and the last one's probes. Gives that one's reports. */
async function time(title: string, count: number, run: () => Promise<Report[]>) {
  const seconds: number[] = [];
  let reports: Report[] = [];
  while (seconds.length < count) {
    const startMs = performance.now();
    reports = await run();
    seconds.push((performance.now() - startMs) / 1000);
  }
  console.log(
    `${title}: ${quantile(seconds, 0.5).toFixed(2)} s (${seconds.map((each) => each.toFixed(2)).join(', ')})`,
  );
  for (const { api, memory, probes } of reports) {
    const times = probes.flatMap((one) => (one.seconds === undefined ? [] : `${one.name} ${one.seconds.toFixed(2)}`));
    const sizes = `usable ${formatBytes(memory.usableBytes)}, largest ${formatBytes(memory.largestAllocationBytes)}`;
    console.log(`  ${api}, ${sizes}: ${times.join(', ')}`);
  }
  return reports;
}

/** As in the long-running agent, whose process is there already. */
const unattended = async () => (await runProbes({ unattended: true, requireKnownIdle: true })).reports;

/** Points the compile caches of CUDA, OpenCL and cuFFT, and that of Vulkan, at empty folders, for later runs too. */
function probeCold(): Promise<Report[]> {
  process.env.CUDA_CACHE_PATH = scratchDir();
  process.env.__GL_SHADER_DISK_CACHE_PATH = scratchDir();
  return probe();
}

const runs = Number(values.runs);
const CASES = {
  cold: () => time('Cold', 1, probeCold),
  warm: () => time('Warm', runs, probe),
  unattended: () => time('Unattended, warm', runs, unattended),
  capacity: () => time('CUDA capacity only', CAPACITY_RUNS, () => probe('--api', 'cuda', '--only', 'capacity')),
};

const reports: Report[] = [];
for (const name of values.only.split(',')) {
  if (!Object.hasOwn(CASES, name)) throw new Error(`--only takes ${Object.keys(CASES).join(', ')}`);
  reports.push(...(await CASES[name]()));
}
console.log(`${reports[0].device.name}, driver ${reports[0].device.driver}`);
if (values.out) writeFileSync(values.out, `${JSON.stringify(reports, null, 2)}\n`);
