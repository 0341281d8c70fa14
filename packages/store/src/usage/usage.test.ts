import { join } from 'node:path';
import { joinTotals } from '@tare/analysis';
import { GiB, type UsageRecord } from '@tare/schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratchDir } from '../../../../test/support/tare.ts';
import {
  addRecords,
  usageCard,
  usageJob,
  usageJobCard,
  usageRecord,
  usageSpan,
} from '../../../../test/support/usage.ts';
import { runSteps } from '../derived/rebuild.ts';
import { backUp } from '../fleet/backup.ts';
import { checkStore } from '../maintenance/check.ts';
import { repairStore } from '../maintenance/repair.ts';
import { openDatabase } from '../open.ts';
import { openCopy, type Store } from '../store.ts';
import { listStoredJobs, pruneUsage, readUsageParts } from './mod.ts';

const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
/** A week's rows start on this day. */
const START_MS = Date.UTC(2026, 0, 1);
const EVER = { fromMs: 0, toMs: Date.UTC(2030, 0) };

const fresh = () => openDatabase(scratchDir());
const totalOf = (store: Store, range = EVER) => joinTotals(readUsageParts(store, [1], range).get(1));
const jobsOf = (store: Store) =>
  listStoredJobs(store, { ...EVER, cardIds: null }, { key: 'startedAt', direction: 1, limit: Infinity });
const rowsOf = ({ sqlite }: Store, table: string) => sqlite.prepare(`select * from ${table} order by 1, 2, 3`).all();
const damageOf = (store: Store) => runSteps(checkStore(store)).items;

/** Periods out of step with the samples, around the end of a week. The job shows its fixed share only in the first. */
function recordOf([sequence, busyShare, peakGiB, run]: [number, number, number, string]): UsageRecord {
  const busyMs = busyShare * 3000;
  const memory = { peakBytes: peakGiB * GiB, largestRiseBytes: sequence === 0 ? 59.5 * GiB : 0 };
  return usageRecord(START_MS - 2_000_123, sequence, {
    run,
    cards: [usageCard({ spans: [usageSpan({ busyMs, heldIdleMs: 300_000 - busyMs, peakBytes: memory.peakBytes })] })],
    jobs: [usageJob({ ended: sequence === 12, cards: [usageJobCard({ busyMs, ...memory })] })],
  });
}

test('the order of arrival, repeats and the size of batches change nothing', () => {
  const [orderly, shuffled] = [fresh(), fresh()];
  const tables = ['usage_receipts', 'usage_cards', 'usage_samples', 'usage_hours', 'usage_totals'];
  const stateOf = (store: Store) => ({
    rows: tables.map((table) => rowsOf(store, table)),
    jobs: jobsOf(store).map(({ id, cards, ...job }) => ({
      ...job,
      cards: cards.map((card) => ({ ...card, jobId: 0 })),
    })),
  });
  const parts = fc.tuple(fc.nat(12), fc.nat(100), fc.integer({ min: 59, max: 63 }), fc.constantFrom('one', 'two'));
  const arrivals = fc.uniqueArray(parts, { selector: ([n, , , run]) => `${run}${n}`, minLength: 1, size: 'medium' });
  const property = fc.property(arrivals, (all) => {
    for (const { sqlite } of [orderly, shuffled]) {
      for (const table of [...tables, 'jobs', 'job_cards']) sqlite.exec(`delete from ${table}`);
    }
    addRecords(orderly, all.toSorted(([a], [b]) => a - b).map(recordOf));
    for (const one of [...all, ...all]) addRecords(shuffled, [recordOf(one)]);
    expect(stateOf(shuffled)).toEqual(stateOf(orderly));
    expect(damageOf(shuffled)).toEqual([]);
  });
  shuffled.transaction(() => orderly.transaction(() => fc.assert(property, { numRuns: 40 })));
});

test("two agents on one join file double neither a card's hours nor its job", () => {
  const store = fresh();
  const hour = (startMs: number, run: string) => Array.from({ length: 12 }, (_, n) => usageRecord(startMs, n, { run }));
  addRecords(store, [...hour(START_MS, 'one'), ...hour(START_MS + 2000, 'two')]);
  expect(totalOf(store)).toMatchObject({ watchedMs: HOUR_MS + 2000, busyMs: HOUR_MS + 2000, peakBytes: 40 * GiB });
  expect(jobsOf(store)).toMatchObject([{ heldMs: HOUR_MS + 2000 }]);
  expect(rowsOf(store, 'usage_receipts')).toHaveLength(2);
});

test('an agent that restarts within five minutes leaves a gap, and both its parts count', () => {
  const store = fresh();
  const part = (run: string, fromMs: number, toMs: number) =>
    usageRecord(START_MS, 0, {
      run,
      cards: [usageCard({ spans: [usageSpan({ fromMs, toMs, busyMs: 1000 })] })],
      jobs: [],
    });
  addRecords(store, [part('one', 0, 100_000), part('two', 160_000, 300_000)]);
  expect(totalOf(store)).toMatchObject({ watchedMs: 240_000, busyMs: 2000 });
});

test('any range of whole hours adds up to the hours in it', () => {
  const store = fresh();
  const hours = Array.from({ length: 100 }, (_, n) => n * 7);
  addRecords(
    store,
    hours.map((hour) => usageRecord(START_MS, hour * 12)),
  );
  fc.assert(
    fc.property(fc.nat(720), fc.nat(720), (from, length) => {
      const range = { fromMs: START_MS + from * HOUR_MS, toMs: START_MS + (from + length) * HOUR_MS };
      const count = hours.filter((hour) => hour >= from && hour < from + length).length;
      expect(totalOf(store, range)).toMatchObject({ watchedMs: count * 300_000, peaks: count ? [640, count] : [] });
    }),
  );
});

function hundredDays() {
  const store = fresh();
  const day = (n: number) => usageRecord(START_MS, n * 288, { jobs: [usageJob({ id: `job-${n}`, ended: true })] });
  const records = Array.from({ length: 100 }, (_, n) => day(n));
  addRecords(store, records);
  return { store, records };
}

test('pruning drops samples, then whole weeks of hours and jobs, and the store is sound after each step', () => {
  const { store, records } = hundredDays();
  // The hub's clock is years ahead.
  for (const _ of pruneUsage(store, { sampleDays: 30, hourDays: 60 }, EVER.toMs)) expect(damageOf(store)).toEqual([]);
  expect(rowsOf(store, 'usage_samples')).toHaveLength(31);
  for (const table of ['usage_hours', 'jobs', 'job_cards']) expect(rowsOf(store, table)).toHaveLength(65);
  expect(totalOf(store, { fromMs: 0, toMs: START_MS + 100 * DAY_MS }).watchedMs).toBe(65 * 300_000);
  expect(addRecords(store, records)).toBe(0);
});

test('a check finds a wrong or unreadable total, a repair mends it, and a backup holds the usage', () => {
  const { store } = hundredDays();
  const sound = totalOf(store);
  store.sqlite.exec(`update usage_totals set busy_ms = 1 where tier = 'day' and start_ms = ${START_MS};
    update usage_totals set peaks = '[' where tier = 'week' and start_ms = ${START_MS + 7 * DAY_MS};
    delete from usage_totals where start_ms = ${START_MS + 14 * DAY_MS}`);
  expect(damageOf(store)).toEqual([{ kind: 'derived', message: expect.stringContaining('3 card-weeks') }]);
  runSteps(repairStore(store, []));
  const backup = backUp(store, join(scratchDir(), 'backup.db'));
  expect(backup.items).toEqual([]);
  expect(totalOf(openCopy(backup.file))).toEqual(sound);
});
