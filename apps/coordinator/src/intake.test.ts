import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { AgentNotice, Delivery } from '@tare/schema';
import { addAgent, findReport, listHosts, listRejects, openDatabase, readReportJson, revokeAgent } from '@tare/store';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { recordingLog } from '../../../test/support/log.ts';
import { scratchDir } from '../../../test/support/tare.ts';
import { Intake } from './intake.ts';

const NOW_MS = Date.parse('2026-06-01T12:00:00Z');
const HOUR_MS = 3_600_000;
const iso = (ms: number) => new Date(ms).toISOString();

function start(reportsPerMinute = 1000) {
  const store = openDatabase(scratchDir());
  for (const name of ['a', 'b']) addAgent(store, { name, publicKey: 'key', local: false });
  const notices: [string, AgentNotice][] = [];
  const notify = (agent: string, notice: AgentNotice) => {
    expect(store.sqlite.inTransaction, 'a notice before the commit').toBe(false);
    notices.push([agent, notice]);
  };
  return { store, notices, intake: new Intake({ store, reportsPerMinute, notify, log: recordingLog() }) };
}

function message(agent: string, key: string, value: unknown): Delivery {
  return { agent, key, body: Buffer.from(JSON.stringify(value)), sentAtMs: NOW_MS, arrivedAtMs: NOW_MS };
}

const report = (agent: string, id: string, fields = {}) =>
  message(agent, id, {
    schemaVersion: 1,
    id,
    measuredAt: iso(NOW_MS),
    source: 'measured',
    device: { id: 'card' },
    ...fields,
  });

const stored = (key: string) => ({ key, rejection: null });

test('a bad message costs its batch nothing, and a repeat gets its receipt again', async () => {
  const { store, intake, notices } = start();
  await intake.takeReports([report('a', '1'), report('a', '2', { device: null }), report('a', '1'), report('b', '1')]);
  const rejection = expect.stringMatching(/not a valid report \(device/);
  expect(notices).toEqual([
    ['a', { type: 'receipts', receipts: [stored('1'), { key: '2', rejection }, stored('1')] }],
    ['b', { type: 'receipts', receipts: [stored('1')] }],
  ]);
  expect(store.sqlite.prepare('select agent from reports').pluck().all().sort()).toEqual(['a', 'b']);
  expect(listRejects(store)).toMatchObject([{ agent: 'a', reason: rejection }]);
});

test('a newer format gets no receipt, and one reject however often it comes', async () => {
  const { store, intake, notices } = start();
  const batch = [report('a', '1', { schemaVersion: 2 }), report('a', '2'), report('a', '3', { schemaVersion: 2 })];
  for (let round = 0; round < 3; round++) await intake.takeReports(batch);
  const reason = expect.stringMatching(/version 2 need a newer Tare on the hub/);
  expect(notices.slice(-2)).toEqual([
    ['a', { type: 'receipts', receipts: [stored('2')] }],
    ['a', { type: 'deferred', reason, tooNewKeys: ['1', '3'] }],
  ]);
  expect(listRejects(store)).toMatchObject([{ reason }]);
});

test("a newer agent's choices are stored, and nesting only as deep as an import takes", async () => {
  const { store, intake } = start();
  const choices = { api: 'LevelZero', device: { id: 'card', kind: 'npu' }, probes: [{ name: 'p', status: 'partial' }] };
  const nested = (levels: number) => ({ extra: JSON.parse('['.repeat(levels) + ']'.repeat(levels)) });
  await intake.takeReports([report('a', '1', { ...choices, ...nested(499) }), report('a', '2', nested(500))]);
  expect(findReport(store, '1')?.report).toMatchObject(choices);
  expect(listRejects(store)).toMatchObject([{ reason: 'nested more than 500 levels deep' }]);
});

test("no agent's report passes for a reference result", async () => {
  const { store, intake } = start();
  await intake.takeReports([report('a', '1', { source: 'reference' })]);
  expect([findReport(store, '1'), listRejects(store)[0]?.reason]).toEqual([
    null,
    expect.stringMatching(/ship with Tare/),
  ]);
});

test('any junk is a reject, and only the latest hundred of one agent are kept', async () => {
  const { store, intake } = start();
  const junk = fc.sample(
    fc.oneof(
      fc.uint8Array(),
      fc.json().map((text) => Buffer.from(text)),
    ),
    300,
  );
  const deep = Buffer.from(
    report('b', 'deep')
      .body.toString()
      .replace(/}$/, `,"x":${'['.repeat(1e5)}${']'.repeat(1e5)}}`),
  );
  await intake.takeReports([{ ...message('b', 'k', null), body: deep }]);
  expect(
    await intake.takeReports([...junk.map((body) => ({ ...message('a', 'k', null), body })), report('a', 'good')]),
  ).toBe(true);
  expect([listRejects(store, { agent: 'a', limit: 500 }).length, listRejects(store, { agent: 'b' }).length]).toEqual([
    100, 1,
  ]);
  expect(findReport(store, 'good')).not.toBeNull();
});

