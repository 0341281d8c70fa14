import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseUsageRecord } from '@tare/schema';
import { listStoredJobs } from '@tare/store';
import type { FakeHost } from '../fake-driver/host.ts';
import { AgentHost, type Hub } from '../fleet/support/fleet.ts';
import { Process, tareCommand, until } from '../fleet/support/processes.ts';

/** Watches often, and never finds a card idle for long enough to probe it. */
const WATCHING = ['--api', 'cuda', '--only', 'inventory', '--idle', '1d', '--heartbeat', '0.3s', '--sample', '50ms'];

/** An agent on a fake host, and what the hub and its spool hold of it. */
export async function watchHost(hub: Hub, name: string, host: FakeHost, ...flags: string[]) {
  const { joinFile, dataDir } = await hub.enroll(new AgentHost(name));
  const args = ['agent', '--join', joinFile, '--data', dataDir];
  const agent = new Process(tareCommand(...args, ...WATCHING, ...flags), host.env);
  const spoolDir = join(dataDir, 'agents', name, 'usage/spool');
  const always = { cardIds: null, fromMs: 0, toMs: Date.now() + 3_600_000 };
  const jobs = () =>
    hub
      .read((store) => listStoredJobs(store, always, { key: 'startedAt', direction: 1, limit: 100 }))
      .filter((job) => job.host === name);
  return {
    name,
    agent,
    args,
    jobs,
    /** Waits until the hub has this many jobs, and this many of them have ended. */
    untilJobs: (count: number, ended = 0) =>
      until(`${count} jobs`, () => jobs().length >= count && jobs().filter((job) => job.endedByMs).length >= ended),
    heartbeat: (isAwaited) =>
      until('the heartbeat', () => [hub.host(name)?.heartbeat].find((heartbeat) => heartbeat && isAwaited(heartbeat))),
    spooled: () =>
      (existsSync(spoolDir) ? readdirSync(spoolDir) : [])
        .filter((file) => file.endsWith('.json'))
        .map((file) => parseUsageRecord(JSON.parse(readFileSync(join(spoolDir, file), 'utf8')))),
  };
}
