import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJoinFile } from '@tare/bus';
import { enroll } from '@tare/coordinator';
import { GiB, MiB, type Report } from '@tare/schema';
import { listHosts, listRejects, openDatabase, type Store } from '@tare/store';
import { runTare, scratchDir } from '../../support/tare.ts';
import { freePort, Process, tareCommand, until } from './processes.ts';

export const CARD = {
  name: 'Test card',
  vendor: 'nvidia',
  driver: '1.0',
  api: 'cuda',
  totalBytes: 8 * GiB,
  reservedBytes: 128 * MiB,
  contextBytes: 256 * MiB,
} as const;

function writeWhole(path: string, content: string) {
  writeFileSync(`${path}.draft`, content);
  renameSync(`${path}.draft`, path);
}

/** A GPU host: a join file, a simulated card and a data folder. */
export class AgentHost {
  readonly joinFile = join(scratchDir(), 'agent.join');
  readonly cardFile = join(scratchDir(), 'card.json');
  readonly spoolDir: string;

  constructor(
    readonly name: string,
    readonly dataDir = scratchDir(),
  ) {
    this.spoolDir = join(dataDir, 'agents', name, 'spool');
    mkdirSync(this.spoolDir, { recursive: true });
    this.setCard({});
  }

  get join() {
    return readJoinFile(this.joinFile);
  }

  setCard(changes: object) {
    writeWhole(this.cardFile, JSON.stringify({ ...CARD, ...changes }));
  }

  agentArgs(...flags: string[]) {
    return ['agent', '--data', this.dataDir, '--join', this.joinFile, '--simulate', this.cardFile, ...flags];
  }

  runAgent(...flags: string[]) {
    return runTare(this.agentArgs(...flags));
  }

  startAgent(...flags: string[]) {
    return new Process(tareCommand(...this.agentArgs(...flags)));
  }

  /** Spools a copy of the report, as if just measured, and returns its id. */
  spool(template: Report) {
    const report = { ...template, id: randomUUID(), measuredAt: new Date().toISOString() };
    this.spoolText(JSON.stringify(report));
    return report.id;
  }

  spoolText(text: string) {
    writeWhole(join(this.spoolDir, `${Date.now()}-${randomUUID()}.json`), text);
  }

  spooledCount() {
    return readdirSync(this.spoolDir).filter((name) => name.endsWith('.json')).length;
  }
}

/** `tare up` or `tare coordinator`, and its data folder. */
export class Hub {
  readonly process: Process;
  url = '';
  natsUrls: string[] = [];

  private constructor(
    args: string[],
    readonly dataDir: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.process = new Process(tareCommand(...args, '--data', dataDir, '--json'), env);
  }

  static async start(args: string[], { dataDir = scratchDir(), env = {} } = {}) {
    const sitePort = args[0] === 'up' ? ['--port', '0'] : [];
    // A fixed port, which the join files still name after a restart.
    const natsPort = args.some((arg) => /^--nats-(url|port)$/.test(arg)) ? [] : ['--nats-port', `${await freePort()}`];
    const hub = new Hub([...args, ...sitePort, ...natsPort], dataDir, env);
    await hub.started();
    return hub;
  }

  async started() {
    await until('the banner', () => {
      if (!this.process.isRunning) throw new Error(`tare ended: ${this.process.stderr}`);
      return this.process.stdout.endsWith('\n}\n');
    });
    ({ url: this.url, natsUrls: this.natsUrls } = JSON.parse(this.process.stdout));
  }

  tare(...args: string[]) {
    return runTare([...args, '--data', this.dataDir]);
  }

  /** What `tare enroll` does, without a process for each machine. */
  async enroll(machine: AgentHost, urls?: string[]) {
    const store = openDatabase(this.dataDir);
    await enroll(store, this.dataDir, { name: machine.name, outFile: machine.joinFile, urls, replace: false });
    store.close();
    return machine;
  }

  read<Result>(query: (store: Store) => Result) {
    const store = openDatabase(this.dataDir);
    try {
      return query(store);
    } finally {
      store.close();
    }
  }

  /** The agents' reports, in the order of arrival. */
  stored() {
    const query = "select id, agent, host from reports where origin = 'agent' order by seq";
    return this.read(({ sqlite }) => sqlite.prepare(query).all() as { id: string; agent: string; host: string }[]);
  }

  host(name: string) {
    return this.read(listHosts).find((host) => host.name === name);
  }

  rejects() {
    return this.read((store) => listRejects(store, { limit: 100_000 }));
  }

  async reports(): Promise<Report[]> {
    const response = await fetch(new URL('/api/v1/reports?source=simulated', this.url));
    return (await response.json()).items;
  }
}
