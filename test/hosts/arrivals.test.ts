import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GiB, MiB } from '@tare/schema';
import { describe, expect, test } from 'vitest';
import { cards, FakeHost } from '../fake-driver/host.ts';
import { until } from '../fleet/support/processes.ts';
import { scratchDir } from '../support/tare.ts';

const CONTAINER = { pidOffset: 5_000_000 };
const hasEnded = ({ pid }) => !existsSync(`/proc/${pid}`);

test.each([
  ['on a driver without the _v2 lists', { branch: 440 }],
  ['in a container', CONTAINER],
  ['in a container that shows one id for all', { onePid: 1 }],
])("a job that comes just after Tare's extra processes have gone is noticed at once %s", async (_, facts) => {
  const host = new FakeHost([{ bytesPerSecond: 50e9 }], facts);
  const running = host.probe('extra-contexts,bandwidth');
  await until('the next probe', () => {
    const [first, ...extras] = host.events('opened');
    if (extras.length !== 2 || !extras.every(hasEnded)) return false;
    return host.events('granted').some(({ pid, freeBytes }) => pid === first.pid && freeBytes < 13 * GiB);
  });
  host.addProcess(0, 300 * MiB);
  const readsBefore = host.events('read').length;
  const [report] = (await running).reports;
  expect(report.findings.map(({ code }) => code)).toEqual(['interrupted']);
  // Counted in readings, which a slow machine does not change. One is the last look for faults.
  expect(host.events('read').length - readsBefore).toBeLessThanOrEqual(4);
});

describe('tare record', () => {
  /** Records a job of 1 GiB on card 0, which lasts until `meanwhile` is done and Tare has seen its work. */
  async function record(host: FakeHost, meanwhile = async (_afterSamples: (count?: number) => Promise<unknown>) => {}) {
    const folder = scratchDir();
    const [out, stop] = [join(folder, 'job.yaml'), join(folder, 'stop')];
    const script = 'until [ -e "$2" ]; do sleep 0.05; done | "$0" "$1"';
    const job = ['sh', '-c', script, host.jobProgram, `${GiB}`, stop];
    const running = host.tare(['record', '--json', '--out', out, '--', ...job]);
    const afterSamples = (count = 3) => {
      const wanted = host.events('read').length + count * host.ids.length;
      return until('more samples', () => host.events('read').length >= wanted);
    };
    await until('the job to hold its memory', () => host.events('read').some(({ freeBytes }) => freeBytes < 15 * GiB));
    await meanwhile(afterSamples);
    await afterSamples();
    writeFileSync(stop, '');
    const { stdout, stderr } = await running;
    return { ...JSON.parse(stdout), stderr, text: readFileSync(out, 'utf8') };
  }
  const JOB_BYTES = GiB + 300 * MiB;

  test("sums the job's own processes where they are listed", async () => {
    const host = new FakeHost(cards(2));
    const result = await record(host, async () => void host.addProcess(0, 5 * GiB));
    expect(result).toMatchObject({ method: 'processes', peakBytes: JOB_BYTES, contextBytes: null });
  });

  test.each([
    ['another card', 1, CONTAINER],
    ['the same card', 0, CONTAINER],
    ['another card, with no list', 1, { hidesComputeProcesses: true }],
  ])('in a container, leaves out a neighbour who comes to %s and stays', async (_, unit, facts) => {
    const host = new FakeHost(cards(2), facts);
    expect(await record(host, async () => void host.addProcess(unit, 5 * GiB))).toMatchObject({ peakBytes: JOB_BYTES });
  });

  test('in a container, prefers the card that empties with the job, and says that it is unsure', async () => {
    const host = new FakeHost(cards(2), CONTAINER);
    const { peakBytes, text } = await record(host, async (afterSamples) => {
      const neighbour = await host.startJob(1, 5 * GiB);
      await afterSamples();
      await neighbour.stop();
      await afterSamples(12);
    });
    expect([peakBytes, text]).toEqual([JOB_BYTES, expect.stringContaining('Others were using cards here')]);
  });

  test('on WSL2, finds a job that is not listed beside a program that is', async () => {
    const host = new FakeHost([{ display: true }], { hidesComputeProcesses: true, hidesProcessBytes: true });
    host.addProcess(0, 100 * MiB, 'g');
    expect(await record(host)).toMatchObject({ method: 'card', peakBytes: JOB_BYTES, contextBytes: 300 * MiB });
  });
});
