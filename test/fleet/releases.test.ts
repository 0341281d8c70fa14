import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { jetstream } from '@nats-io/jetstream';
import { headers } from '@nats-io/transport-node';
import { simulateReport } from '@tare/probes';
import { findReport } from '@tare/store';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { AgentHost, CARD, Hub } from './support/fleet.ts';
import { connectAs } from './support/nats.ts';
import { stopAll, until } from './support/processes.ts';

/** Recorded at the broker from 0.1.0's `agent --once` on a simulated card, with the host's name and kernel replaced. */
const [REPORT, , HEARTBEAT] = readFileSync(new URL('support/agent-0.1.0.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

let hub: Hub;
beforeAll(async () => {
  hub = await Hub.start(['coordinator']);
  await hub.process.logs(/taking reports/);
});
afterAll(stopAll);

test('what a 0.1.0 agent sends is stored, and answered in the notices that it knows', async () => {
  const machine = await hub.enroll(new AgentHost('lab-01'));
  const connection = await until('a connection', () => connectAs(machine.join).catch(() => null));
  const notices = [];
  connection.subscribe('_INBOX_lab-01.notice', { callback: (_, message) => void notices.push(message.json()) });
  const noticeOf = (type: string) => until(type, () => notices.find((notice) => notice.type === type));
  const sendReport = (changes = {}) => {
    const envelope = headers();
    for (const [name, value] of Object.entries(REPORT.headers)) envelope.set(name, value);
    const body = JSON.stringify({ ...REPORT.body, ...changes });
    return jetstream(connection).publish(REPORT.subject, body, { headers: envelope });
  };

  // With no receipt it keeps a report, and shows the reason.
  await sendReport({ schemaVersion: 2 });
  expect(await noticeOf('deferred')).toMatchObject({ reason: expect.stringContaining('newer Tare') });
  expect(notices.filter(({ type }) => type === 'receipts')).toEqual([]);

  await sendReport();
  expect((await noticeOf('receipts')).receipts).toEqual([{ key: REPORT.headers['Tare-Key'], rejection: null }]);
  const { measuredAt, ...sent } = REPORT.body;
  const { report } = hub.read((store) => findReport(store, sent.id));
  expect([report, report.claimedMeasuredAt ?? report.measuredAt]).toMatchObject([sent, measuredAt]);

  connection.publish(HEARTBEAT.subject, JSON.stringify(HEARTBEAT.body));
  await until('the heartbeat', () => hub.host('lab-01')?.status === 'online');
  expect(hub.host('lab-01')?.heartbeat).toMatchObject(HEARTBEAT.body);

  await hub.tare('request', 'lab-01', '--only', 'capacity');
  expect((await noticeOf('request')).request).toEqual({ id: expect.any(String), probes: ['capacity'] });
  await connection.close();
});

test('150 reports of a newer format stay in the spool, hold up no other, and everyone says why', async () => {
  const machine = await hub.enroll(new AgentHost('ahead'));
  const report = await simulateReport(CARD, { host: 'ahead' });
  for (let count = 0; count < 150; count++) machine.spool({ ...report, schemaVersion: 2 });
  const id = machine.spool(report);
  const why = /version 2 need a newer Tare on the hub/;
  expect(await machine.runAgent('--flush')).toMatchObject({ status: 1, stderr: expect.stringMatching(why) });
  expect(hub.stored()).toContainEqual(expect.objectContaining({ id }));

  const agent = machine.startAgent('--heartbeat', '0.2s', '--idle', '1d');
  await until('the reason in a heartbeat', () => why.test(hub.host('ahead')?.problem ?? ''));
  await agent.stop();
  expect([machine.spooledCount(), readdirSync(join(machine.spoolDir, '../rejected'))]).toEqual([150, []]);
  expect(hub.rejects().filter(({ agent }) => agent === 'ahead')).toMatchObject([
    { reason: expect.stringMatching(why) },
  ]);
});
