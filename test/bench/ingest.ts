// Tare's ingest beside bare JetStream, with the same broker settings, publishers and reports, in alternate rounds.
//   npm run bench -- ingest [ROUNDS]
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { jetstream } from '@nats-io/jetstream';
import { headers } from '@nats-io/transport-node';
import { referenceReports } from '@tare/catalog';
import { fileUnder, type Report } from '@tare/schema';
import { AgentHost, Hub } from '../fleet/support/fleet.ts';
import { connectAs, coordinatorJoin } from '../fleet/support/nats.ts';
import { Process, stopAll, until } from '../fleet/support/processes.ts';

const AGENTS = 50;
const REPORTS_PER_AGENT = 200;
/** As many as an agent has under way at once. */
const WINDOW = 100;
const TOTAL = AGENTS * REPORTS_PER_AGENT;

/** The bare consumer, a process of its own as the coordinator is. */
async function consumeBare(joinJson: string) {
  const consumer = await jetstream(await connectAs(JSON.parse(joinJson))).consumers.get('TARE_REPORTS', 'coordinator');
  let count = 0;
  await consumer.consume({
    max_messages: 1000,
    callback: (message) => {
      message.ack();
      if (++count === TOTAL) console.log('done');
    },
  });
  console.log('ready');
}

function bodiesFor(agent: string, card: Report) {
  const template = fileUnder(agent, card);
  const cardId = `GPU-${randomUUID()}`;
  return Array.from({ length: REPORTS_PER_AGENT }, (_, index) => {
    const measuredAt = new Date(Date.now() - (REPORTS_PER_AGENT - index) * 8 * 3_600_000).toISOString();
    return Buffer.from(
      JSON.stringify({ ...template, id: randomUUID(), measuredAt, device: { ...template.device, id: cardId } }),
    );
  });
}

async function round(kind: 'bare' | 'tare', templates: Report[]) {
  const hub = await Hub.start(['coordinator']);
  await hub.process.logs(/taking reports/);
  const machines = await Promise.all(
    Array.from({ length: AGENTS }, (_, index) => hub.enroll(new AgentHost(`lab-${index}`))),
  );
  let receipts = 0;
  const publishers = [];
  for (const { name, join } of machines) {
    const connection = await until('a connection', () => connectAs(join).catch(() => null));
    connection.subscribe(`_INBOX_${name}.notice`, {
      callback: (_error, message) => {
        receipts += message.json<{ receipts?: unknown[] }>().receipts?.length ?? 0;
      },
    });
    publishers.push({
      name,
      connection,
      bodies: bodiesFor(name, templates[publishers.length % templates.length] as Report),
    });
  }

  let isDone = () => receipts >= TOTAL;
  if (kind === 'bare') {
    hub.process.child.kill('SIGSTOP');
    const [script = ''] = process.argv.slice(1);
    const bare = new Process([process.execPath, script, 'consume', JSON.stringify(coordinatorJoin(hub))]);
    // The paused coordinator's last fetch must expire first, or it would be given some of the messages.
    const consumer = await connectAs(coordinatorJoin(hub));
    const info = async () => (await jetstream(consumer).consumers.get('TARE_REPORTS', 'coordinator')).info();
    await until('the bare consumer', async () => bare.stdout.includes('ready') && (await info()).num_waiting === 1);
    await consumer.close();
    isDone = () => bare.stdout.includes('done');
  }

  const startMs = performance.now();
  await Promise.all(
    publishers.map(async ({ name, connection, bodies }) => {
      const stream = jetstream(connection, { timeout: 60_000 });
      const publish = (body: Buffer, index: number) => {
        const envelope = headers();
        envelope.set('Tare-Key', `${index}.json`);
        return stream.publish(`tare.report.${name}`, body, { headers: envelope });
      };
      for (let at = 0; at < bodies.length; at += WINDOW) await Promise.all(bodies.slice(at, at + WINDOW).map(publish));
    }),
  );
  await until('the last report', isDone, 600);
  const perSecond = Math.round((1000 * TOTAL) / (performance.now() - startMs));
  const peakKiB = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${hub.process.pid}/status`, 'utf8'))?.[1]);
  assert.equal(hub.stored().length, kind === 'tare' ? TOTAL : 0);
  await Promise.all(publishers.map(({ connection }) => connection.close()));
  return { perSecond, peakMegabytes: Math.round(peakKiB * 0.001024) };
}

async function compare(rounds: number) {
  // The reports of a CUDA card are the largest.
  const templates = referenceReports().filter(({ api }) => api === 'cuda');
  const sizes = templates.map((report) => JSON.stringify(report).length);
  console.log(`${TOTAL} reports a round, of ${sizes.join(' and ')} bytes, from ${AGENTS} agents`);
  const ratios: number[] = [];
  for (let count = 0; count < rounds; count++) {
    const bare = await round('bare', templates).finally(stopAll);
    const tare = await round('tare', templates).finally(stopAll);
    ratios.push(tare.perSecond / bare.perSecond);
    console.log(
      `bare ${bare.perSecond}/s, Tare ${tare.perSecond}/s, ratio ${ratios.at(-1)?.toFixed(2)}, coordinator's peak ${tare.peakMegabytes} MB`,
    );
  }
  console.log(`median ratio ${ratios.sort((a, b) => a - b)[Math.floor(rounds / 2)]?.toFixed(2)}`);
}

const [first = '5', second = ''] = process.argv.slice(2);
await (first === 'consume' ? consumeBare(second) : compare(Number(first)));
