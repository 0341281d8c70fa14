// What an unattended agent's run does to jobs that arrive, on this machine's one visible NVIDIA card.
//   npm run bench -- exposure [--jobs 20] [--job-size 40GiB] [--out FILE]
import { writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { localMachine } from '@tare/gpu';
import { PROBES, runProbes, surveyHost } from '@tare/probes';
import { formatBytes, GiB, messageOf, parseSize, type Report } from '@tare/schema';
import { AgentHost, Hub } from '../fleet/support/fleet.ts';
import { Process, stopAll, tareCommand, until } from '../fleet/support/processes.ts';
import { scratchDir } from '../support/tare.ts';

const POLL_MS = 2;
const FULL_BELOW_BYTES = GiB;

const { values } = parseArgs({
  options: {
    jobs: { type: 'string', default: '20' },
    'job-size': { type: 'string', default: '40GiB' },
    out: { type: 'string' },
  },
});
process.env.CUDA_CACHE_PATH = scratchDir();
const [card] = (await surveyHost()).cards;
const deviceId = card.device.id;
const outside = localMachine();
const usedBytes = async () => (await outside.readUsage(deviceId)).usedBytes;

/** The length of each spell in which the card had under 1 GiB free, as another process sees it through NVML. */
async function fullSpellsMs(work: Promise<unknown>) {
  let isRunning = true;
  const ended = work.finally(() => {
    isRunning = false;
  });
  ended.catch(() => {});
  const spells: number[] = [];
  let sinceMs: number | null = null;
  for (; isRunning; await delay(POLL_MS)) {
    const isFull = card.totalBytes - (card.reservedBytes ?? 0) - (await usedBytes()) < FULL_BELOW_BYTES;
    if (!isFull && sinceMs !== null) spells.push(Math.round(performance.now() - sinceMs));
    sinceMs = isFull ? (sinceMs ?? performance.now()) : null;
  }
  await ended;
  return spells;
}

/** A long-running agent's first run, with its reports as the hub's API gives them. */
async function agentRun(): Promise<Report[]> {
  const hub = await Hub.start(['up', '--no-agent']);
  const { joinFile, dataDir } = await hub.enroll(new AgentHost('lab-01'));
  const agent = new Process(tareCommand('agent', '--join', joinFile, '--data', dataDir, '--idle', '0.1s'));
  const spells = await fullSpellsMs(until('the run to end', () => agent.stderr.includes('up to date'), 300));
  await agent.stop();
  console.log(`${card.device.name}: exposure ${spells.reduce((sum, ms) => sum + ms, 0)} ms (${spells.join(' + ')})`);
  const get = (path: string) => fetch(new URL(path, hub.url));
  const { items } = await (await get('/api/v1/reports')).json();
  const reports: Report[] = items.toSorted((a, b) => a.measuredAt.localeCompare(b.measuredAt));
  for (const { id, api, memory, lowerBounds, findings } of reports) {
    const usable = formatBytes(memory.usableBytes);
    const isOnPage = (await (await get(`/reports/${id}`)).text()).includes(usable);
    const largest = `${lowerBounds?.length ? 'at least ' : ''}${formatBytes(memory.largestAllocationBytes)}`;
    const codes = findings.map(({ code }) => code);
    console.log(`${api}: usable ${usable} (${isOnPage ? 'on' : 'NOT ON'} its page), largest ${largest}, [${codes}]`);
  }
  return reports;
}

/** Even steps through the probes of a run: each is an API, a probe, and the seconds into it. */
function momentsIn(reports: Report[], count: number) {
  const probes = reports.flatMap(({ api, probes }) => probes.map(({ name, seconds = 0 }) => ({ api, name, seconds })));
  const stepSeconds = probes.reduce((sum, { seconds }) => sum + seconds, 0) / count;
  const moments = [];
  let nextSeconds = stepSeconds / 2;
  for (const { api, name, seconds } of probes) {
    for (; nextSeconds < seconds; nextSeconds += stepSeconds) moments.push({ api, name, seconds: nextSeconds });
    nextSeconds -= seconds;
  }
  return moments;
}

/**
 * A job ends the run that it meets, so each gets a run of its own, from the probe at its moment on. The job opens the
 * card, asks once for all of its memory, and does not try again.
 */
async function tryJob({ api, name, seconds }, jobBytes: number) {
  // As cold as in the agent's run: a cached cuFFT plan would be made before the moment came.
  process.env.CUDA_CACHE_PATH = scratchDir();
  const names = PROBES.map((probe) => probe.name);
  const fromHere = names.slice(names.indexOf(name === 'largest-allocation' ? 'capacity' : name));
  const job = outside.start('cuda');
  const listing = job.list();
  let reach = () => {};
  const reached = new Promise<void>((resolve) => {
    reach = resolve;
  });
  const run = runProbes({
    apis: [api],
    only: ['context', ...fromHere],
    unattended: true,
    onProgress: ({ probe }) => probe === name && reach(),
  });
  await Promise.all([listing, Promise.race([reached, run]).then(() => delay(seconds * 1000))]);
  const startMs = performance.now();
  const outcome = await job
    .open(0)
    .then(async (device) => ((await device.allocate(jobBytes)) === null ? 'FAILED: refused' : 'ran'))
    .catch((error) => `FAILED: ${messageOf(error)}`);
  const waitMs = Math.round(performance.now() - startMs);
  const [{ findings }] = (await run).reports;
  await job.end();
  await until('the card to empty', async () => (await usedBytes()) <= card.usedBytes + 8 * 2 ** 20);
  const tare = findings.some(({ code }) => code === 'interrupted') ? 'backed off' : 'had finished';
  console.log(`${api} ${name} +${seconds.toFixed(2)} s: the job ${outcome} after ${waitMs} ms, and Tare ${tare}`);
  return outcome === 'ran';
}

try {
  const reports = await agentRun();
  if (values.out) writeFileSync(values.out, JSON.stringify(reports));
  const outcomes = [];
  for (const moment of momentsIn(reports, Number(values.jobs))) {
    outcomes.push(await tryJob(moment, parseSize(values['job-size'])));
  }
  console.log(`${outcomes.filter((hasRun) => !hasRun).length} of ${outcomes.length} jobs failed`);
} finally {
  await Promise.all([stopAll(), outside.close()]);
}