test('reports over the rate get no receipt, so their agent keeps them, and no other agent suffers', async () => {
  const { store, intake, notices } = start(2);
  await intake.takeReports([...['1', '2', '3', '4'].map((id) => report('a', id)), report('b', '5')]);
  expect(notices).toEqual([
    ['a', { type: 'receipts', receipts: [stored('1'), stored('2')] }],
    ['a', { type: 'deferred', reason: 'over the limit of 2 reports a minute from one agent' }],
    ['b', { type: 'receipts', receipts: [stored('5')] }],
  ]);
  expect([findReport(store, '3'), listRejects(store).length]).toEqual([null, 1]);
});

test('what a revoked agent still had in the broker is not stored', async () => {
  const { store, intake } = start();
  revokeAgent(store, 'a');
  await intake.takeReports([report('a', '1')]);
  expect([findReport(store, '1'), listRejects(store)[0]?.reason]).toEqual([
    null,
    'the agent is revoked, or not enrolled',
  ]);
});

test("another process's write is waited for without stopping the thread", async () => {
  const { store, intake, notices } = start();
  const other = openDatabase(dirname(store.path));
  other.sqlite.exec('begin immediate');
  intake.takeHeartbeat(message('b', 'k', null));
  const [taking, hearing] = [intake.takeReports([report('a', '1')]), intake.commitHeartbeats()];
  await setImmediate();
  expect(notices).toEqual([]);
  other.sqlite.exec('commit');
  expect([await taking, await hearing]).toEqual([true, new Set(['b'])]);
  expect(notices).toEqual([['a', { type: 'receipts', receipts: [stored('1')] }]]);
});

test('a write that outlasts the wait leaves the reports with their agent', async () => {
  const { store, intake, notices } = start();
  store.sqlite.pragma('busy_timeout = 20');
  openDatabase(dirname(store.path)).sqlite.exec('begin immediate');
  expect(await intake.takeReports([report('a', '1')])).toBe(false);
  expect(notices).toEqual([['a', { type: 'deferred', reason: 'database is locked' }]]);
  expect(store.sqlite.pragma('busy_timeout', { simple: true })).toBe(20);
});

test('a full database gives no receipt and no reject', async () => {
  const { store, intake, notices } = start();
  store.sqlite.pragma('max_page_count = 1');
  const batch = Array.from({ length: 200 }, (_, index) => report('a', `${index}`));
  expect(await intake.takeReports(batch)).toBe(false);
  expect(notices).toEqual([['a', { type: 'deferred', reason: 'database or disk is full' }]]);
  store.sqlite.pragma('max_page_count = 100000');
  expect([await intake.takeReports(batch), listRejects(store)]).toEqual([true, []]);
});

test.each([
  ['a clock a year ahead', 8760, -2, -2],
  ['a clock ten years behind', -87_600, -2, -2],
  ['a right clock and a week in the spool', 0, -168, -168],
  ['a clock that was ahead and has been set since', 0, 8760, 0],
  ['a clock that has jumped ahead since', 8760, -8762, -2],
  ['a clock that has fallen back since', -8760, 8758, -2],
])('with %s a report gets its true date', async (_case, skewHours, ageHours, expectedHours) => {
  const { store, intake } = start();
  const sentAtMs = NOW_MS + skewHours * HOUR_MS;
  await intake.takeReports([{ ...report('a', '1', { measuredAt: iso(sentAtMs + ageHours * HOUR_MS) }), sentAtMs }]);
  expect(findReport(store, '1')?.report.measuredAt).toBe(iso(NOW_MS + expectedHours * HOUR_MS));
});

test('an age counts for more than any clock', async () => {
  const { store, intake } = start();
  const claims = ['2001-01-01T00:00:00.000Z', '2099-01-01T00:00:00.000Z', iso(NOW_MS - HOUR_MS - 500)];
  await intake.takeReports(
    claims.map((measuredAt, id) => ({ ...report('a', `${id}`, { measuredAt }), ageMs: HOUR_MS })),
  );
  expect(claims.map((_, id) => findReport(store, `${id}`)?.report)).toMatchObject([
    { measuredAt: iso(NOW_MS - HOUR_MS), claimedMeasuredAt: claims[0] },
    { measuredAt: iso(NOW_MS - HOUR_MS), claimedMeasuredAt: claims[1] },
    { measuredAt: claims[2] },
  ]);
});

