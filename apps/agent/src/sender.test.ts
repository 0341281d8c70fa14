import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AgentLink, type AgentNotice, parseReport } from '@tare/schema';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { recordingLog } from '../../../test/support/log.ts';
import { scratchDir } from '../../../test/support/tare.ts';
import { Sender } from './sender.ts';
import { Spool } from './spool.ts';
import { USAGE_RECORDS } from './spool-kind.ts';

const report = parseReport({
  schemaVersion: 1,
  id: 'r',
  measuredAt: '2026-01-01T00:00:00Z',
  source: 'simulated',
  device: { id: 'card' },
});

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function start() {
  const [dir, log, sent] = [scratchDir(), recordingLog(), [] as string[]];
  const listeners: ((notice: AgentNotice) => void)[] = [];
  const link = {
    sendReport: async (key: string) => void sent.push(key),
    onNotice: listeners.push.bind(listeners),
    outage: () => null,
  };
  const spool = new Spool(dir, log);
  spool.add(report);
  new Sender(spool, link as unknown as AgentLink, log).send();
  const receipt = (key: string, rejection: string | null = null) =>
    listeners[0]?.({ type: 'receipts', receipts: [{ key, rejection }] });
  return { dir, spool, sent, receipt, key: sent[0] as string };
}

test("a report that the broker took stays, and is sent ever more slowly, until the coordinator's receipt", () => {
  const { spool, sent, receipt, key } = start();
  vi.advanceTimersByTime(3_600_000);
  expect(spool.keys()).toEqual([key]);
  expect(sent.length).toBeGreaterThan(10);
  expect(sent.length).toBeLessThan(25);
  receipt(key);
  expect(spool.keys()).toEqual([]);
});

test('a rejected report is set aside, not deleted', () => {
  const { spool, receipt, key } = start();
  receipt(key, 'not a valid report');
  expect([spool.keys(), readdirSync(spool.rejectedDir)]).toEqual([[], [key]]);
});

test('a receipt cannot name a file outside the spool', () => {
  const { dir, receipt } = start();
  writeFileSync(join(dir, 'schedule.json'), '{}');
  receipt('../schedule.json');
  expect(existsSync(join(dir, 'schedule.json'))).toBe(true);
});

test('a full spool stops the measuring, drops nothing, and is sent a hundred at a time', () => {
  const { spool, sent, receipt, key } = start();
  for (let count = 1; count < 10_000; count++) writeFileSync(join(spool.dir, `${count}.json`), '');
  expect(spool.reasonNotToMeasure()).toMatch(/spool is full/);
  receipt(key);
  expect([spool.reasonNotToMeasure(), spool.keys().length, sent.length]).toEqual([null, 9999, 101]);
});

test('no rejected report is ever deleted, not even with its folder gone', () => {
  const { spool, receipt } = start();
  rmSync(spool.rejectedDir, { recursive: true });
  for (let count = 1; count < 150; count++) writeFileSync(join(spool.dir, `${count}.json`), 'junk');
  for (const key of spool.keys()) receipt(key, 'not JSON');
  expect(readdirSync(spool.rejectedDir)).toHaveLength(150);
});

/** A sender whose coordinator gives `answer` to each report a moment later. */
function startWith(answer: (key: string, report) => AgentNotice) {
  const spool = new Spool(scratchDir(), recordingLog());
  const sent = [];
  let handleNotice: (notice: AgentNotice) => void;
  const sendReport = async (key, body, age) => {
    const value = JSON.parse(Buffer.from(body).toString());
    sent.push({ ...value, age });
    setTimeout(() => handleNotice(answer(key, value)), 10);
  };
  const link = { sendReport, onNotice: (listener) => (handleNotice = listener), outage: () => null };
  const sender = new Sender(spool, link as unknown as AgentLink, recordingLog());
  return { spool, sender, sent, reconnect: () => handleNotice({ type: 'ready' }) };
}

const receiptOf = (key, rejection = null): AgentNotice => ({ type: 'receipts', receipts: [{ key, rejection }] });
// The rejections are in 0.1.0's own words.
const VERSION_REJECTION =
  'not a valid report (schemaVersion: this Tare reads reports of version 1; a later version needs a newer Tare)';
const CHOICE_REJECTION = 'not a valid report (api: Invalid option: expected one of "cuda"|"opencl"|"webgpu")';

