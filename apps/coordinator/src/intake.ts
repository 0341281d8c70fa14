import {
  type AgentNotice,
  type Delivery,
  LastingFault,
  type Log,
  messageOf,
  type Receipt,
  USAGE_RECORDS_PER_MINUTE,
} from '@tare/schema';
import {
  addArrivals,
  addReject,
  addUsage,
  isStorageFault,
  listAgents,
  recordHeartbeat,
  type Store,
  transactionWhenFree,
} from '@tare/store';
import { RateLimit } from './rate-limit.ts';
import { readHeartbeat, reportArrivals, TooNewError } from './reading.ts';
import { isUsage, usageArrivals } from './reading-usage.ts';

const MAX_REASON_LENGTH = 1000;

export interface IntakeOptions {
  store: Store;
  reportsPerMinute: number;
  notify: (agent: string, notice: AgentNotice) => void;
  log: Log;
}

interface Admission {
  admitted: Delivery[];
  deferrals: AgentNotice[];
}

function groupByAgent(deliveries: Delivery[]): Map<string, Delivery[]> {
  const groups = new Map<string, Delivery[]>();
  for (const delivery of deliveries) {
    if (!groups.get(delivery.agent)?.push(delivery)) groups.set(delivery.agent, [delivery]);
  }
  return groups;
}

function reasonOf(error: unknown): string {
  return messageOf(error).slice(0, MAX_REASON_LENGTH);
}

/** Returns what `work` threw because of its message, or null. */
function refusalOf(work: () => unknown): unknown {
  try {
    work();
    return null;
  } catch (error) {
    if (isStorageFault(error)) throw error;
    return error;
  }
}

/** Stores all at once or, if the store refuses one of them, one by one. Notes why any was not stored. */
function storeEach(deliveries: Delivery[], refusals: Map<Delivery, unknown>, add: (some: Delivery[]) => unknown): void {
  if (deliveries.length === 0 || refusalOf(() => add(deliveries)) === null) return;
  for (const delivery of deliveries) {
    const refusal = refusalOf(() => add([delivery]));
    if (refusal) refusals.set(delivery, refusal);
  }
}

/** Takes what agents send into the store. One bad message never costs another its place. */
export class Intake {
  private readonly fault: LastingFault;
  private readonly rate: RateLimit;
  /** Usage has an allowance of its own, so that a backlog of it neither holds up reports nor fills the broker. */
  private readonly usageRate = new RateLimit(USAGE_RECORDS_PER_MINUTE);
  /** Being over the rate is recorded once a minute, however many messages it turns away. */
  private readonly complaints = new RateLimit(1);
  /** The agents whose reports wait for an upgrade. That is recorded once, however many and often they come. */
  private readonly agentsAhead = new Set<string>();
  /** Only each agent's latest is read, which bounds the work that a flood of them can cause. */
  private readonly heartbeats = new Map<string, Delivery>();

  constructor(private readonly options: IntakeOptions) {
    this.fault = new LastingFault(options.log, 'the store takes reports again');
    this.rate = new RateLimit(options.reportsPerMinute);
  }

  /** Commits a batch, and only then sends its receipts. Returns false if nothing could be written. */
  async takeReports(deliveries: Delivery[]): Promise<boolean> {
    const { store, notify } = this.options;
    const groups = groupByAgent(deliveries);
    try {
      const notices = await transactionWhenFree(store, () => {
        const enrolled = this.enrolledNames();
        const turns = [...groups].map(([agent, own]) => {
          const usage = new Set(enrolled.has(agent) ? own.filter(isUsage) : []);
          const reports = own.filter((delivery) => !usage.has(delivery));
          return {
            agent,
            reports: this.admit(agent, reports, enrolled.has(agent)),
            usage: this.admitUsage(agent, [...usage]),
          };
        });
        const refusals = new Map<Delivery, unknown>();
        const admitted = (kind: 'reports' | 'usage'): Delivery[] => turns.flatMap((turn) => turn[kind].admitted);
        storeEach(admitted('reports'), refusals, (some) => addArrivals(store, reportArrivals(some, refusals)));
        storeEach(admitted('usage'), refusals, (some) => addUsage(store, usageArrivals(some, refusals)));
        return turns.map(({ agent, reports, usage }) => ({
          agent,
          answers: [reports, usage].flatMap((turn) => [...this.answer(turn.admitted, refusals), ...turn.deferrals]),
        }));
      });
      this.fault.clear();
      for (const { agent, answers } of notices) for (const notice of answers) notify(agent, notice);
      return true;
    } catch (error) {
      this.fault.raise(`cannot write to ${store.path}: ${messageOf(error)}. Agents keep their reports meanwhile`);
      for (const agent of groups.keys()) notify(agent, { type: 'deferred', reason: messageOf(error) });
      return false;
    }
  }

