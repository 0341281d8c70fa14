// What an agent at its default settings makes of PyTorch jobs on this machine's one NVIDIA card, and what it costs them.
// It needs python3 with torch, and exits 1 if a figure misses its limit. Run by root, it starts the agent as nobody.
//   npm run bench -- busy-agent [--speed-rounds 3]

import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { localMachine } from '@tare/gpu';
import { MiB } from '@tare/schema';
import { listStoredJobs } from '@tare/store';
import { AgentHost, Hub } from '../fleet/support/fleet.ts';
import { Process, stopAll, tareCommand, until } from '../fleet/support/processes.ts';
import { childrenOf, cpuSeconds, residentMegabytes } from './support/process-cost.ts';

const JOB = fileURLToPath(new URL('../../../test/bench/support/torch-job.py', import.meta.url));
const SAMPLE_SECONDS = 5;
const POLL_MS = 50;
const ROUND_SECONDS = 10;
const NOBODY = 65_534;

const { values } = parseArgs({ options: { 'speed-rounds': { type: 'string', default: '3' } } });
const startJob = (gibibytes: number, seconds: number) => new Process(['python3', JOB, `${gibibytes}`, `${seconds}`]);

function check(what: string, value: number, limit: number) {
  const holds = Math.abs(value) <= limit;
  console.log(`${holds ? 'ok    ' : 'MISSED'} ${what}: ${value.toFixed(2)} (limit ${limit})`);
  if (!holds) process.exitCode = 1;
}

function agentCommand({ joinFile, dataDir }: AgentHost) {
  const command = tareCommand('agent', '--join', joinFile, '--data', dataDir);
  if (process.getuid() !== 0) return command;
  chmodSync(dirname(dataDir), 0o755);
  execFileSync('chown', ['-R', `${NOBODY}`, dataDir, dirname(joinFile)]);
  return ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups', ...command];
}

/** Starts an agent, and waits for its first look at the APIs to end. */
async function startAgent(machine: AgentHost) {
  const agent = new Process(agentCommand(machine));
  await agent.logs(/waiting for/);
  return agent;
}

/** Runs the three jobs. NVML, read from here every 50 ms, gives their true times and peaks. */
async function followJobs(agent: Process) {
  const outside = localMachine();
  const [{ device }] = await outside.readCards();
  const truth = new Map<number, { startMs: number; endMs: number; peakBytes: number }>();
  const finish = (job: Process) => until('a job to end', () => !job.isRunning);
  let isRunning = true;
  const work = (async () => {
    const first = startJob(12, 24);
    await delay(12_000);
    await Promise.all([finish(first), finish(startJob(32, 24))]);
    await finish(startJob(4, 18));
  })().finally(() => {
    isRunning = false;
  });
  const costs = { busy: { seconds: 0, cpuSeconds: 0 }, idle: { seconds: 0, cpuSeconds: 0 } };
  let last = { seconds: performance.now() / 1000, cpuSeconds: cpuSeconds(agent.pid) };
  let peakMegabytes = 0;
  for (; isRunning; await delay(POLL_MS)) {
    const { holders } = await outside.readUsage(device.id);
    for (const { pid, bytes } of holders) {
      const { startMs = Date.now(), peakBytes = 0 } = truth.get(pid) ?? {};
      truth.set(pid, { startMs, endMs: Date.now(), peakBytes: Math.max(peakBytes, bytes) });
    }
    const now = { seconds: performance.now() / 1000, cpuSeconds: cpuSeconds(agent.pid) };
    const cost = holders.length > 0 ? costs.busy : costs.idle;
    cost.seconds += now.seconds - last.seconds;
    cost.cpuSeconds += now.cpuSeconds - last.cpuSeconds;
    last = now;
    peakMegabytes = Math.max(peakMegabytes, residentMegabytes(agent.pid));
  }
  const percentOf = (cost: typeof last) => (100 * cost.cpuSeconds) / cost.seconds;
  check('the most that the agent and its children held (MB)', peakMegabytes, 150);
  check(`their share of a core in the ${costs.busy.seconds.toFixed(0)} s of a busy card (%)`, percentOf(costs.busy), 1);
  console.log(`In the ${costs.idle.seconds.toFixed(0)} s between jobs it was ${percentOf(costs.idle).toFixed(2)}%`);
  await Promise.all([work, outside.close()]);
  return [...truth.values()];
}

function compareJobs(hub: Hub, truth: Awaited<ReturnType<typeof followJobs>>) {
  const always = { cardIds: null, fromMs: 0, toMs: Date.now() };
  const jobs = hub.read((store) => listStoredJobs(store, always, { key: 'startedAt', direction: 1, limit: 100 }));
  check('jobs that NVML showed, less three', truth.length - 3, 0);
  check('jobs that came back, less three', jobs.length - 3, 0);
  for (const [index, { startMs, endMs, peakBytes }] of truth.entries()) {
    const job = jobs[index] ?? {};
    console.log(`${job.process} of ${job.user}: ${job.peakBytes / MiB} MiB, and ${peakBytes / MiB} MiB by NVML`);
    check('  its peak is off by (%)', 100 * (job.peakBytes / peakBytes - 1), 2);
    check('  its start (s)', (job.startedAtMs - startMs) / 1000, 2 * SAMPLE_SECONDS);
    check('  its end (s)', ((job.endedByMs ? job.lastSeenMs : Infinity) - endMs) / 1000, 2 * SAMPLE_SECONDS);
  }
}

/** One job's steps a second, in turns without and with an agent. It begins and ends without, so a drift cancels out. */
async function compareSpeeds(machine: AgentHost, rounds: number) {
  const job = startJob(0, 3600);
  await until('the first step', () => job.stdout);
  await delay(5000);
  const stepsPerSecond = async () => {
    const fromMs = Date.now();
    await delay(ROUND_SECONDS * 1000);
    const endsMs = job.stdout
      .split('\n')
      .map(Number)
      .filter((endMs) => endMs > fromMs);
    return (1000 * (endsMs.length - 1)) / (endsMs.at(-1) - endsMs[0]);
  };
  const [without, beside] = [[await stepsPerSecond()], []];
  for (let round = 0; round < rounds; round++) {
    const agent = await startAgent(machine);
    beside.push(await stepsPerSecond());
    await agent.stop();
    without.push(await stepsPerSecond());
  }
  await job.stop();
  const mean = (rates: number[]) => rates.reduce((sum, rate) => sum + rate) / rates.length;
  console.log('steps a second:', { without, beside });
  check("the job's speed changes by (%)", 100 * (mean(beside) / mean(without) - 1), 1);
}

try {
  const hub = await Hub.start(['up', '--no-agent']);
  const machine = await hub.enroll(new AgentHost('lab-01'));
  const agent = await startAgent(machine);
  const truth = await followJobs(agent);
  await delay(SAMPLE_SECONDS * 1000 + 1000);
  await until("the monitor's child to end", () => childrenOf(agent.pid).length === 0, SAMPLE_SECONDS);
  const { device, findings } = hub.host('lab-01').heartbeat.cards[0];
  console.log(`${device.name}, driver ${device.driver}, findings:`, findings);
  await agent.stop();
  compareJobs(hub, truth);
  if (Number(values['speed-rounds']) > 0) await compareSpeeds(machine, Number(values['speed-rounds']));
} finally {
  await stopAll();
}
