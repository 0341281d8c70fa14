import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jetstream } from '@nats-io/jetstream';
import { connect, headers, type NatsConnection } from '@nats-io/transport-node';
import { connectAgent, createCredential, formatJoinFile } from '@tare/bus';
import { simulateReport } from '@tare/probes';
import { MAX_MESSAGE_BYTES, type Report } from '@tare/schema';
import { findReport } from '@tare/store';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { recordingLog } from '../support/log.ts';
import { scratchDir } from '../support/tare.ts';
import { AgentHost, CARD, Hub } from './support/fleet.ts';
import { connectAs, makeCertificate, startOnShippedConfig } from './support/nats.ts';
import { stopAll, until } from './support/processes.ts';

let hub: Hub;
let report: Report;
beforeAll(async () => {
  hub = await Hub.start(['coordinator']);
  report = await simulateReport(CARD, { host: 'victim' });
  await hub.enroll(new AgentHost('victim'));
  await hub.process.logs(/taking reports/);
});
afterAll(stopAll);

/** A broker reads its new list of users a moment after it is told to. */
const admitted = (machine: AgentHost) => until('a connection', () => connectAs(machine.join).catch(() => null));
const connectNew = async (name: string) => admitted(await hub.enroll(new AgentHost(name)));

function refusalsOf(connection: NatsConnection) {
  const refusals: string[] = [];
  (async () => {
    for await (const status of connection.status()) if (status.type === 'error') refusals.push(status.error.message);
  })();
  return refusals;
}

test('no credential, and one that was never enrolled, are refused', async () => {
  await expect(connect({ servers: hub.natsUrls })).rejects.toThrow(/Authorization/);
  const stranger = { name: 'victim', urls: hub.natsUrls, seed: createCredential().seed };
  await expect(connectAs(stranger)).rejects.toThrow(/Authorization/);
});

test("an agent that is refused again and again takes one line of the hub's log", async () => {
  const [insistent, last] = [createCredential(), createCredential()];
  for (const { seed } of [insistent, insistent, insistent, last]) {
    await expect(connectAs({ name: 'any', urls: hub.natsUrls, seed })).rejects.toThrow(/Authorization/);
  }
  await hub.process.logs(new RegExp(last.publicKey));
  expect(hub.process.stderr.match(new RegExp(insistent.publicKey, 'g'))).toHaveLength(1);
});

test('revoking cuts a live connection, and the agent says why it keeps its reports', async () => {
  const machine = await hub.enroll(new AgentHost('leaver'));
  const connection = await admitted(machine);
  expect((await hub.tare('revoke', 'leaver')).status).toBe(0);
  await connection.closed();
  await expect(connectAs(machine.join)).rejects.toThrow(/Authorization/);

  machine.spool(report);
  await machine.startAgent('--idle', '1d').logs(/refuses this credential: leaver was revoked/);
  expect(machine.spooledCount()).toBe(1);
  expect(hub.stored().filter(({ agent }) => agent === 'leaver')).toEqual([]);
  expect(hub.host('leaver')?.status).toBe('revoked');
});

test('enrolling again takes --replace, which ends the old join file', async () => {
  const machine = await hub.enroll(new AgentHost('twice'));
  const [old, connection] = [machine.join, await admitted(machine)];
  expect((await hub.tare('enroll', 'twice', '--out', machine.joinFile)).status).toBe(2);
  expect(machine.join).toEqual(old);
  expect((await hub.tare('enroll', 'twice', '--out', machine.joinFile, '--replace')).status).toBe(0);
  await connection.closed();
  await expect(connectAs(old)).rejects.toThrow(/Authorization/);
  await (await admitted(machine)).close();
});

test("an agent can neither write nor read another's subjects, nor reach JetStream's API", async () => {
  const connection = await connectNew('neighbour');
  const refusals = refusalsOf(connection);
  const written = ['tare.report.victim', 'tare.heartbeat.victim', '_INBOX_victim.notice', '$JS.API.STREAM.LIST'];
  const read = ['_INBOX_victim.>', 'tare.report.*', '>'];
  for (const subject of written) connection.publish(subject, JSON.stringify(report));
  for (const subject of read) connection.subscribe(subject, { callback: () => {} });
  await until('each refusal', () => refusals.length === written.length + read.length);
  expect(refusals).toEqual([...written, ...read].map((subject) => expect.stringContaining(`"${subject}"`)));
  await connection.close();
  expect(hub.host('victim')?.status).toBe('new');
});

test("what the broker answers on another agent's subjects counts for nothing", async () => {
  const small = await Hub.start(['coordinator', '--rate-limit', '5']);
  const [sender, other] = [await small.enroll(new AgentHost('sender')), await small.enroll(new AgentHost('other'))];
  await small.process.logs(/taking reports/);
  const connection = await admitted(sender);
  const refused = headers();
  refused.set('Nats-Expected-Stream', 'none');
  for (const reply of ['tare.report.other', 'tare.heartbeat.other']) {
    for (let count = 0; count < 10; count++) {
      connection.publish('tare.report.sender', 'junk', { reply, headers: count % 2 ? refused : undefined });
    }
  }
  await connection.drain();
  await until("the sender's own rejects", () => small.rejects().length > 0);

  const ids = Array.from({ length: 5 }, () => other.spool(report));
  expect((await other.runAgent('--flush')).status).toBe(0);
  expect(
    small
      .stored()
      .map(({ id }) => id)
      .sort(),
  ).toEqual(ids.sort());
  expect(small.rejects().filter(({ agent }) => agent !== 'sender')).toEqual([]);
  expect(small.host('other')?.status).toBe('new');
});

