// Uses everything that 0.1.0 offered, from outside, and notes the facts of each answer. It imports none of the
// product, so that it runs against any release's build.
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { freePort, Process, tareCommand, until } from '../fleet/support/processes.ts';
import { NVIDIA_XML } from '../support/dumps.ts';
import { runTare, scratchDir } from '../support/tare.ts';
import { factsOfAnswer, factsOfHelp, factsOfMetrics, factsOfOpenApi, fieldsOf, subcommandsIn } from './facts.ts';
import { factsOfSql, METRICS } from './sql.ts';

/** By the command, request or table that showed them. */
export type Facts = Map<string, string[]>;

const FIXTURES = resolve('test/fixtures/0.1.0');
const MiB = 2 ** 20;
const FILTERS = 'source=measured model=3090 vendor=nvidia api=cuda driver=1 os=linux host=old-0 device=GPU-old-0'.split(
  ' ',
);
const FILTER_QUERY = FILTERS.join('&');
const FILTER_FLAGS = FILTERS.map((filter) => `--${filter}`).join(' ');
const ALL_SOURCES = 'source=measured,imported,simulated';
const DATES = 'since=2026-01-01&until=2026-12-31T00:00:00Z';

/** Four like cards under two drivers. The second driver costs each 200 MiB, and one card 2 GiB more. */
function measuredReports() {
  const [template] = JSON.parse(readFileSync(join(FIXTURES, 'report.json'), 'utf8'));
  return [1, 2].flatMap((driver) =>
    [0, 1, 2, 3].map((card) => {
      const report = structuredClone({ ...template, id: `old-${card}-${driver}`, source: 'measured' });
      const lostBytes = driver === 1 ? 0 : (card === 3 ? 2248 : 200) * MiB;
      report.measuredAt = `2026-03-0${driver}T12:00:00.000Z`;
      report.host.name = `old-${card}`;
      Object.assign(report.device, { id: `GPU-old-${card}`, driver: `${driver}.0` });
      report.findings = [{ code: 'spill', message: 'It spills.', advice: 'Ask for less.' }];
      report.memory.reservedBytes += lostBytes;
      for (const figure of ['usableBytes', 'fullSpeedBytes', 'grantedBytes', 'largestAllocationBytes']) {
        report.memory[figure] -= lostBytes;
      }
      return report;
    }),
  );
}

const INPUTS = {
  'card.json': JSON.stringify({ name: 'NVIDIA GeForce RTX 3090', totalBytes: '2GiB', contextBytes: '256MiB' }),
  'measured.json': JSON.stringify(measuredReports()),
  'dump.xml': NVIDIA_XML,
  'quotes.csv': 'card,memory,quote,note\nRTX 4090,,1850,until March\nAcme X1,48,2400,a new card\n',
  'config.json': JSON.stringify({
    model_type: 'llama',
    hidden_size: 4096,
    intermediate_size: 14336,
    num_hidden_layers: 32,
    num_attention_heads: 32,
    num_key_value_heads: 8,
    vocab_size: 128256,
  }),
};

class Tour {
  readonly facts: Facts = new Map();
  readonly dataDir = scratchDir();
  url = '';

  constructor() {
    cpSync(FIXTURES, this.dataDir, { recursive: true });
    for (const [name, text] of Object.entries(INPUTS)) writeFileSync(this.path(name), text);
  }

  path(name: string) {
    return join(this.dataDir, name);
  }

  read(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }

  /** In a command line, @name is a file of the data folder, and URL the site's address. */
  argsOf(line: string) {
    const words = line.split(' ').map((word) => word.replace(/^@(.+)/, (_, name) => this.path(name)));
    return ['--data', this.dataDir, ...words.map((word) => (word === 'URL' ? this.url : word))];
  }

  async run(line: string, format: 'json' | 'jsonl' | 'csv' = 'json') {
    const env = line.includes('--server') ? { TARE_TOKEN: this.read('admin-token').trim() } : {};
    const args = [...(format === 'json' ? ['--json'] : []), ...this.argsOf(line)];
    const { status, stdout, stderr } = await runTare(args, env);
    if (!stdout) throw new Error(`tare ${line} printed nothing: ${stderr}`);
    this.facts.set(`tare ${line}`, [`exit ${status}`, ...factsOfAnswer(stdout, format)]);
  }

  async start(line: string, ...moreArgs: string[]) {
    const server = new Process(tareCommand('--json', ...this.argsOf(line), ...moreArgs));
    await until('the banner', () => {
      if (!server.isRunning) throw new Error(`tare ${line} ended: ${server.stderr}`);
      return server.stdout.endsWith('\n}\n');
    });
    const banner = JSON.parse(server.stdout);
    this.facts.set(`tare ${line}`, fieldsOf(banner));
    this.url = banner.url;
    return server;
  }