test.each([
  ['a format', { schemaVersion: 2 }, 1, (key) => ({ type: 'deferred', reason: 'too new', tooNewKeys: [key] })],
  ['a format, to 0.1.0,', { schemaVersion: 2 }, 1, (key) => receiptOf(key, VERSION_REJECTION)],
  ['a choice, to 0.1.0,', { api: 'metal' }, 150, (key) => receiptOf(key, CHOICE_REJECTION)],
])('reports with %s that is too new wait for the upgrade, and hold up no other', (_, fields, tried, refuse) => {
  let isUpgraded = false;
  const { spool, sender, sent, reconnect } = startWith((key, { id }) =>
    id === 'new' && !isUpgraded ? refuse(key) : receiptOf(key),
  );
  const newer = JSON.stringify({ ...report, ...fields, id: 'new' });
  for (let count = 0; count < 150; count++) writeFileSync(join(spool.dir, `0-${count}.json`), newer);
  spool.add(report);
  sender.send();
  vi.advanceTimersByTime(86_400_000);
  expect([sender.storedCount, spool.keys().length, sent.length]).toEqual([1, 150, tried + 1]);
  expect([sender.isDelivering(), sender.problem.current]).toEqual([false, expect.stringMatching(/too old/)]);

  reconnect();
  vi.advanceTimersByTime(86_400_000);
  expect(sent).toHaveLength(tried + 2);

  isUpgraded = true;
  reconnect();
  vi.advanceTimersByTime(1000);
  expect([sender.storedCount, spool.keys(), sender.problem.current]).toEqual([151, [], null]);
});

describe.each([
  ['ahead, then right', [2030, 2026, 2026]],
  ['right, then behind, then right', [2026, 1999, 2026]],
  ['behind, then ahead, then behind', [2001, 2030, 1970]],
])('with a clock that is %s', (_, [firstYear, secondYear, sendingYear]) => {
  test.each([false, true])('reports leave in order, with their ages (after a restart: %s)', (restarted) => {
    const { spool, sender, sent } = startWith((key) => receiptOf(key));
    for (const [id, year] of Object.entries({ first: firstYear, second: secondYear })) {
      vi.setSystemTime(Date.UTC(year, 5));
      spool.add({ ...report, id, measuredAt: new Date().toISOString() });
    }
    for (const key of restarted ? spool.keys() : []) {
      renameSync(join(spool.dir, key), join(spool.dir, key.replace(/\.\w{8}_\d+/, '.00000000_999999999999')));
    }
    vi.setSystemTime(Date.UTC(sendingYear, 6));
    sender.send();
    expect(sent.map(({ id }) => id)).toEqual(['first', 'second']);
    const [firstMs, secondMs] = sent.map(({ age }) => age.ageMs);
    expect(firstMs).toBeLessThan(600_000);
    if (restarted) expect(firstMs).toBeGreaterThan(secondMs);
  });
});

test('a report from before a restart keeps its own date while the clock has only gone forward', () => {
  const { spool, sender, sent } = startWith((key) => receiptOf(key));
  writeFileSync(join(spool.dir, `${Date.now() - 5000}-abc.00000000_5.json`), JSON.stringify(report));
  sender.send();
  expect(sent).toMatchObject([{ id: 'r', age: undefined }]);
});

describe('usage beside reports', () => {
  function startBoth(records: number) {
    const [log, sent, listeners] = [recordingLog(), [] as string[], []];
    const link = {
      sendReport: async (key) => void sent.push(key),
      onNotice: (one) => listeners.push(one),
      outage: () => null,
    };
    const [reports, usage] = [new Spool(scratchDir(), log), new Spool(scratchDir(), log, USAGE_RECORDS)];
    reports.add(report);
    for (let count = 0; count < records; count++) usage.add({ schemaVersion: 2, measuredAt: report.measuredAt });
    const senders = [reports, usage].map((spool) => new Sender(spool, link, log));
    for (const sender of senders) sender.send();
    const tell = (notice: AgentNotice) => listeners.map((listener) => listener(notice));
    const storeOldest = () => tell({ type: 'receipts', receipts: [{ key: usage.keys()[0], rejection: null }] });
    return { reports, usage, sent, senders, tell, storeOldest };
  }

  test('ten records are in flight at most, and a silent hub is sent only the oldest again', () => {
    const { usage, sent, storeOldest } = startBoth(15);
    storeOldest();
    const waiting = usage.keys();
    expect(sent.splice(0).filter((key) => waiting.includes(key))).toEqual(waiting.slice(0, 10));
    vi.advanceTimersByTime(3_600_000);
    expect(new Set(sent.filter((key) => waiting.includes(key)))).toEqual(new Set([waiting[0]]));
  });

  test("the answers to usage neither put off a report's repeat nor count against reports", () => {
    const { reports, sent, senders, tell, storeOldest } = startBoth(6);
    for (let second = 0; second < 5; second++) {
      storeOldest();
      tell({ type: 'deferred', reason: 'too many', usageOnly: true });
      vi.advanceTimersByTime(1000);
    }
    expect(sent.filter((key) => key === reports.keys()[0])).toHaveLength(2);
    expect(senders.map(({ problem }) => problem.current)).toEqual([null, null]);
  });
});
