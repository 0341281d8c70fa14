// How long another request, and a report on its way to its receipt, wait while the hub works on one long request.
//   npm run bench -- stalls
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { jetstream } from '@nats-io/jetstream';
import { headers } from '@nats-io/transport-node';
import { referenceReports } from '@tare/catalog';
import { adminToken } from '@tare/coordinator';
import { fileUnder, formatNumber, type Report } from '@tare/schema';
import { AgentHost, Hub } from '../fleet/support/fleet.ts';
import { connectAs } from '../fleet/support/nats.ts';
import { stopAll, until } from '../fleet/support/processes.ts';

/** Within an agent's limit of 1,000 reports a minute. */
const SAMPLE_EVERY_MS = 70;
const UPLOAD_BYTES = 30e6;

const template = referenceReports().find(({ api }) => api === 'cuda') as Report;
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

function reportJson(host: string, deviceId: string) {
  const report = fileUnder(host, template);
  const measuredAt = new Date().toISOString();
  const device = { ...report.device, id: deviceId };
  return JSON.stringify({ ...report, id: randomUUID(), source: 'measured', measuredAt, device });
}

/** One report each of as many cards as fit, on hosts of eight. They are the fleet of the later requests. */
function upload() {
  const count = Math.floor(UPLOAD_BYTES / reportJson('node-100', `GPU-${randomUUID()}`).length);
  return lines(count, (index) => reportJson(`node-${Math.floor(index / 8)}`, `GPU-${randomUUID()}`));
}

const CASES: { name: string; path: string; body?: string; status?: number }[] = [
  { name: 'An upload of 30 MB', path: '/api/v1/import', body: upload() },
  { name: 'The next overview, which reads the new cards', path: '/' },
  { name: 'A usual fit, which starts a worker', path: '/api/v1/fit', body: 'arrays: [20GiB]' },
  { name: 'A usual fit', path: '/api/v1/fit', body: 'arrays: [30GiB]' },
  { name: 'A workload of unknown keys', path: '/api/v1/fit', body: lines(13_000, (n) => `k${n}: 1`), status: 400 },
  { name: 'A workload of 1,000 arrays', path: '/api/v1/fit', body: `arrays:\n${lines(1000, (n) => `- ${n + 1}MiB`)}` },
  { name: 'A full export', path: '/api/v1/export' },
  { name: 'A check with repair', path: '/api/v1/check', body: '{"repair": true}' },
  {
    name: 'Loading 10,000 team cards',
    path: '/api/v1/catalog',
    body: `card,memory,quote\n${lines(10_000, (n) => `Acme Z${10_000 + n},24 GB,${1000 + n}`)}`,
  },
];

/** Returns a function that sends one report, and resolves at its receipt. */
async function connectAgent(hub: Hub) {
  const { name, join } = await hub.enroll(new AgentHost('lab-01'));
  const connection = await until('a connection', () => connectAs(join).catch(() => null));
  const receipts = new EventEmitter();
  connection.subscribe(`_INBOX_${name}.notice`, {
    callback: (_error, message) => {
      for (const { key, rejection } of message.json<{ receipts?: { key: string; rejection: unknown }[] }>().receipts ??
        []) {
        receipts.emit(key, rejection);
      }
    },
  });
  const deviceId = `GPU-${randomUUID()}`;
  const sendReport = async () => {
    const key = `${Date.now()}-${randomUUID()}.json`;
    const envelope = headers();
    envelope.set('Tare-Key', key);
    const receipt = once(receipts, key);
    await jetstream(connection).publish(`tare.report.${name}`, reportJson(name, deviceId), { headers: envelope });
    assert.deepEqual(await receipt, [null]);
  };
  return { sendReport, close: () => connection.close() };
}

async function timeMs(work: () => Promise<unknown>) {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

/** The longest that `sample` takes, when it is repeated until `work` has ended. */
async function longestMsDuring(work: Promise<unknown>, sample: () => Promise<unknown>) {
  let isDone = false;
  const done = work.finally(() => {
    isDone = true;
  });
  let longestMs = 0;
  while (!isDone) {
    longestMs = Math.max(longestMs, await timeMs(sample));
    await Promise.race([sleep(SAMPLE_EVERY_MS), done]);
  }
  return longestMs;
}

try {
  const hub = await Hub.start(['up', '--no-agent']);
  const agent = await connectAgent(hub);
  const admin = { Authorization: `Bearer ${adminToken(hub.dataDir)}`, 'Content-Type': 'application/json' };
  const ask = async ({ path, body, status = 200 }: Omit<(typeof CASES)[number], 'name'>) => {
    const response = await fetch(hub.url + path, { method: body ? 'POST' : 'GET', headers: admin, body });
    for await (const _chunk of response.body as unknown as AsyncIterable<Uint8Array>);
    assert.equal(response.status, status, path);
  };
  const askForHosts = () => ask({ path: '/api/v1/hosts' });
  const measure = async (name: string, request: () => Promise<unknown>) => {
    const own = timeMs(request);
    const timesMs = await Promise.all([own, longestMsDuring(own, askForHosts), longestMsDuring(own, agent.sendReport)]);
    console.log(`| ${name} | ${timesMs.map((ms) => formatNumber(ms)).join(' | ')} |`);
  };

  await Promise.all([askForHosts(), agent.sendReport()]);
  console.log('| During | Its own time, ms | Another request, longest ms | A report to its receipt, longest ms |');
  await measure('Nothing', () => sleep(3000));
  for (const { name, ...request } of CASES) {
    const size = request.body && request.body.length > 1e5 ? ` (${formatNumber(request.body.length / 1000)} KB)` : '';
    await measure(name + size, () => ask(request));
  }
  console.log(`load average of the last minute: ${loadavg()[0].toFixed(1)}`);
  await agent.close();
} finally {
  await stopAll();
}
