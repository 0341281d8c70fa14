import { join } from 'node:path';
import {
  describeFault,
  describeOutcome,
  HostMonitor,
  isFailure,
  type ProbeOptions,
  type ProbeRun,
  type Survey,
} from '@tare/probes';
import { type AgentNotice, API_LABELS, LastingFault, messageOf, type ProbeRequest, pause } from '@tare/schema';
import { type Batch, batchOf, type DueUnit, devicesOfBatch, partOfRun } from './batch.ts';
import { FaultWatch } from './faults.ts';
import { HealthWatch } from './health.ts';
import { IdleTracker } from './idle-tracker.ts';
import { Outbox, type OutboxOptions } from './outbox.ts';
import { Requests } from './requests.ts';
import { Schedule } from './schedule.ts';
import { type ProbeUnit, probeUnitsOf } from './units.ts';
import { sampleUsage } from './usage/sampler.ts';
import { isInsideWindows, type TimeWindow } from './windows.ts';
import { describeBatch, describeWait } from './wording.ts';

/** How often a card that is due is looked at while it proves itself idle. */
const IDLE_POLL_SECONDS = 5;
/** After a run that a job cut short, a card is left alone for this many heartbeats. */
const BACK_OFF_HEARTBEATS = 10;
const MONITOR_LIFE_HEARTBEATS = 5;
/** A stopped agent waits so long for the receipt of its last usage, which is in the spool either way. */
const LAST_RECEIPT_WAIT_MS = 1000;

/** What the admin chooses. */
export interface AgentSettings {
  probeOptions: ProbeOptions;
  windows: TimeWindow[];
  heartbeatSeconds: number;
  everySeconds: number;
  idleSeconds: number;
  /** The time between samples of usage; 5 if left out. */
  sampleSeconds?: number;
  /** How long an Xid, or a rise in corrected errors, stays a finding; a day if left out. */
  keepEventsSeconds?: number;
}

interface AgentOptions extends AgentSettings, OutboxOptions {
  /** A card that was never measured is tried at once, for someone who is watching. If busy, it is still left alone. */
  promptFirstRun?: boolean;
}

class Agent {
  private readonly outbox: Outbox;
  private readonly schedule: Schedule;
  private readonly idle: IdleTracker;
  private readonly problem: LastingFault;
  private readonly faults: FaultWatch;
  private readonly tried = new Set<string>();
  private readonly monitor: HostMonitor;
  private readonly health: HealthWatch;
  private readonly requests: Requests;
  private survey: Survey | null = null;
  private sampling: Promise<void> | undefined;
  private activity = 'starting';
  private wake = new AbortController();

  constructor(private readonly options: AgentOptions) {
    const { probeOptions, heartbeatSeconds, keepEventsSeconds = 86_400, log } = options;
    this.outbox = new Outbox(options);
    this.schedule = new Schedule(join(this.outbox.dir, 'schedule.json'), options.everySeconds * 1000, log);
    this.idle = new IdleTracker(options.idleSeconds * 1000);
    this.problem = new LastingFault(log, 'the agent works again');
    this.faults = new FaultWatch(log);
    this.monitor = new HostMonitor({ ...probeOptions, childLifeMs: MONITOR_LIFE_HEARTBEATS * heartbeatSeconds * 1000 });
    this.health = new HealthWatch(join(this.outbox.dir, 'xids.json'), keepEventsSeconds * 1000, log);
    this.requests = new Requests(probeOptions.only);
    options.link.onNotice((notice) => this.handleNotice(notice));
    options.signal.addEventListener('abort', () => {
      this.wake.abort();
      void this.monitor.close();
    });
  }

  async run(): Promise<void> {
    const { signal, heartbeatSeconds } = this.options;
    const heartbeats = setInterval(() => this.sendHeartbeat(), heartbeatSeconds * 1000);
    while (!signal.aborted) {
      this.wake = new AbortController();
      let waitSeconds = heartbeatSeconds;
      try {
        this.outbox.send();
        waitSeconds = await this.step();
        this.problem.clear();
      } catch (error) {
        if (signal.aborted) break;
        this.problem.raise(messageOf(error));
        this.requests.finish(messageOf(error));
        this.sendHeartbeat();
      }
      await pause(waitSeconds * 1000, this.wake.signal);
    }
    clearInterval(heartbeats);
    await this.sampling;
    if (!this.options.link.outage()) await this.outbox.usageSender.deliver(LAST_RECEIPT_WAIT_MS);
    this.outbox.stop();
  }

  private handleNotice(notice: AgentNotice): void {
    if (notice.type === 'request' && this.requests.take(notice.request)) this.wake.abort();
    if (notice.type === 'cancel') this.requests.cancel(notice.id);
    if (notice.type === 'ready' || notice.type === 'cancel') this.sendHeartbeat();
  }

  private sendHeartbeat(): void {
    const { activity, problem, options } = this;
    const survey = this.survey && this.health.judge(this.survey);
    // A driver that hangs from the start is just what the admin needs to hear of.
    if (!survey && !problem.current) return;
    const intervalSeconds = options.heartbeatSeconds;
    try {
      const trouble = { problem: problem.current, faults: this.faults.current };
      this.outbox.sendHeartbeat({ survey, activity, intervalSeconds, ...this.requests.finished, ...trouble });
    } catch (error) {
      problem.raise(`cannot send a heartbeat: ${messageOf(error)}`);
    }
  }

  private setActivity(activity: string): void {
    if (activity !== this.activity) this.options.log.info({}, activity);
    this.activity = activity;
    this.sendHeartbeat();
  }

