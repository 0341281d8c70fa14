import assert from 'node:assert/strict';
import { simulateReport } from '@tare/probes';
import { AgentHost, CARD, Hub } from './fleet.ts';
import { type Process, until } from './processes.ts';

/** A folder whose writes can be made to fail. `users` are the processes that write there. */
export interface Disk {
  dir: string;
  fill(users: number[]): void;
  free(users: number[]): void;
}

const errorsOf = ({ stderr }: Process): string[] =>
  stderr
    .split('\n')
    .filter((line) => line.includes('"level":"error"'))
    .map((line) => JSON.parse(line).msg);

const storedIds = (hub: Hub) => hub.stored().map(({ id }) => id);

/** Fills the disk under the store and the broker. Returns the errors that were logged. */
export async function fillCoordinatorDisk(disk: Disk) {
  const template = await simulateReport(CARD, { host: 'any' });
  const hub = await Hub.start(['coordinator'], { dataDir: disk.dir });
  const machine = await hub.enroll(new AgentHost('lab-01'));
  const agent = machine.startAgent('--heartbeat', '0.2s', '--idle', '1d');
  const accepted = Array.from({ length: 20 }, () => machine.spool(template));
  await until('the first reports', () => machine.spooledCount() === 0);

  const users = () => [hub.process.pid, ...hub.process.childPids('nats-server')];
  disk.fill(users());
  const late = Array.from({ length: 50 }, () => machine.spool(template));
  await hub.process.logs(/cannot (write|save)/);
  await agent.logs(/"level":"error"/);
  assert.equal(machine.spooledCount(), late.length);

  disk.free(users());
  await until('the spool to drain', () => machine.spooledCount() === 0);
  assert.deepEqual(storedIds(hub).sort(), [...accepted, ...late].sort());
  assert.deepEqual([await agent.stop(), await hub.process.stop()], [0, 0]);
  return { coordinator: errorsOf(hub.process), agent: errorsOf(agent) };
}

/** Fills the disk under the spool while the coordinator is away, so that a new report has nowhere to go. */
export async function fillAgentDisk(disk: Disk) {
  const template = await simulateReport(CARD, { host: 'any' });
  const hub = await Hub.start(['coordinator']);
  const machine = await hub.enroll(new AgentHost('lab-01', disk.dir));
  await hub.process.stop();
  const accepted = machine.spool(template);
  machine.setCard({ otherProcessBytes: 2 ** 30 });
  const agent = machine.startAgent('--heartbeat', '0.2s', '--idle', '0.1s', '--only', 'capacity');
  await agent.logs(/to stay idle/);

  disk.fill([agent.pid]);
  machine.setCard({});
  await agent.logs(/cannot write to the spool/);
  assert.equal(machine.spooledCount(), 1);

  disk.free([agent.pid]);
  await until('the new report to reach the disk', () => machine.spooledCount() === 2);
  hub.process.start();
  await until('the spool to drain', () => machine.spooledCount() === 0);
  assert.equal(storedIds(hub).length, 2);
  assert.ok(storedIds(hub).includes(accepted));
  assert.deepEqual([await agent.stop(), await hub.process.stop()], [0, 0]);
  return { agent: errorsOf(agent) };
}
