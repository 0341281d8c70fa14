import { MiB, parseReport } from '@tare/schema';
import { addReports, openDatabase, readSnapshot } from '@tare/store';
import { expect, onTestFinished, test } from 'vitest';
import { NVIDIA_CSV, NVIDIA_XML } from '../../../../test/support/dumps.ts';
import { scratchDir } from '../../../../test/support/tare.ts';
import { describeCard, estimatorOf, importFiles, unmatchedDevices } from '../mod.ts';

function newStore() {
  const store = openDatabase(scratchDir());
  onTestFinished(() => store.close());
  return store;
}

const file = (content, savedAt = new Date()) => ({ name: 'f', read: () => ({ bytes: Buffer.from(content), savedAt }) });
const counts = (results) => results.map(({ added, duplicates }) => [added, duplicates]);

function probed(changes) {
  return parseReport({
    schemaVersion: 1,
    id: 'r1',
    measuredAt: '2026-01-01T00:00:00Z',
    source: 'measured',
    api: 'cuda',
    host: { name: 'lab-01' },
    device: { id: 'slot-0', name: 'NVIDIA A30', vendor: 'nvidia' },
    memory: { totalBytes: 23_034 * MiB, reservedBytes: 470 * MiB, usableBytes: 22_300 * MiB },
    ...changes,
  });
}

test('a preview stores nothing, and a second import adds nothing, whenever the file was saved', () => {
  const store = newStore();
  expect(counts(importFiles(store, [file(NVIDIA_CSV), file(NVIDIA_CSV)], { dryRun: true }))).toEqual([
    [2, 0],
    [0, 2],
  ]);
  expect(counts(importFiles(store, [file(NVIDIA_CSV)]))).toEqual([[2, 0]]);
  expect(counts(importFiles(store, [file(NVIDIA_CSV, new Date(0))]))).toEqual([[0, 2]]);
  expect(unmatchedDevices(store)).toEqual([{ name: 'Acme X1', totalBytes: 8192 * MiB, devices: 1 }]);
});

test('a file with one bad report is not half stored, and does not stop the next', () => {
  const store = newStore();
  const [bad, good] = importFiles(store, [file(JSON.stringify([probed(), { schemaVersion: 1 }])), file(NVIDIA_XML)]);
  expect([bad.error, good.added]).toEqual([expect.stringMatching(/^report 2/), 2]);
  expect(readSnapshot(store).series.size).toBe(2);
});

test("two hosts may share a report id, and an agent's own reports are not added again", () => {
  const store = newStore();
  addReports(store, { origin: 'agent', agent: 'lab-01' }, [probed()]);
  const exported = ['lab-01', 'lab-02', 'lab-03'].map((name) => probed({ host: { name } }));
  expect(counts(importFiles(store, [file(JSON.stringify(exported))]))).toEqual([[2, 1]]);
});

test('a dump narrows the estimate, a simulation changes nothing, and a measurement replaces it', () => {
  const store = newStore();
  const afterImporting = (content) => {
    importFiles(store, [file(content)]);
    return describeCard(store, 'A30');
  };
  const width = ({ estimate }) => estimate.highBytes - estimate.lowBytes;
  const unseen = describeCard(store, 'A30');
  expect(afterImporting(JSON.stringify(probed({ id: 's', source: 'simulated' })))).toEqual(unseen);
  const dumped = afterImporting('name, memory.total, memory.reserved\nNVIDIA A30, 24576, 300');
  expect(dumped.estimate.from).toBe('reported');
  expect(width(dumped)).toBeLessThan(width(unseen));
  expect(afterImporting(JSON.stringify(probed()))).toMatchObject({
    estimate: null,
    measured: [{ source: 'measured', lowBytes: 22_300 * MiB, devices: 1 }],
  });
});

test('a slice and an unknown card are estimated from their own totals', () => {
  const store = newStore();
  const [[, slice], [, unknown]] = importFiles(store, [file(NVIDIA_XML), file(NVIDIA_CSV)]).map(
    ({ reports }) => reports,
  );
  for (const report of [slice, unknown]) {
    const { lowBytes, highBytes } = estimatorOf(store).forReport(report);
    expect(highBytes).toBeLessThanOrEqual(report.memory.totalBytes);
    expect(lowBytes).toBeGreaterThan(report.memory.totalBytes * 0.75);
  }
});
