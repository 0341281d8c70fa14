import { hostname } from 'node:os';
import { connectAgent, connectCoordinator, createCredential } from '@tare/bus';
import { type AgentLink, type AgentNotice, agentNameFor, LastingFault, type Log, messageOf, pause } from '@tare/schema';
import {
  addAgent,
  listAgents,
  listCancelledRequests,
  listHosts,
  listRequests,
  localAgentName,
  type Store,
} from '@tare/store';
import { DirectLink } from './direct-link.ts';
import { coordinatorCredential, saveEndpoint, usersFile } from './folder.ts';
import { Intake } from './intake.ts';
import { type ExternalNats, type ManagedNats, openNats } from './nats.ts';
import { updateUsers } from './users.ts';

/** Other processes enrol, revoke and request by way of the store, which is looked at this often. */
const TICK_MS = 250;

export interface CoordinatorOptions {
  store: Store;
  /** The caller holds its lock. */
  dataDir: string;
  /** Null serves the local agent alone. */
  nats: ManagedNats | ExternalNats | null;
  withLocalAgent: boolean;
  reportsPerMinute: number;
  log: Log;
}

export interface Coordinator {
  /** Where agents connect. */
  urls: string[];
  localAgent: { name: string; link: AgentLink } | null;
  stop(): Promise<void>;
}

/** Its name is chosen once, so that renaming the machine does not split its history. Its key is never written down. */
function enrolLocalAgent(store: Store): { name: string; seed: string } {
  const taken = new Set(listHosts(store).map(({ name }) => name));
  let unused = agentNameFor(hostname());
  for (let number = 2; taken.has(unused); number++) unused = `${agentNameFor(hostname())}-${number}`;
  const name = localAgentName(store) ?? unused;
  const { publicKey, seed } = createCredential();
  addAgent(store, { name, publicKey, local: true });
  return { name, seed };
}

export async function startCoordinator(options: CoordinatorOptions): Promise<Coordinator> {
  const { store, dataDir, reportsPerMinute, log } = options;
  const { publicKey, seed } = coordinatorCredential(dataDir);
  const local = options.withLocalAgent ? enrolLocalAgent(store) : null;
  updateUsers(store, dataDir, publicKey);
  const nats = options.nats && (await openNats(options.nats, dataDir, log));
  try {
    saveEndpoint(dataDir, nats?.outside ?? null);
  } catch (error) {
    await nats?.stop();
    throw error;
  }

  const notify = (agent: string, notice: AgentNotice): void => (link ?? direct)?.notify(agent, notice);
  const intake = new Intake({ store, reportsPerMinute, notify, log });
  const direct = local && !nats ? new DirectLink(local.name, intake) : null;
  const link =
    nats &&
    connectCoordinator({
      endpoint: nats.inside,
      seed,
      replicas: nats.replicas,
      refusalAdvice: `its config must include ${usersFile(dataDir)}`,
      log,
      onReports: (deliveries) => intake.takeReports(deliveries),
      onHeartbeat: (delivery) => intake.takeHeartbeat(delivery),
      onStuck: () => nats.restart?.(),
      onReady: () => {
        log.info({}, 'taking reports');
        for (const { name } of listAgents(store)) notify(name, { type: 'ready' });
      },
    });

  const fault = new LastingFault(log, 'heartbeats and enrolments are saved again');
  let announcedRequests = new Set<string>();
  const tick = async (): Promise<void> => {
    try {
      if (updateUsers(store, dataDir, publicKey)) nats?.reload();
      const heard = await intake.commitHeartbeats();
      // A request, or its cancellation, is repeated after each heartbeat, until one says that it is finished.
      const requests = listRequests(store);
      for (const { agent, id, probes } of requests) {
        if (heard.has(agent) || !announcedRequests.has(id)) notify(agent, { type: 'request', request: { id, probes } });
      }
      const cancelled = listCancelledRequests(store);
      for (const { agent, id } of cancelled) {
        if (heard.has(agent) || announcedRequests.has(id)) notify(agent, { type: 'cancel', id });
      }
      announcedRequests = new Set(requests.map(({ id }) => id));
      if (heard.size > 0) fault.clear();
    } catch (error) {
      fault.raise(`cannot save heartbeats and enrolments in ${dataDir}: ${messageOf(error)}`);
    }
  };
  const stopping = new AbortController();
  const keepTicking = async (): Promise<void> => {
    while (!stopping.signal.aborted) {
      await pause(TICK_MS, stopping.signal);
      await tick();
    }
  };
  const ticking = keepTicking();

  const localLink = local && nats ? connectAgent({ ...local, ...nats.inside }, log) : direct;
  return {
    urls: nats?.outside.urls ?? [],
    localAgent: local && localLink && { name: local.name, link: localLink },
    async stop(): Promise<void> {
      stopping.abort();
      await ticking;
      await localLink?.close();
      await link?.close();
      await tick();
      await nats?.stop();
    },
  };
}
