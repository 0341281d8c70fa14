import { type Occupancy, PROBES, type ProbeOptions, runProbes, surveyHost } from '@tare/probes';
import { type AgentLink, type AgentNotice, parseReport } from '@tare/schema';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { recordingLog } from '../../../test/support/log.ts';
import { scratchDir } from '../../../test/support/tare.ts';
import { runAgent } from './agent.ts';

// Hours of an agent's decisions, on a modelled clock and a scripted card. test/fleet runs the real parts.
vi.mock('@tare/probes', async (original) => {
  const surveyHost = vi.fn();
  class HostMonitor {
    survey = surveyHost;
    sample = async () => ({ cards: [], xids: [] });
    close = async () => {};
  }
  return { ...(await original()), runProbes: vi.fn(), surveyHost, HostMonitor };
});

const blank = parseReport({
  schemaVersion: 1,
  id: 'r',
  measuredAt: '2026-01-01T00:00:00Z',
  source: 'simulated',
  device: { id: 'card' },
});
const stop = { current: new AbortController() };
beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  stop.current.abort();
  vi.useRealTimers();
});

function start(probeOptions: ProbeOptions = {}) {
  const world = { occupancy: 'idle' as Occupancy, kernel: '6.1', findings: [] as string[], runs: [] as ProbeOptions[] };
  vi.mocked(surveyHost).mockImplementation(async () => ({
    host: { ...blank.host, kernel: world.kernel },
    suiteVersion: 1,
    cards: [
      { device: blank.device, totalBytes: 1, reservedBytes: 0, usedBytes: 0, holders: [], occupancy: world.occupancy },
    ],
  }));
  vi.mocked(runProbes).mockImplementation(async (options) => {
    if (!options?.deviceIds) return { reports: [], skipped: [] };
    world.runs.push(options);
    return { reports: [{ ...blank, findings: world.findings.map((code) => ({ code, message: '' })) }], skipped: [] };
  });
  const listeners: ((notice: AgentNotice) => void)[] = [];
  const link = {
    sendHeartbeat: vi.fn(),
    onNotice: listeners.push.bind(listeners),
    outage: () => null,
  } as unknown as AgentLink;
  const log = recordingLog();
  stop.current = new AbortController();
  const timing = { heartbeatSeconds: 60, everySeconds: 86_400, idleSeconds: 120, windows: [] };
  runAgent({ ...timing, probeOptions, name: 'lab', dataDir: scratchDir(), link, log, signal: stop.current.signal });
  const tell = (notice: AgentNotice) => listeners.map((listener) => listener(notice));
  return { world, log, tell, link };
}

const pass = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);

test('a short job starts the wait for idleness again', async () => {
  const { world } = start();
  await pass(100);
  world.occupancy = 'busy';
  await pass(10);
  world.occupancy = 'idle';
  await pass(115);
  expect(world.runs).toHaveLength(0);
  await pass(70);
  expect(world.runs).toHaveLength(1);
});

test('after a job interrupts a run, the card rests, and is measured later', async () => {
  const { world, log } = start();
  world.findings = ['interrupted'];
  await pass(125);
  expect(log.messages).toContainEqual(expect.stringMatching(/^backed off from card/));
  world.findings = [];
  await pass(590);
  expect(world.runs).toHaveLength(1);
  await pass(3600);
  expect(world.runs).toHaveLength(2);
});

test('a new kernel is a reason to measure, and a quiet day is one too', async () => {
  const { world } = start();
  await pass(3600);
  world.kernel = '6.2';
  await pass(3600);
  expect(world.runs).toHaveLength(2);
  await pass(27 * 3600);
  expect(world.runs).toHaveLength(3);
});

test("a probe's new method is a reason to measure, unless the agent does not run that probe", async () => {
  const { world } = start({ only: ['capacity'] });
  const runsAfterRaising = async (name: string) => {
    const probe = PROBES.find((one) => one.name === name);
    probe.methodVersion++;
    onTestFinished(() => void probe.methodVersion--);
    await pass(3600);
    return world.runs.length;
  };
  await pass(3600);
  expect([await runsAfterRaising('bandwidth'), await runsAfterRaising('capacity')]).toEqual([1, 2]);
});

test('a request can only narrow the probes that the agent was started with', async () => {
  const { world, tell } = start({ only: ['context', 'capacity'], budgetBytes: 2 ** 20 });
  await pass(200);
  tell({ type: 'request', request: { id: '1', probes: ['capacity', 'largest-allocation', '; reboot'] } });
  await pass(200);
  expect(world.runs[1]).toMatchObject({ only: ['inventory', 'capacity'], budgetBytes: 2 ** 20 });
});

test('a driver that hangs from the start shows in the heartbeats', async () => {
  vi.mocked(surveyHost).mockRejectedValueOnce(new Error('the monitor hung'));
  const { link, world } = start();
  await pass(60);
  expect(link.sendHeartbeat).toHaveBeenCalledWith(expect.objectContaining({ problem: 'the monitor hung', cards: [] }));
  await pass(200);
  expect(world.runs).toHaveLength(1);
});

const lastBeat = (link: AgentLink) => vi.mocked(link.sendHeartbeat).mock.lastCall[0];
const ask = (id: string): AgentNotice => ({ type: 'request', request: { id, probes: null } });

test('a request ends with what was measured, and is not served twice', async () => {
  const { world, tell, link } = start();
  await pass(200);
  tell(ask('1'));
  await pass(200);
  tell(ask('1'));
  await pass(200);
  expect(lastBeat(link)).toMatchObject({ finishedRequestId: '1', requestOutcome: 'Card: capacity not probed.' });
  expect(world.runs).toHaveLength(2);
});

test('a request that is cancelled while its card is busy is answered at once, and never run', async () => {
  const { world, tell, link } = start();
  await pass(200);
  world.occupancy = 'busy';
  tell(ask('1'));
  await pass(200);
  expect(lastBeat(link).finishedRequestId).toBeNull();
  tell({ type: 'cancel', id: '1' });
  expect(lastBeat(link)).toMatchObject({
    finishedRequestId: '1',
    requestOutcome: expect.stringContaining('cancelled'),
  });
  world.occupancy = 'idle';
  await pass(600);
  expect(world.runs).toHaveLength(1);
  tell({ type: 'cancel', id: 'never heard of' });
  expect(lastBeat(link).finishedRequestId).toBe('never heard of');
});

test('a request ends with a word where the driver hangs, and where the card stays busy for a day', async () => {
  const { world, tell, link } = start();
  await pass(200);
  vi.mocked(surveyHost).mockRejectedValueOnce(new Error('the GPU driver gave no answer in 60 s'));
  tell(ask('1'));
  await pass(1);
  expect(lastBeat(link).requestOutcome).toBe('Nothing was measured. The GPU driver gave no answer in 60 s.');
  world.occupancy = 'busy';
  tell(ask('2'));
  await pass(23 * 3600);
  expect(lastBeat(link).finishedRequestId).toBe('1');
  await pass(2 * 3600);
  expect(lastBeat(link).requestOutcome).toMatch(/gave up after a day.*1 busy now/);
});
