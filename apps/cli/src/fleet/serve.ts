import { once } from 'node:events';
import { runAgent } from '@tare/agent';
import { watchProblems } from '@tare/answers';
import {
  adminToken,
  adminTokenFile,
  type Coordinator,
  type CoordinatorOptions,
  startCoordinator,
  startPruning,
} from '@tare/coordinator';
import { OperationError } from '@tare/schema';
import { lockDataDir, openStore, type Store } from '@tare/store';
import type { BrokerSetup } from '@tare/web';
import type { Command } from 'commander';
import { globalOptions } from '../options.ts';
import { readAgentSettings } from './agent-settings.ts';
import { printBanner } from './banner.ts';
import { describeBroker, describeInstallation } from './installation.ts';
import { HOW_TO_GET_NATS, readNatsSettings } from './nats-settings.ts';
import type { CoordinatorFlags, SiteFlags } from './server-options.ts';
import { createLog, exitDespiteDials, shutdownSignal } from './service.ts';
import { SITE_WORKERS } from './site-workers.ts';

/** `enroll` and `revoke` hold the lock for a moment when no coordinator runs. */
const LOCK_WAIT_MS = 1000;

/** The parts of one process. They stop in the reverse of their order, also when a later one fails to start. */
class Service {
  readonly log = createLog();
  readonly signal = shutdownSignal();
  readonly dataDir: string;
  private readonly stops: (() => unknown)[] = [];

  constructor(private readonly command: Command) {
    this.dataDir = globalOptions(command).dataDir;
  }

  async run(start: (service: Service) => Promise<void>): Promise<void> {
    try {
      await start(this);
      if (!this.signal.aborted) await once(this.signal, 'abort');
    } finally {
      for (const stop of this.stops.reverse()) await stop();
      exitDespiteDials();
    }
    this.log.info({}, 'stopped');
  }

  lock(): void {
    const release = lockDataDir(this.dataDir, LOCK_WAIT_MS);
    if (!release) {
      throw new OperationError(
        `Tare is already running on ${this.dataDir}: stop it, or choose another folder with --data`,
      );
    }
    this.stops.push(release);
  }

  openStore(): Store {
    const store = openStore(this.dataDir);
    this.stops.push(() => store.close());
    return store;
  }

  async startSite(store: Store, broker: BrokerSetup): Promise<{ url: string; adminTokenFile: string }> {
    const { host, port, private: privateReads, allowHost: allowedHosts } = this.command.opts<SiteFlags>();
    const { dataDir, log } = this;
    const { startSite } = await import('@tare/web');
    const site = await startSite({
      store,
      host,
      port,
      privateReads,
      allowedHosts,
      adminToken: adminToken(dataDir),
      installation: describeInstallation(dataDir, port, broker),
      workers: SITE_WORKERS,
      log,
    });
    this.stops.push(() => site.close());
    return { url: site.url, adminTokenFile: adminTokenFile(dataDir) };
  }

  async startCoordinator(parts: Pick<CoordinatorOptions, 'store' | 'nats' | 'withLocalAgent'>): Promise<Coordinator> {
    const { rateLimit, webhook, webhookFormat: format, keepSamples, keepUsage } = this.command.opts<CoordinatorFlags>();
    const { dataDir, log } = this;
    const watcher = webhook ? watchProblems(parts.store, { webhookUrl: webhook, format, log }) : null;
    this.stops.push(() => watcher?.stop());
    const started = await startCoordinator({ ...parts, dataDir, reportsPerMinute: rateLimit, log });
    this.stops.push(() => started.stop());
    const pruning = startPruning(parts.store, { sampleDays: keepSamples, hourDays: keepUsage }, log);
    this.stops.push(() => pruning.stop());
    return started;
  }
}

export function up(command: Command): Promise<void> {
  const flags = command.opts<CoordinatorFlags & { agent: boolean }>();
  const nats = readNatsSettings(flags);
  const settings = readAgentSettings(command);
  return new Service(command).run(async (service) => {
    const { dataDir, log, signal } = service;
    service.lock();
    const store = service.openStore();
    // Loaded first, so that a taken port is the only line printed.
    await import('@tare/web');
    const { urls, localAgent } = await service.startCoordinator({ store, nats, withLocalAgent: flags.agent });
    // The site comes last: a script that has seen /healthz answer may enroll at once.
    const site = await service.startSite(store, describeBroker(dataDir, flags, urls));
    printBanner(command, { ...site, natsUrls: urls, agent: localAgent?.name });
    if (localAgent) await runAgent({ ...settings, ...localAgent, dataDir, log, signal, promptFirstRun: true });
  });
}

export function coordinator(command: Command): Promise<void> {
  const nats = readNatsSettings(command.opts<CoordinatorFlags>());
  if (!nats) throw new OperationError(`a coordinator needs a broker: ${HOW_TO_GET_NATS}, or name one with --nats-url`);
  return new Service(command).run(async (service) => {
    service.lock();
    const { urls } = await service.startCoordinator({ store: service.openStore(), nats, withLocalAgent: false });
    printBanner(command, { natsUrls: urls });
  });
}

export function web(command: Command): Promise<void> {
  return new Service(command).run(async (service) =>
    printBanner(command, await service.startSite(service.openStore(), { state: 'unknown' })),
  );
}