test.each([
  ['spooled under a clock that was ahead', [9000, 9000], [9001, 9001], [-1, -1]],
  ['spooled under a clock that had lost its date', [-3, -3], [-200_001, -200_001], [-200_000, -200_000]],
  ['dated ahead before a sound one', [-3, 9000], [-2, 9000], [-1, -1]],
  ['dated ahead between sound ones', [-3, -3], [-2, 9000], [-1, -1]],
  ['dated ahead after sound ones', [-3, -3], [-2, -2], [-1, 9000]],
])('with no age, reports that were %s keep their order', async (_case, ...spooledAndClaimedHours) => {
  const { store, intake } = start();
  const deliveries = spooledAndClaimedHours.map(([spooled, claimed], id) => ({
    ...report('a', `${id}`, { measuredAt: iso(NOW_MS + claimed * HOUR_MS) }),
    key: `${NOW_MS + spooled * HOUR_MS}-x.json`,
  }));
  await intake.takeReports(deliveries.toSorted((a, b) => a.key.localeCompare(b.key)));
  const dates = ['0', '1', '2'].map((id) => findReport(store, id)?.report.measuredAt);
  expect([...new Set([...dates, iso(NOW_MS + 1)])].sort()).toEqual([...dates, iso(NOW_MS + 1)]);
});

function heartbeat(agent: string, atMs: number, hostname: string, cardIds: string[]) {
  const cards = cardIds.map((id) => ({ device: { id }, holders: [], occupancy: 'idle' }));
  const fields = { version: '1', sentAt: iso(atMs + HOUR_MS), intervalSeconds: 60, activity: '', spooledReports: 0 };
  return { ...message(agent, '', { ...fields, host: { name: hostname }, cards }), arrivedAtMs: atMs };
}

test("a host is online, then stale, then gone, by the coordinator's clock", async () => {
  const { store, intake } = start();
  intake.takeHeartbeat(heartbeat('a', NOW_MS, 'a', []));
  await intake.commitHeartbeats();
  const statusAfter = (hours: number) => listHosts(store, NOW_MS + hours * HOUR_MS)[0]?.status;
  expect([0.05, 0.06, 24, 25].map(statusAfter)).toEqual(['online', 'stale', 'stale', 'gone']);
  expect(listHosts(store)).toMatchObject([{ clockSkewSeconds: 3600 }, { status: 'new' }]);
});

test('a renamed host stays one host, and a card that moves keeps one history', async () => {
  const { store, intake } = start();
  const id = 'GPU-0a0a0a0a-0000-4000-8000-000000000001';
  for (const beat of [
    heartbeat('a', NOW_MS, 'old', [id]),
    heartbeat('a', NOW_MS + 1, 'new', [id, 'pci-1']),
    heartbeat('b', NOW_MS + HOUR_MS, 'b', [id, 'pci-1']),
  ]) {
    intake.takeHeartbeat(beat);
    await intake.commitHeartbeats();
  }
  expect(listHosts(store, NOW_MS + HOUR_MS)).toMatchObject([
    { name: 'a', heartbeat: { host: { name: 'new' }, cards: [{ device: { id: 'pci-1' } }] } },
    { name: 'b', heartbeat: { cards: [{ device: { id } }, { device: { id: 'pci-1' } }] } },
  ]);
  await intake.takeReports([report('a', '1', { device: { id } }), report('b', '2', { device: { id } })]);
  expect(findReport(store, '1')?.deviceKey).toBe(findReport(store, '2')?.deviceKey);
});

test('a message is stored as it came only if it names its sender and is one line', async () => {
  const { store, intake } = start();
  const filed = report('a', '1', { host: { name: 'a', hostname: 'box' } });
  const forged = report('a', '2', { host: { name: 'b', hostname: 'box' } });
  const spread = report('a', '3', { host: { name: 'a', hostname: 'box' } });
  await intake.takeReports([filed, forged, { ...spread, body: Buffer.from(`${spread.body}`.replace(',', ',\n')) }]);
  const jsons = [1, 2, 3].map((seq) => readReportJson(store, seq).json);
  expect(jsons[0]).toBe(`${filed.body}`);
  expect(jsons.map((json) => [JSON.parse(json).host.name, json.includes('\n')])).toEqual(Array(3).fill(['a', false]));
});
