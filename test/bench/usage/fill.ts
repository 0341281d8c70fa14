// Twenty cards' year goes through ingest, and SQL copies their rows to the other cards in the order in which a fleet
// would have written them. Ingest itself would take hours.
import { TIER_MS } from '@tare/analysis';
import { planJobs, simulateRecord } from '@tare/demo';
import { heartbeatSchema, roundDown } from '@tare/schema';
import {
  addAgent,
  addReports,
  addUsage,
  openStore,
  pruneUsage,
  recordHeartbeat,
  type Store,
  storePath,
  writeLabels,
} from '@tare/store';
import { deviceKeyOf } from '../../../packages/store/src/facts/identity.ts';
import { uuidOf } from '../../support/reports.ts';
import { GPUS_PER_HOST, hostName, MODELS, reportOf } from '../site/fleet.ts';

export const SAMPLE_DAYS = 30;
const range = (length: number) => Array.from({ length }, (_, n) => n);

export const gpusOfHost = (host: number, cards: number) =>
  range(GPUS_PER_HOST)
    .map((slot) => host * GPUS_PER_HOST + slot)
    .filter((gpu) => gpu < cards);

export function idleCardOf(gpu: number) {
  const { device, memory } = reportOf(gpu, 365);
  const { totalBytes, reservedBytes } = memory;
  return { device, totalBytes, reservedBytes, usedBytes: 0, holders: [], occupancy: 'idle' as const };
}

/** Two cards of each model, whose ids are 2 × model + 1 and + 2. */
export function fillTemplate(dataDir: string, days: number) {
  const store = openStore(dataDir);
  const toMs = roundDown(Date.now(), TIER_MS.hour);
  const [fromMs, samplesFromMs] = [toMs - days * TIER_MS.day, toMs - SAMPLE_DAYS * TIER_MS.day];
  const hosts = range(MODELS.length).map((host) => {
    const cards = [0, 1].map((slot) => idleCardOf(host * GPUS_PER_HOST + slot));
    return { name: hostName(host), cards, jobs: planJobs(cards, { fromMs, toMs }) };
  });
  const watch = (period: { fromMs: number; toMs: number }) =>
    addUsage(
      store,
      hosts.map((host) => ({ agent: host.name, record: { ...simulateRecord(host, period), source: 'measured' } })),
    );
  watch({ fromMs: samplesFromMs, toMs });
  Array.from(pruneUsage(store, { sampleDays: SAMPLE_DAYS, hourDays: 5 * 365 }, toMs));
  for (let atMs = fromMs; atMs < samplesFromMs; atMs += TIER_MS.week) {
    watch({ fromMs: atMs, toMs: Math.min(atMs + TIER_MS.week, samplesFromMs) });
  }
  store.close();
}

/** A report of each card every month, so that the overview has its drift to work out. */
function addReportsAndHosts(store: Store, cards: number) {
  for (const host of range(Math.ceil(cards / GPUS_PER_HOST))) {
    const [agent, gpus] = [hostName(host), gpusOfHost(host, cards)];
    const reports = range(12).flatMap((month) => gpus.map((gpu) => reportOf(gpu, 35 + 30 * month)));
    addAgent(store, { name: agent, publicKey: 'none', local: false });
    addReports(store, { origin: 'agent', agent }, reports);
    writeLabels(store, agent, [['team', `team-${host % 7}`]]);
    const state = {
      version: '0',
      sentAt: new Date().toISOString(),
      intervalSeconds: 3600,
      activity: 'idle',
      spooledReports: 0,
    };
    recordHeartbeat(
      store,
      agent,
      heartbeatSchema.parse({ ...state, host: reports[0].host, cards: gpus.map(idleCardOf) }),
      Date.now(),
    );
  }
}

export function fillFleet(dataDir: string, templateDir: string, cards: number) {
  const store = openStore(dataDir);
  const { sqlite } = store;
  store.transaction(() => addReportsAndHosts(store, cards));
  sqlite.pragma('journal_mode = OFF');
  sqlite.pragma('synchronous = OFF');
  sqlite.prepare('attach ? as template').run(storePath(templateDir));
  sqlite.exec(
    'create temp table copies (id integer primary key, original, pair, host, original_host, device_id, device_key)',
  );
  const addCopy = sqlite.prepare('insert into copies values (?, ?, ?, ?, ?, ?, ?)');
  for (const gpu of range(cards)) {
    const [host, id] = [Math.floor(gpu / GPUS_PER_HOST), uuidOf(gpu)];
    const model = host % MODELS.length;
    addCopy.run(
      gpu + 1,
      2 * model + 1 + (gpu % 2),
      gpu >> 1,
      hostName(host),
      hostName(model),
      id,
      deviceKeyOf(id, null, 'measured'),
    );
  }
  const copy = (table: string, changes: Record<string, string>, from: string) => {
    const names = sqlite.prepare('select name from pragma_table_info(?)').pluck().all(table) as string[];
    sqlite.exec(`insert into main.${table} select ${names.map((name) => changes[name] ?? `t."${name}"`)} from ${from}`);
  };
  const identity = { id: 'c.id', host: 'c.host', device_id: 'c.device_id', device_key: 'c.device_key' };
  copy('usage_cards', identity, 'copies c cross join template.usage_cards t on t.id = c.original');
  copy('usage_horizon', {}, 'template.usage_horizon t');
  for (const table of ['usage_samples', 'usage_hours']) {
    const rows = `cross join copies c cross join template.${table} t on t.start_ms = s.start_ms and t.card_id = c.original`;
    copy(table, { card_id: 'c.id' }, `(select distinct start_ms from template.${table} order by 1) s ${rows}`);
  }
  copy(
    'usage_totals',
    { card_id: 'c.id' },
    'template.usage_totals t cross join copies c on t.card_id = c.original order by t.start_ms',
  );
  // Ids rise with the start, and an agent's own ids are digests.
  sqlite.exec(`create temp table job_copies as
    select row_number() over (order by t.started_at_ms, c.pair) as id, t.id as original, c.pair, c.host
    from template.jobs t join copies c on c.original_host = t.host and c.id % 2 = 1 order by 1`);
  const jobIdentity = { id: 'j.id', host: 'j.host', name: 'lower(hex(randomblob(16)))' };
  copy('jobs', jobIdentity, 'job_copies j cross join template.jobs t on t.id = j.original');
  const jobCards = 'job_copies j cross join template.job_cards t on t.job_id = j.original';
  copy('job_cards', { job_id: 'j.id', card_id: '2 * j.pair + 2 - t.card_id % 2' }, jobCards);
  store.close();
}
