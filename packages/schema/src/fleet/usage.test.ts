import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { usageCard, usageJob, usageJobCard, usageRecord, usageSpan } from '../../../../test/support/usage-records.ts';
import { parseReport } from '../report.ts';
import { MAX_MESSAGE_BYTES } from './messages.ts';

const START_MS = Date.UTC(2026, 0);

test('a record of 56 slices and 250 jobs fits in one message', () => {
  const partition = { kind: 'mig', profile: '1g.10gb', parentId: `GPU-${randomUUID()}` };
  const spans = [0, 1, 2, 3, 4].map((n) => usageSpan({ fromMs: n * 60_000, toMs: (n + 1) * 60_000, busyMs: 60_000 }));
  const ids = Array.from({ length: 56 }, () => `MIG-${randomUUID()}`);
  const cards = ids.map((id) => usageCard({ device: { id, partition }, spans }));
  const jobs = Array.from({ length: 250 }, (_, n) =>
    usageJob({ id: randomUUID(), schedulerJob: randomUUID(), cards: [usageJobCard({ deviceId: ids[n % 56] })] }),
  );
  expect(JSON.stringify(usageRecord(START_MS, 0, { cards, jobs })).length).toBeLessThan(MAX_MESSAGE_BYTES);
});

test('a reader of reports asks for a newer Tare, which keeps the record in its spool', () => {
  expect(() => parseReport(usageRecord(START_MS, 0))).toThrow('needs a newer Tare');
});

test("a newer writer's fields and choices are taken", () => {
  const record = usageRecord(START_MS, 0, { fans: 2, jobs: [usageJob({ scheduler: 'pbs' })] });
  expect(record).toMatchObject({ fans: 2, jobs: [{ scheduler: 'pbs' }] });
});

test.each([
  [{ cards: [usageCard({ spans: [usageSpan({ heldIdleMs: 1 })] })] }, 'must fit between'],
  [{ durationMs: 1000 }, 'ends after durationMs'],
  [{ cards: [] }, 'a card that the record does not list'],
  [{ id: 'no-number' }, 'a run and a number'],
])('a record that contradicts itself is refused: %#', (changes, cause) => {
  expect(() => usageRecord(START_MS, 0, changes)).toThrow(cause);
});