  takeHeartbeat(delivery: Delivery): void {
    this.heartbeats.set(delivery.agent, delivery);
  }

  /** Returns the agents that were heard from since the last call. */
  async commitHeartbeats(): Promise<Set<string>> {
    const { store } = this.options;
    if (this.heartbeats.size === 0) return new Set();
    return transactionWhenFree(store, () => {
      const heard = new Map(this.heartbeats);
      this.heartbeats.clear();
      const enrolled = this.enrolledNames();
      for (const [agent, delivery] of heard) {
        if (!enrolled.has(agent)) continue;
        const refusal = refusalOf(() => recordHeartbeat(store, agent, readHeartbeat(delivery), delivery.arrivedAtMs));
        if (refusal) this.reject(delivery, reasonOf(refusal));
      }
      return new Set(heard.keys());
    });
  }

  private enrolledNames(): Set<string> {
    return new Set(listAgents(this.options.store).map(({ name }) => name));
  }

  private admit(agent: string, deliveries: Delivery[], isEnrolled: boolean): Admission {
    const nowMs = performance.now();
    const admitted = isEnrolled ? deliveries.filter(() => this.rate.admits(agent, nowMs)) : [];
    const turnedAway = deliveries[admitted.length];
    if (!turnedAway) return { admitted, deferrals: [] };

    // These get no receipt, so their sender keeps them.
    const reason = isEnrolled
      ? `over the limit of ${this.rate.perMinute} reports a minute from one agent`
      : 'the agent is revoked, or not enrolled';
    if (this.complaints.admits(agent, nowMs)) this.reject(turnedAway, reason);
    return { admitted, deferrals: [{ type: 'deferred', reason }] };
  }

  /** A backlog after an outage is nobody's fault, so being over this rate is not recorded. */
  private admitUsage(agent: string, deliveries: Delivery[]): Admission {
    const nowMs = performance.now();
    const admitted = deliveries.filter(() => this.usageRate.admits(agent, nowMs));
    if (admitted.length === deliveries.length) return { admitted, deferrals: [] };
    const reason = `over the limit of ${USAGE_RECORDS_PER_MINUTE} usage records a minute from one agent`;
    return { admitted, deferrals: [{ type: 'deferred', reason, usageOnly: true }] };
  }

  /** Records one agent's rejects, and returns its notices. What is too new gets no receipt, so any agent keeps it. */
  private answer(deliveries: Delivery[], refusals: Map<Delivery, unknown>): AgentNotice[] {
    const receipts: Receipt[] = [];
    const tooNew: Delivery[] = [];
    for (const delivery of deliveries) {
      const refusal = refusals.get(delivery);
      if (refusal instanceof TooNewError) {
        tooNew.push(delivery);
        continue;
      }
      const rejection = refusal ? reasonOf(refusal) : null;
      if (rejection !== null) this.reject(delivery, rejection);
      if (delivery.key) receipts.push({ key: delivery.key, rejection });
    }
    const notices: AgentNotice[] = receipts.length > 0 ? [{ type: 'receipts', receipts }] : [];
    const [first] = tooNew;
    if (!first) return notices;
    const reason = reasonOf(refusals.get(first));
    if (!this.agentsAhead.has(first.agent)) this.reject(first, reason);
    this.agentsAhead.add(first.agent);
    return [...notices, { type: 'deferred', reason, tooNewKeys: tooNew.flatMap(({ key }) => key ?? []) }];
  }

  private reject({ agent, body }: Delivery, reason: string): void {
    addReject(this.options.store, agent, reason, body);
    this.options.log.warn({ agent, reason }, 'rejected a message');
  }
}
