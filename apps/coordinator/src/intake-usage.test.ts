import { type AgentNotice, type Delivery, USAGE_RECORDS_PER_MINUTE } from '@tare/schema';
import { addAgent, listRejects, openDatabase, revokeAgent, type Store } from '@tare/store';
import { expect, test } from 'vitest';
import { recordingLog } from '../../../test/support/log.ts';
import { scratchDir } from '../../../test/support/tare.ts';
import { usageRecord } from '../../../test/support/usage.ts';
import { Intake } from './intake.ts';

const NOW_MS = Date.parse('2026-06-03T12:00:00Z');
const DAY_MS = 86_400_000;

function start(reportsPerMinute = 1000) {
  const store = openDatabase(scratchDir());
  addAgent(store, { name: 'a', publicKey: 'key', local: false });
  const notices: AgentNotice[] = [];
  const notify = (_: string, notice: AgentNotice) => notices.push(notice);
  return { store, notices, intake: new Intake({ store, reportsPerMinute, notify, log: recordingLog() }) };
}

function message(key: string, value: unknown, changes = {}): Delivery {
  const body = Buffer.from(JSON.stringify(value));
  return { agent: 'a', key, body, sentAtMs: NOW_MS, arrivedAtMs: NOW_MS, ...changes };
}

const usage = (n: number, changes = {}) => message(`u${n}`, { ...usageRecord(NOW_MS - 2 * DAY_MS, n), ...changes });
const report = message('r', {
  ...{ schemaVersion: 1, id: 'r', measuredAt: new Date(NOW_MS).toISOString(), source: 'measured' },
  device: { id: 'usage' },
});
const watchedMs = ({ sqlite }: Store) => sqlite.prepare('select total(watched_ms) from usage_hours').pluck().get();
const receipted = (notices: AgentNotice[]) => notices.flatMap((one) => (one.type === 'receipts' ? one.receipts : []));

test('a repeat gets its receipt again and counts once, and a bad record costs the others nothing', async () => {
  const { store, intake, notices } = start();
  await intake.takeReports([usage(0), usage(1, { durationMs: 5 }), report, usage(0)]);
  await intake.takeReports([usage(0)]);
  const rejection = expect.stringMatching(/not a valid usage record .*after durationMs/);
  expect(receipted(notices).map(({ key, rejection }) => [key, rejection])).toEqual([
    ['r', null],
    ['u0', null],
    ['u1', rejection],
    ['u0', null],
    ['u0', null],
  ]);
  expect(watchedMs(store)).toBe(300_000);
  expect(listRejects(store)).toMatchObject([{ reason: rejection }]);
});

test("a backlog of usage is paced, and takes nothing from the reports' allowance", async () => {
  const { store, intake, notices } = start(1);
  await intake.takeReports([...Array.from({ length: USAGE_RECORDS_PER_MINUTE + 20 }, (_, n) => usage(n)), report]);
  expect(receipted(notices)).toHaveLength(USAGE_RECORDS_PER_MINUTE + 1);
  expect(receipted(notices)).toContainEqual({ key: 'r', rejection: null });
  expect(notices.at(-1)).toMatchObject({ type: 'deferred', usageOnly: true });
  expect(listRejects(store)).toEqual([]);
});

test("a newer usage format waits, and so does a revoked agent's record", async () => {
  const { store, intake, notices } = start();
  await intake.takeReports([usage(0, { schemaVersion: 3 })]);
  expect(notices).toMatchObject([{ type: 'deferred', tooNewKeys: ['u0'] }]);
  revokeAgent(store, 'a');
  await intake.takeReports([usage(1)]);
  expect(receipted(notices)).toEqual([]);
  expect(watchedMs(store)).toBe(0);
});

test("a wrong clock moves the record's samples and jobs alike, and a repeat under another date adds nothing", async () => {
  const { store, intake } = start();
  const record = usageRecord(Date.UTC(2001, 0), 0);
  await intake.takeReports([message('u', record, { ageMs: 600_000 })]);
  await intake.takeReports([message('u', record, { ageMs: DAY_MS })]);
  const starts = store.sqlite.prepare('select start_ms from usage_samples union all select started_at_ms from jobs');
  expect(starts.pluck().all()).toEqual([NOW_MS - 900_000, NOW_MS - 900_000]);
});
