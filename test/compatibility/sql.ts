// The tables, columns and example of 0.1.0's docs/api.md.
import { brotliDecompressSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { fieldsOf } from './facts.ts';

export const METRICS = `usableBytes fullSpeedBytes largestAllocationBytes grantedBytes totalBytes reservedBytes
  contextBytes otherProcessBytes copyBytesPerSecond triadBytesPerSecond readBytesPerSecond writeBytesPerSecond
  pinnedToCardBytesPerSecond pinnedFromCardBytesPerSecond pageableToCardBytesPerSecond pageableFromCardBytesPerSecond
  fp32FlopsPerSecond fp64FlopsPerSecond fp16FlopsPerSecond launchLatencySeconds`.split(/\s+/);

const METRIC_COLUMNS = METRICS.map((metric) => metric.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));

const COLUMNS = {
  reports: `seq id agent host source measured_at_ms clean flags series_id setup_id ${METRIC_COLUMNS.join(' ')}`,
  report_bodies: 'seq body',
  setups: 'id source api name vendor driver kernel_module firmware ecc display os kernel partition_profile total_bytes',
  series: 'id device_key device_id api source host latest_seq latest_clean_seq',
  changes: 'series_id before_seq after_seq',
  days: 'setup_id day_start_ms tallies',
  drift_notices: 'event_id sent_at_ms',
  agents: 'name',
  heartbeats: 'agent',
  probe_requests: 'agent',
  rejects: 'agent',
  card_entries: 'rowid',
  workloads: 'rowid',
};

const EXAMPLE = `
  select setups.name, setups.api, driver, ecc, count(*) as cards, min(usable_bytes) / 1048576 as least_usable_mib
  from series
  join reports on reports.seq = series.latest_clean_seq
  join setups on setups.id = reports.setup_id
  where series.source = 'measured'
  group by 1, 2, 3, 4`;

export function factsOfSql(path: string) {
  const db = new Database(path, { readonly: true });
  const values = (query: string) => db.prepare(query).pluck().all() as (string & Buffer)[];
  const factsOfColumn = (table: string, column: string) => [
    `${table}.${column}`,
    ...values(`select distinct typeof(${column}) from ${table} where ${column} is not null`).map(
      (type) => `${table}.${column}: ${type}`,
    ),
  ];
  const bodies = values('select body from report_bodies').map((body) => brotliDecompressSync(body).toString());
  const facts = [
    ...Object.entries(COLUMNS).flatMap(([table, names]) =>
      names.split(' ').flatMap((name) => factsOfColumn(table, name)),
    ),
    ...values('select flags from reports').flatMap((text) => fieldsOf(JSON.parse(text), 'reports.flags JSON')),
    ...values('select tallies from days').flatMap((text) => fieldsOf(JSON.parse(text), 'days.tallies JSON')),
    ...bodies.flatMap((text) => fieldsOf(JSON.parse(text).id, 'report_bodies.body JSON.id')),
    ...db
      .prepare(EXAMPLE)
      .raw()
      .all()
      .map((row) => `example: ${row}`),
  ];
  db.close();
  return facts;
}
