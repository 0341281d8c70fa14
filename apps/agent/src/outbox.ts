import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describeFault, isFailure, type ProbeOptions, type ProbeRun, runProbes, type Survey } from '@tare/probes';
import {
  type AgentLink,
  type DriverFault,
  fileUnder,
  HEALTH_CODES,
  type Heartbeat,
  hostSchema,
  LastingFault,
  type Log,
  messageOf,
  OperationError,
  type Report,
  TARE_VERSION,
  type UsageRecord,
} from '@tare/schema';
import { Sender } from './sender.ts';
import { Spool } from './spool.ts';
import { USAGE_RECORDS } from './spool-kind.ts';

/** Enough for the site to say who is on a card, and small enough for a host with hundreds of processes. */
const MAX_HEARTBEAT_HOLDERS = 16;
/** A day's records, which is all that waits in memory for a full disk. */
const MAX_UNSAVED_USAGE = 300;

export interface OutboxOptions {
  name: string;
  dataDir: string;
  link: AgentLink;
  log: Log;
  signal: AbortSignal;
}

export interface AgentStatus extends Partial<Pick<Heartbeat, 'finishedRequestId' | 'requestOutcome'>> {
  /** Null until a monitor has answered. */
  survey: Survey | null;
  /** In place of the survey's own. */
  faults?: DriverFault[];
  activity: string;
  intervalSeconds: number;
  once?: boolean;
  problem?: string | null;
}

/** Heartbeats clear a finding at once. A report's would stand until the next run, which on a busy card is weeks away. */
function withoutHealth(report: Report): Report {
  return { ...report, findings: report.findings.filter(({ code }) => !HEALTH_CODES.some((health) => health === code)) };
}

/** All that leaves the agent: reports and usage records, each by way of a spool, and heartbeats. */
export class Outbox {
  readonly dir: string;
  readonly spool: Spool;
  readonly sender: Sender;
  readonly usageSpool: Spool;
  readonly usageSender: Sender;
  private readonly usageProblem: LastingFault;
  private readonly processId = randomUUID();

  constructor(private readonly options: OutboxOptions) {
    this.dir = join(options.dataDir, 'agents', options.name);
    this.spool = new Spool(this.dir, options.log);
    this.sender = new Sender(this.spool, options.link, options.log);
    this.usageSpool = new Spool(join(this.dir, 'usage'), options.log, USAGE_RECORDS);
    this.usageSender = new Sender(this.usageSpool, options.link, options.log);
    this.usageProblem = new LastingFault(options.log, 'usage is being kept again');
  }

  send(): void {
    this.sender.send();
    this.usageSender.send();
  }

  stop(): void {
    for (const sender of [this.sender, this.usageSender]) sender.stop();
    for (const spool of [this.spool, this.usageSpool]) spool.save();
  }

  /** A full spool keeps what it has, and the time that it has no room for becomes a gap. */
  addUsage(record: UsageRecord, ageMs: number): void {
    try {
      if (this.usageSpool.isFull() || this.usageSpool.unsavedCount() >= MAX_UNSAVED_USAGE) {
        throw new Error(`${this.usageSpool.dir} has no room for more undelivered records`);
      }
      this.usageSpool.add(record, ageMs);
      this.usageProblem.clear();
    } catch (error) {
      this.usageProblem.raise(`usage is not being kept, and will have a gap: ${messageOf(error)}`);
    }
    this.usageSender.send();
  }

  /** Each report is spooled as soon as it is finished. */
  async measure(probeOptions: ProbeOptions): Promise<ProbeRun> {
    const suspension = new AbortController();
    const onCtrlZ = (): void =>
      suspension.abort(
        new OperationError('Ctrl-Z ended the run, since a suspended probe would go on holding the card'),
      );
    process.on('SIGTSTP', onCtrlZ);
    try {
      return await runProbes({
        ...probeOptions,
        signal: AbortSignal.any([this.options.signal, suspension.signal]),
        onReport: (report) => {
          // The coordinator would do this too, but can then store the message as it is.
          this.spool.add(fileUnder(this.options.name, probeOptions.unattended ? withoutHealth(report) : report));
          this.sender.send();
          probeOptions.onReport?.(report);
        },
      });
    } finally {
      process.off('SIGTSTP', onCtrlZ);
    }
  }

  sendHeartbeat(status: AgentStatus): void {
    const { survey, activity, intervalSeconds, once, finishedRequestId = null, faults = survey?.faults ?? [] } = status;
    // A 0.1.0 hub shows only `problem`. A monitor that gave no answer is in the agent's own problem already.
    const failures = faults.filter((fault) => isFailure(fault) && fault.vendor !== null).map(describeFault);
    const ownProblem = status.problem ?? this.spool.reasonNotToMeasure() ?? this.sender.problem.current;
    const usageProblem =
      this.usageProblem.current ?? this.usageSpool.problem.current ?? this.usageSender.problem.current;
    this.options.link.sendHeartbeat({
      version: TARE_VERSION,
      sentAt: new Date().toISOString(),
      intervalSeconds,
      once,
      processId: this.processId,
      host: survey?.host ?? hostSchema.parse({ name: hostname() }),
      cards: (survey?.cards ?? []).map(({ health: _, holders, ...card }) => ({
        ...card,
        holders: holders.slice(0, MAX_HEARTBEAT_HOLDERS),
      })),
      faults,
      restrictedBy: survey?.restrictedBy,
      hiddenDeviceIds: survey?.hiddenDeviceIds,
      activity,
      problem: [...failures, ownProblem ?? usageProblem ?? []].flat().join(' ').slice(0, 1000) || null,
      spooledReports: this.spool.keys().length,
      finishedRequestId,
      requestOutcome: status.requestOutcome,
    });
  }
}
