import { expect, onTestFinished, test } from 'vitest';
import { cardReport } from './support/reports.ts';
import { startTestSite } from './support/site.ts';
import { runTare } from './support/tare.ts';

test('a client can tell that an export left out a damaged report', async () => {
  const reports = [1, 2, 3].map((day) => cardReport({ card: 1, day }));
  // A line break in a cell must not pass for the missing row.
  for (const { device } of reports) device.boardName = 'two\n"lines"';
  const { url, store, close } = await startTestSite(reports, { log: { info() {}, warn() {}, error() {} } });
  onTestFinished(close);
  expect(await runTare(['export', '--server', url, '--format', 'csv'])).toMatchObject({ status: 0, stderr: '' });

  store.sqlite.prepare("update report_bodies set body = x'00ff00' where seq = 2").run();
  const response = await fetch(`${url}/api/v1/export`);
  expect(response.headers.get('X-Total-Count')).toBe('3');
  expect((await response.text()).trim().split('\n')).toHaveLength(2);
  for (const format of ['jsonl', 'csv']) {
    expect(await runTare(['export', '--server', url, '--format', format])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(reports[2].id),
      stderr: expect.stringContaining('left out 1 of the reports'),
    });
  }
});
