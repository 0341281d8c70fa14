// What an agent costs between runs, at its default settings and with its children counted in.
//   npm run bench -- idle-agent [SECONDS] [options of tare agent]
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { AgentHost, Hub } from '../fleet/support/fleet.ts';
import { Process, stopAll, tareCommand, until } from '../fleet/support/processes.ts';
import { cpuSeconds } from './support/process-cost.ts';

const [seconds = '300', ...flags] = process.argv.slice(2);

try {
  const hub = await Hub.start(['coordinator']);
  const { dataDir, joinFile } = await hub.enroll(new AgentHost('idle'));
  const agent = new Process(tareCommand('agent', '--data', dataDir, '--join', joinFile, '--idle', '1s', ...flags));
  await until('the first run to end', () => agent.stderr.includes('up to date'), 600);

  const proc = (name: string) => readFileSync(`/proc/${agent.pid}/${name}`, 'utf8');
  const megabytes = (field: string) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(proc('status'))?.[1]) * 0.001024;

  const secondsBefore = cpuSeconds(agent.pid);
  await sleep(Number(seconds) * 1000);
  const files = readdirSync(`/proc/${agent.pid}/fd`).map((fd) => readlinkSync(`/proc/${agent.pid}/fd/${fd}`));
  const cards = hub.host('idle')?.heartbeat?.cards ?? [];
  console.log({
    seconds: Number(seconds),
    residentMegabytes: megabytes('VmRSS'),
    peakMegabytes: megabytes('VmHWM'),
    percentOfCore: (100 * (cpuSeconds(agent.pid) - secondsBefore)) / Number(seconds),
    openGpuFiles: files.filter((file) => /^\/dev\/(nvidia|dri|kfd)/.test(file)),
    gpuLibraries: [...new Set(proc('maps').match(/lib(cuda|nvidia|OpenCL|vulkan)\S*/g))],
    cards: cards.map(({ device, usedBytes, holders }) => ({ name: device.name, usedBytes, holders: holders.length })),
  });
} finally {
  await stopAll();
}
