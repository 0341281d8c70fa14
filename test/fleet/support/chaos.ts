import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { simulateReport } from '@tare/probes';
import { MAX_MESSAGE_BYTES } from '@tare/schema';
import { listHostStatuses } from '@tare/store';
import fc from 'fast-check';
import { AgentHost, CARD } from './fleet.ts';
import { connectAs } from './nats.ts';
import type { Network } from './network.ts';
import { Process, tareCommand, until } from './processes.ts';
import type { Topology } from './topologies.ts';

export interface ChaosOptions {
  topology: Topology;
  agents: number;
  /** Each round spools this many reports on every machine, and strikes while they are under way. */
  reportsPerRound: number;
  rounds: number;
  seed: number;
  /** Half of the machines are cut off for at least this long, starting a third of the way through. */
  partition?: { network: Network; seconds: number };
}

const JUNK = ['', '{"schemaVersion":1,"id":"cut sho', '[]', '\u0000\ufffd', 'x'.repeat(MAX_MESSAGE_BYTES + 1)];

/** Past the agent, which would never send what is over the limit. */
async function publishJunk(machine: AgentHost) {
  const connection = await until('a connection', () => connectAs(machine.join).catch(() => null));
  for (const junk of JUNK) connection.publish(`tare.report.${machine.name}`, junk);
  await connection.drain().catch(() => {});
}

/** A day on which it is not, so that the agents deliver and measure nothing of their own. */
const closedWindow = () => new Date(Date.now() + 3 * 86_400_000).toLocaleDateString('en-US', { weekday: 'short' });

/** Delivers reports through real processes under seeded faults, and throws unless each is stored exactly once. */
export async function runChaos({ topology, agents, reportsPerRound, rounds, seed, partition }: ChaosOptions) {
  const { hub } = topology;
  const template = await simulateReport(CARD, { host: 'any' });
  const machines: AgentHost[] = [];
  const processes: Process[] = [];
  for (let index = 0; index < agents; index++) {
    const machine = await hub.enroll(new AgentHost(`lab-${index}`));
    const enter = (await partition?.network.addMachine(index)) ?? [];
    const args = machine.agentArgs('--window', closedWindow(), '--heartbeat', `${Math.max(0.5, agents / 10)}s`);
    machines.push(machine);
    processes.push(new Process([...enter, ...tareCommand(...args)]));
  }
  await until('every agent', () => hub.read(listHostStatuses).every(({ status }) => status === 'online'));

  const draws = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: rounds * (agents + 2) });
  const draw = (below: number) => (draws.pop() as number) % below;
  const kills = { coordinator: 0, broker: 0, agent: 0 };
  const restart = async (victim: Process) => {
    assert.ok(victim.isRunning, `a process ended by itself: ${victim.stderr.slice(-2000)}`);
    await victim.stop('SIGKILL');
    victim.start();
  };
  const strikes = [
    async () => {
      await restart(hub.process).then(() => hub.started());
      kills.coordinator++;
    },
    async () => {
      await topology.killBroker();
      kills.broker++;
    },
  ];
  const cutOff = machines.map((_, index) => index).filter((index) => index % 2 === 1);
  const storedFromCutOff = () => hub.stored().filter(({ agent }) => Number(agent.slice(4)) % 2 === 1).length;
  const cut = async ({ network, seconds }: NonNullable<typeof partition>) => {
    for (const index of cutOff) network.cut(index);
    await sleep(seconds * 500);
    const halfway = storedFromCutOff();
    await sleep(seconds * 500);
    const [atEnd, waiting] = [storedFromCutOff(), machines[1]?.spooledCount()];
    for (const index of cutOff) network.heal(index);
    return atEnd === halfway && waiting !== 0;
  };

  const storedCount = () =>
    hub.read(({ sqlite }) => sqlite.prepare('select count(*) from reports').pluck().get() as number);
  const startMs = performance.now();
  const expected: string[] = [];
  const firstStrike = draw(2);
  let partitionHeld: Promise<boolean> | undefined;
  for (let round = 0; round < rounds; round++) {
    if (partition && round === Math.floor(rounds / 3)) partitionHeld = cut(partition);
    const storedBefore = storedCount();
    await publishJunk(machines[round % agents] as AgentHost);
    for (const machine of machines) {
      for (let count = 0; count < reportsPerRound; count++) expected.push(`${machine.name} ${machine.spool(template)}`);
    }
    machines[round % agents]?.spoolText(JUNK[1 + (round % 4)] as string);
    await until('reports to flow', () => storedCount() > storedBefore);
    await sleep(draw(agents * 20));
    const victims = processes.filter((_, index) => draw(10) === 0 || index === round % agents);
    kills.agent += victims.length;
    const strike =
      round === Math.floor(rounds / 2)
        ? topology.wipeBroker
        : strikes[(firstStrike + kills.coordinator + kills.broker) % 2];
    await Promise.all([strike?.(), ...victims.map(restart)]);
  }
  assert.notEqual(await partitionHeld, false, 'the partition did not hold reports back');
  await until('every spool to drain', () => machines.every((machine) => machine.spooledCount() === 0), 300);

  const stored = hub.stored().map(({ agent, id }) => `${agent} ${id}`);
  assert.deepEqual(stored.sort(), expected.sort());
  assert.equal(
    hub.read(({ sqlite }) => sqlite.pragma('integrity_check', { simple: true })),
    'ok',
  );
  for (const each of [hub.process, ...processes]) assert.ok(each.isRunning, each.stderr.slice(-2000));
  const seconds = Math.round((performance.now() - startMs) / 1000);
  return { spooled: expected.length, stored: stored.length, kills, rejects: hub.rejects(), seconds };
}