test("an answer of the broker's is no notice to an agent", async () => {
  const machine = await hub.enroll(new AgentHost('listener'));
  const [own, sender] = [await admitted(machine), await connectNew('talker')];
  const link = connectAgent(machine.join, recordingLog());
  const notices: string[] = [];
  link.onNotice(({ type }) => notices.push(type));
  const arrived = own.subscribe('_INBOX_listener.notice', { max: 1 });
  await Promise.all([own.flush(), until('the link', () => notices.length > 0)]);
  await link.sendReport('first.json', Buffer.from(JSON.stringify({ ...report, id: 'first' })));
  await until('the receipt', () => arrived.getReceived() === 1 && notices.length === 2);

  const answer = own.subscribe('_INBOX_listener.notice', { max: 1 });
  await own.flush();
  sender.publish('tare.report.talker', JSON.stringify(report), { reply: '_INBOX_listener.notice' });
  await until("the broker's answer", () => answer.getReceived() === 1);
  await Promise.all([link.close(), own.close(), sender.close()]);
  expect(notices).toEqual(['ready', 'receipts']);
});

test("a host that a payload claims counts for nothing, and a newer agent's fields are kept", async () => {
  const connection = await connectNew('forger');
  const forged = { ...report, id: 'forged', later: { field: 1 } };
  await jetstream(connection).publish('tare.report.forger', JSON.stringify(forged));
  const stored = await until('the report', () => hub.read((store) => findReport(store, 'forged')));
  expect(stored).toMatchObject({
    agent: 'forger',
    host: 'forger',
    report: { host: { name: 'forger' }, later: { field: 1 } },
  });
  expect(hub.stored().filter(({ host }) => host === 'victim')).toEqual([]);
  await connection.close();
});

test('a message over the limit is a visible reject, and the broker takes none of twice that', async () => {
  const connection = await connectNew('large');
  await jetstream(connection).publish('tare.report.large', 'x'.repeat(MAX_MESSAGE_BYTES + 1));
  await until('the reject', () => hub.rejects().length > 0);
  expect((await hub.tare('rejects')).stdout).toMatch(/large +262145 bytes is over the limit of 256 KiB/);
  expect(connection.info?.max_payload).toBe(2 * MAX_MESSAGE_BYTES);
  await connection.close();
});

test("a name cannot change the broker's config", async () => {
  const config = () =>
    ['server.conf', 'users.conf'].map((name) => readFileSync(join(hub.dataDir, 'nats', name), 'utf8'));
  const [before, out] = [config(), join(scratchDir(), 'join')];
  const names = ['a"}]\nno_auth_user: "a', '>', 'victim.*', '$HOME'];
  const runs = await Promise.all(names.map((name) => hub.tare('enroll', name, '--out', out)));
  for (const run of runs)
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining('not an agent name') });
  expect(config()).toEqual(before);
  expect(existsSync(out)).toBe(false);
});

test('with TLS an agent delivers, and refuses a broker whose certificate it was not given', async () => {
  const { certFile, keyFile } = makeCertificate();
  const secure = await Hub.start(['coordinator', '--tls-cert', certFile, '--tls-key', keyFile]);
  const machine = await secure.enroll(new AgentHost('lab-01'));
  const id = machine.spool(report);
  expect(machine.join.urls).toEqual([expect.stringMatching(/^tls:/)]);
  expect((await machine.runAgent('--flush')).status).toBe(0);
  expect(secure.stored()).toMatchObject([{ id }]);

  const good = machine.join;
  const refuses = async (changes: object, cause: RegExp) => {
    writeFileSync(machine.joinFile, formatJoinFile({ ...good, ...changes }));
    const agent = machine.startAgent('--idle', '1d');
    await agent.logs(cause);
    await agent.stop();
  };
  await refuses({ ca: readFileSync(makeCertificate().certFile, 'utf8') }, /cannot reach the broker.*certificate/);
  await refuses({ urls: hub.natsUrls.map((url) => url.replace('nats:', 'tls:')) }, /cannot reach the broker.*tls'/i);
});

test('on a server of your own, enrolling and revoking go through --nats-reload', async () => {
  const { hub: external } = await startOnShippedConfig('single.conf');
  const machine = await external.enroll(new AgentHost('lab-01'));
  const id = machine.spool(report);
  expect((await machine.runAgent('--flush')).status).toBe(0);
  expect(external.stored()).toMatchObject([{ id }]);
  const connection = await admitted(machine);
  await external.tare('revoke', 'lab-01');
  await connection.closed();
});
