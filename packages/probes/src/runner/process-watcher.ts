import { setTimeout as delay } from 'node:timers/promises';
import { describeHolder } from '@tare/analysis';
import type { CardUsage } from '@tare/gpu';
import type { Holder } from '@tare/schema';

const POLL_MS = 20;
/** How long a driver may go on showing a process that has ended, or memory that was freed. */
const LAG_MS = 2000;

/** Another process came to the card. */
export class IntrusionError extends Error {}

/** The card stopped answering its monitor, so nobody could see a job arrive. */
export class CardFaultError extends Error {}

/** Watches a card for processes that are neither ours nor were there at the start. */
export class ProcessWatcher {
  /** Our processes, each with the time by which the driver must have forgotten it. */
  private readonly own = new Map<number, number>();
  /** Our processes that have yet to open the card, and may appear in the list at any time. */
  private readonly opening = new Set<number>();
  /** In a container our processes appear under the host's ids. These are the ids that were taken for them. */
  private readonly aliases = new Set<number | null>();
  private expectedAliases = 0;
  private seesOwnPids = false;
  private isWatching = true;
  /** False while the list of holders has never shown more than at the start, not even our own processes. */
  seesProcesses = false;

  constructor(
    private readonly read: () => Promise<CardUsage>,
    private readonly baseline: CardUsage,
  ) {}

  addOwn(pid: number): void {
    this.own.set(pid, Infinity);
    this.opening.add(pid);
    this.expectedAliases++;
  }

  /** Once a process has opened the card, the list shows it or never will. No later id is taken for its own. */
  async confirmOpened(pid: number): Promise<void> {
    await this.check();
    this.stopExpecting(pid);
  }

  removeOwn(pid: number): void {
    this.own.set(pid, Math.min(this.own.get(pid) ?? 0, performance.now() + LAG_MS));
    this.stopExpecting(pid);
  }

  /** Polls until `stop`, and rejects at an intruder. */
  async watch(): Promise<void> {
    while (this.isWatching) {
      await this.check();
      await delay(POLL_MS);
    }
  }

  stop(): void {
    this.isWatching = false;
  }

  async check(): Promise<void> {
    const { holders, fault } = await this.read();
    if (fault && !this.baseline.fault) throw new CardFaultError(fault.message);
    const newcomers = (holders ?? []).filter(({ pid }) => !this.baseline.holders?.some((holder) => holder.pid === pid));
    const strangers = newcomers.filter(({ pid }) => pid === null || !this.own.has(pid));
    this.seesProcesses ||= newcomers.length > 0;
    this.seesOwnPids ||= strangers.length < newcomers.length;
    if (this.seesOwnPids && strangers.length > 0) throw new IntrusionError(strangers.map(describeHolder).join(', '));
    if (!this.seesOwnPids && !this.takeForOwn(strangers)) throw new IntrusionError('another process');
  }

  /** Whether used memory comes down to this much. Where processes cannot be seen, that alone shows an intruder. */
  async settlesTo(usedBytes: number): Promise<boolean> {
    const deadlineMs = performance.now() + LAG_MS;
    while (((await this.read()).usedBytes ?? 0) > usedBytes) {
      if (performance.now() > deadlineMs) return false;
      await delay(POLL_MS);
    }
    return true;
  }

  private stopExpecting(pid: number): void {
    this.opening.delete(pid);
    this.expectedAliases = Math.min(this.expectedAliases, this.opening.size);
  }

  /** Whether all of these can be our own processes under other ids. Some containers show one id for every process. */
  private takeForOwn(strangers: Holder[]): boolean {
    const newIds = new Set(strangers.map(({ pid }) => pid).filter((pid) => !this.aliases.has(pid)));
    const listable = [...this.own].filter(([, untilMs]) => untilMs > performance.now());
    if (newIds.size > this.expectedAliases || strangers.length > listable.length) return false;
    for (const pid of newIds) this.aliases.add(pid);
    this.expectedAliases -= newIds.size;
    const ended = listable.filter(([, untilMs]) => untilMs < Infinity);
    const areForgotten = strangers.length <= listable.length - ended.length;
    if (areForgotten) for (const [pid] of ended) this.own.set(pid, 0);
    return true;
  }
}