  async request(line: string, body?: string, bodyType = 'application/octet-stream', label = line) {
    const [method, path] = line.split(' ');
    const headers = {
      authorization: `Bearer ${this.read('admin-token').trim()}`,
      ...(body && { 'content-type': bodyType }),
    };
    const response = await fetch(this.url + path, { method, body, headers });
    const [type] = response.headers.get('content-type').split(';');
    const format = { 'application/json': 'json', 'application/x-ndjson': 'jsonl', 'text/csv': 'csv' }[type];
    const text = await response.text();
    this.facts.set(label, [`${response.status} ${type}`, ...(format ? factsOfAnswer(text, format) : [])]);
    return format === 'json' ? JSON.parse(text) : text;
  }
}

async function readHelp(tour: Tour, words: string[] = []) {
  const { stdout } = await runTare([...words, '--help']);
  tour.facts.set(['tare', ...words, '--help'].join(' '), factsOfHelp(stdout));
  return subcommandsIn(stdout).map((name) => [...words, name]);
}

async function useTheTerminal(tour: Tour) {
  await tour.run('probe --simulate @card.json --only context --only capacity --budget 1GiB --timeout 100 --force');
  await tour.run('probe --simulate @card.json --api cuda --software --anonymize --out @probed.json');
  await tour.run('doctor --simulate @card.json');
  await tour.run('import --dry-run --anonymize @dump.xml @probed.json');
  await tour.run('import @measured.json @dump.xml');
  await tour.run(`compare --${ALL_SOURCES} --by driver --runs all --sort=-usableBytes --as-of 2027-01-01`);
  await tour.run(`compare ${FILTER_FLAGS} --format csv`, 'csv');
  await tour.run('history --since 2026-01-01 --until 2026-12-31 --metric triadBytesPerSecond --by device');
  await tour.run(`drift --${ALL_SOURCES} --verdict regression,neutral`);
  await tour.run(`export ${FILTER_FLAGS} --anonymize`, 'jsonl');
  await tour.run('catalog import @quotes.csv');
  await tour.run('catalog list RTX --vendor nvidia --segment desktop --api cuda --sort=-memory');
  await tour.run('catalog show H200 --api cuda');
  await tour.run('catalog export', 'csv');
  await tour.run('catalog remove Acme X1');
  await tour.run('fit @workload.yaml --source simulated --all');
  await tour.run(
    'fit --name job --grid 64^3 --array 300MiB --fft complex64 --local-bytes-per-thread 1KiB --processes 2 --api cuda --reports @report.json',
  );
  await tour.run('fit --config @config.json --precision bfloat16 --context-length 2048 --batch 2 --card H100');
  await tour.run('fit --array 300MiB --verify --force --timeout 100 --simulate @card.json');
  await tour.run('workloads save --name chat --parameters 7B');
  await tour.run('workloads list');
  await tour.run('buy --sort price-per-gib --source simulated');
}

async function useTheFleet(tour: Tour) {
  await tour.run('enroll lab-02 --out @lab-02.join');
  const spool = tour.path('agents/lab-02/spool');
  mkdirSync(spool, { recursive: true });
  writeFileSync(join(spool, '1798233469279-ca760668-f28e-45c6-a925-318001641c16.json'), '{"id":"no report"}');
  await tour.run('agent --join @lab-02.join --once --wait 90 --simulate @card.json --out @sent.json');
  await until('the heartbeat', async () => (await tour.request('GET /api/v1/hosts')).items.at(-1).heartbeat);
  await tour.run('request lab-02 --only capacity');
  await tour.run('hosts --server URL');
  await tour.run('rejects');
  await tour.run('fit --saved chat --server URL');
  await tour.run('backup @copy.db');
}

const API_READS = [
  'hosts?limit=1',
  'rejects?agent=lab-02',
  `reports?${FILTER_QUERY}&${DATES}`,
  'reports/old-0-1',
  'reports/none',
  'compare?unknown=1',
  'compare?ecc=on',
  ...['model', 'driver', 'vendor', 'api'].map((by) => `compare?by=${by}&${ALL_SOURCES}`),
  `compare?${FILTER_QUERY}&asOf=2026-03-01&runs=all&sort=-usableShare`,
  `history?${FILTER_QUERY}&${DATES}&by=device`,
  'history?by=model',
  `drift?${ALL_SOURCES}`,
  `drift?${DATES}&kind=peer&verdict=regression`,
  `devices?${ALL_SOURCES}&sort=-usableBytes`,
  'devices?finding=spill',
  `export?${FILTER_QUERY}&${DATES}&anonymize=true`,
  ...['compare', 'history', 'drift', 'export', 'purchase'].map((route) => `${route}?format=csv`),
  'fit?saved=phase+field&source=simulated',
  'fit?job=arrays:+[{size:+1GiB}]&card=H200',
  'fit?name=job&grid=64x64x64&array=4+x+float64&array=1GiB&fft=complex64&localBytesPerThread=1KiB&processes=2&api=cuda',
  'fit?parameters=7B&precision=int8&contextLength=1024&batch=2',
  'workloads',
  'workloads/chat',
  ...['price', 'price-per-gib', 'bandwidth', 'power'].map((sort) => `purchase?workload=phase+field&sort=${sort}`),
  'catalog?search=RTX&vendor=nvidia&segment=desktop&origin=built-in&api=cuda&sort=-usable&limit=100',
  'catalog/RTX%203090?api=cuda',
];