  private async surveyHost(): Promise<Survey> {
    const survey = await this.monitor.survey().catch((error) => {
      this.options.signal.throwIfAborted();
      this.faults.noteMonitorFailure(messageOf(error));
      // What the cards held at the last look must not pass for what they hold now.
      this.survey &&= { ...this.survey, cards: [] };
      throw error;
    });
    this.faults.note(survey);
    if (survey.cards.length === 0 && this.faults.current.length === 0 && this.survey?.cards.length !== 0) {
      this.options.log.warn(
        {},
        "No GPU was found through NVIDIA's or AMD's driver: `tare doctor` says what is missing",
      );
    }
    this.survey = survey;
    this.health.noteCounters(survey.cards);
    this.sampling ??= this.startSampling(survey);
    return survey;
  }

  private startSampling({ host }: Survey): Promise<void> {
    const { probeOptions, sampleSeconds = 5, log, signal } = this.options;
    return sampleUsage({
      ...{ monitor: this.monitor, health: this.health, log, signal },
      sampleMs: Math.round(sampleSeconds * 1000),
      source: probeOptions.simulateFile ? 'simulated' : 'measured',
      os: host.os,
      onRecord: (record, ageMs) => this.outbox.addUsage(record, ageMs),
    });
  }

  /** Ends the request once each card has had its run, or it has waited for too long. */
  private finishRequestIfDone(units: ProbeUnit[]): void {
    const { current, isOverdue } = this.requests;
    const waiting = current ? units.filter((unit) => !this.schedule.hasServed(unit, current)) : [];
    if (waiting.length > 0 && !isOverdue) return;
    const gaveUp = waiting.length > 0 ? [`The agent gave up after a day: ${this.activity}`] : [];
    this.requests.finish(...gaveUp, ...this.faults.current.filter(isFailure).map(describeFault));
  }

  /** Surveys the host and makes at most one run. Returns the seconds until the next step. */
  private async step(): Promise<number> {
    const { probeOptions, windows, heartbeatSeconds, idleSeconds, promptFirstRun } = this.options;
    const units = probeUnitsOf(await this.surveyHost(), probeOptions);
    this.finishRequestIfDone(units);
    const request = this.requests.current;
    const nowMs = performance.now();
    this.idle.observe(units, nowMs);

    const due = units.flatMap((unit) => {
      const reason = this.schedule.reasonFor(unit, request, Date.now());
      return reason ? [{ unit, reason }] : [];
    });
    const obstacle = isInsideWindows(windows, new Date())
      ? this.outbox.spool.reasonNotToMeasure()
      : 'waiting for a time window';
    if (due.length === 0 || obstacle) {
      this.setActivity((due.length > 0 && obstacle) || 'up to date');
      return heartbeatSeconds;
    }

    const eligible = due.filter(({ unit }) => !this.idle.isBackingOff(unit, nowMs));
    const ready = eligible.filter(
      ({ unit, reason }) =>
        probeOptions.force ||
        this.idle.isIdleLongEnough(unit, nowMs) ||
        (promptFirstRun && reason === 'first start' && !this.tried.has(unit.key)),
    );
    const batch = batchOf(ready, probeOptions.parallelCards);
    if (batch) {
      await this.measure(batch, units, request);
      return 0;
    }
    this.setActivity(
      describeWait(
        due.map(({ unit }) => unit),
        idleSeconds,
      ),
    );
    const watching = eligible.some(({ unit }) => unit.occupancy === 'idle');
    return watching ? Math.min(IDLE_POLL_SECONDS, idleSeconds / 2, heartbeatSeconds) : heartbeatSeconds;
  }

  private async measure(batch: Batch, units: ProbeUnit[], request: ProbeRequest | null): Promise<void> {
    const { probeOptions, log } = this.options;
    const only = (batch[0].reason === 'request' && request?.probes) || probeOptions.only;
    const selection = devicesOfBatch(batch, units);
    for (const { unit } of batch) this.tried.add(unit.key);
    this.setActivity(describeBatch(batch));
    this.monitor.probedIds = selection.deviceIds ?? [];
    try {
      const run = await this.outbox.measure({ ...probeOptions, ...selection, only, unattended: true });
      for (const report of run.reports) {
        log.info({ report: report.id, device: report.device.id }, describeOutcome(report));
      }
      for (const { api, reason } of run.skipped) log.info({}, `${API_LABELS[api]} skipped: ${reason}`);
      for (const due of batch) this.recordRun(due, partOfRun(run, due.unit), request);
    } catch (error) {
      for (const { unit } of batch) this.backOff(unit);
      throw error;
    } finally {
      this.monitor.probedIds = [];
    }
  }

  private recordRun({ unit, reason }: DueUnit, run: ProbeRun, request: ProbeRequest | null): void {
    const { probeOptions, log } = this.options;
    const codes = run.reports.flatMap(({ findings }) => findings.map(({ code }) => code));
    if (codes.includes('interrupted') || (codes.includes('busy') && !probeOptions.force)) {
      log.warn({ device: unit.key }, `backed off from ${unit.label}: another process is using it`);
      this.backOff(unit);
      return;
    }
    this.schedule.recordRun(unit, reason, request, Date.now());
    this.requests.note(request, run);
    // Where nothing was found, a restart looks again: someone may have installed what was missing.
    if (run.reports.length > 0) this.schedule.save();
  }

  private backOff(unit: ProbeUnit): void {
    this.idle.backOff(unit, performance.now() + BACK_OFF_HEARTBEATS * this.options.heartbeatSeconds * 1000);
  }
}

/** Sends heartbeats, measures each card when it is due and idle, and delivers the reports, until `signal` aborts. */
export function runAgent(options: AgentOptions): Promise<void> {
  return new Agent(options).run();
}