const PAGES = `/ /compare /history /drift /devices /reports /reports/old-0-1 /fleet /hosts/lab-02 /rejects /fit /buy
  /catalog /team-cards /team-cards.csv /import /login /healthz /assets/site.js /assets/site.css`.split(/\s+/);

async function useTheSite(tour: Tour) {
  for (const path of [...API_READS.map((read) => `/api/v1/${read}`), ...PAGES]) await tour.request(`GET ${path}`);
  const get = (path: string, label: string) => tour.request(`GET ${path}`, undefined, undefined, `GET ${label}`);
  const {
    items: [device],
    next,
  } = await tour.request('GET /api/v1/devices?limit=1');
  const {
    items: [card],
  } = await tour.request('GET /api/v1/catalog?limit=1');
  await get(`/api/v1/devices?limit=1&cursor=${encodeURIComponent(next)}`, '/api/v1/devices?cursor=NEXT');
  await get(`/devices/${device.key}`, '/devices/KEY');
  await get(`/catalog/${card.id}`, '/catalog/ID');

  const statusOf = async (path: string) => `${path} ${(await fetch(`${tour.url}/api/v1/${path}`)).status}`;
  const byMetric = METRICS.flatMap((metric) => [`history?metric=${metric}`, `compare?sort=${metric}`]);
  tour.facts.set('GET with each metric', await Promise.all(byMetric.map(statusOf)));

  await tour.request('POST /api/v1/hosts/lab-01/probe');
  await tour.request('POST /api/v1/fit?card=3090&source=simulated', tour.read('workload.yaml'), 'application/yaml');
  await tour.request(
    'POST /api/v1/workloads?replace=true',
    '{"name":"small","arrays":[{"size":"1GiB"}]}',
    'application/json',
  );
  await tour.request('DELETE /api/v1/workloads/small');
  await tour.request('POST /api/v1/catalog', INPUTS['quotes.csv']);
  await tour.request('DELETE /api/v1/catalog/Acme%20X1');
  await tour.request('POST /api/v1/import?dryRun=true&anonymize=true', NVIDIA_XML);
  await tour.request('POST /api/v1/import', tour.read('report.json'));

  tour.facts.set('/metrics', factsOfMetrics(await tour.request(`GET /metrics?${ALL_SOURCES}`)));
  const openApi = await (await fetch(`${tour.url}/api/v1/openapi.json`)).json();
  for (const [operation, facts] of factsOfOpenApi(openApi)) tour.facts.set(`OpenAPI ${operation}`, facts);
}

async function listenForWebhook() {
  const posts: unknown[] = [];
  const server = createServer(async (request, response) => {
    posts.push(await json(request));
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { posts, server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** `wants` says which commands' help to read: each takes a process. */
export async function takeTour(wants: (helpCommand: string) => boolean = () => true): Promise<Facts> {
  const tour = new Tour();
  const commands: string[][] = [[]];
  for (const words of commands) {
    if (wants(['tare', ...words, '--help'].join(' '))) commands.push(...(await readHelp(tour, words)));
  }
  await useTheTerminal(tour);

  const webhook = await listenForWebhook();
  const ports = ['--nats-port', `${await freePort()}`];
  const hub = await tour.start(
    'up --no-agent --host 127.0.0.1 --port 0 --rate-limit 500',
    ...ports,
    '--webhook',
    webhook.url,
  );
  await useTheFleet(tour);
  await useTheSite(tour);
  await until('the webhook', () => webhook.posts.length > 0);
  tour.facts.set(
    'webhook',
    webhook.posts.flatMap((post) => fieldsOf(post)),
  );
  await tour.run('revoke lab-02');
  await hub.stop();
  webhook.server.close();

  await (await tour.start('coordinator', ...ports)).stop();
  const site = await tour.start('web --port 0 --private --allow-host tare.example');
  await tour.run('workloads remove chat --server URL');
  await site.stop();
  tour.facts.set('SQL', factsOfSql(tour.path('tare.db')));
  return tour.facts;
}
