import {
  type AgentLink,
  type AgentNotice,
  formatBytes,
  LastingFault,
  type Log,
  MAX_MESSAGE_BYTES,
  messageOf,
  pause,
  type Receipt,
  type ReportAge,
} from '@tare/schema';
import { isRejectedAsTooNew, NewerFormats } from './newer-formats.ts';
import type { Spool } from './spool.ts';
import { ageMsOf } from './spool-key.ts';

const POLL_MS = 50;
const FIRST_RETRY_DELAY_MS = 3000;
const MAX_RETRY_DELAY_MS = 300_000;

function ageOf(key: string, body: Uint8Array): ReportAge | undefined {
  const ageMs = ageMsOf(key);
  const claimedMs = Date.parse(/"measuredAt":"([^"]+)"/.exec(new TextDecoder().decode(body))?.[1] ?? '');
  return ageMs === undefined || Number.isNaN(claimedMs) ? undefined : { ageMs, claimedMs };
}

/** Sends the spool's files, again and again, until each has its receipt or must wait for a newer coordinator. */
export class Sender {
  readonly problem: LastingFault;
  storedCount = 0;
  rejectedCount = 0;
  private readonly inFlight = new Set<string>();
  private readonly formats = new NewerFormats();
  private retryDelayMs = FIRST_RETRY_DELAY_MS;
  private retry: NodeJS.Timeout | undefined;
  private stopped = false;

  constructor(
    readonly spool: Spool,
    private readonly link: AgentLink,
    private readonly log: Log,
  ) {
    this.problem = new LastingFault(log, `${spool.kind.noun}s are being stored again`);
    link.onNotice((notice) => this.catchingErrors(() => this.handleNotice(notice)));
  }

  /** Sends what is not under way yet. */
  send(): void {
    if (this.stopped) return;
    this.spool.save();
    if (this.link.outage()) return;
    this.catchingErrors(() => {
      for (const key of this.spool.restamp()) {
        if (this.inFlight.size >= this.spool.kind.maxInFlight) break;
        if (!this.inFlight.has(key)) this.catchingErrors(() => this.sendOne(key));
      }
    });
    if (this.inFlight.size === 0) return;
    this.retry ??= setTimeout(
      () => this.resend(Math.min(this.retryDelayMs * 2, MAX_RETRY_DELAY_MS)),
      this.retryDelayMs * (1 + Math.random() / 2),
    );
  }

  /** True while the spool holds a report that this coordinator may yet store. */
  isDelivering(): boolean {
    return this.spool.keys().some((key) => !this.formats.reasonToWait(key));
  }

  /** Sends, and waits for the receipts for so long at most. */
  async deliver(waitMs: number, signal: AbortSignal = new AbortController().signal): Promise<void> {
    const deadlineMs = performance.now() + waitMs;
    this.send();
    while (this.isDelivering() && performance.now() < deadlineMs && !signal.aborted) await pause(POLL_MS, signal);
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.retry);
  }

  private sendOne(key: string): void {
    if (!this.formats.maySend(key, this.inFlight)) return;
    const body = this.spool.read(key);
    if (!body) return;
    if (!this.formats.has(key)) this.formats.add(key, body);
    if (!this.formats.maySend(key, this.inFlight)) return;
    if (body.length > MAX_MESSAGE_BYTES) {
      this.applyReceipt({ key, rejection: `it is over the limit of ${formatBytes(MAX_MESSAGE_BYTES)}` });
      return;
    }
    this.inFlight.add(key);
    this.link.sendReport(key, body, ageOf(key, body)).catch((error) => {
      if (this.inFlight.has(key) && !this.stopped) this.problem.raise(messageOf(error));
    });
  }

  private handleNotice(notice: AgentNotice): void {
    if (notice.type === 'ready') {
      this.formats.forgetAnswers();
      this.resend(FIRST_RETRY_DELAY_MS);
    } else if (notice.type === 'receipts') {
      // Only a key of the spool's own is ever used as a file name, whatever a receipt says.
      const spooled = new Set(this.spool.keys());
      // Receipts for the other spool's files must not put off the repeat of this one's.
      if (!notice.receipts.some(({ key }) => spooled.has(key) || this.inFlight.has(key))) return;
      for (const receipt of notice.receipts) {
        this.inFlight.delete(receipt.key);
        if (spooled.delete(receipt.key)) this.applyReceipt(receipt);
      }
      this.resumeSending();
    } else if (notice.type === 'deferred' && notice.tooNewKeys) {
      if (!notice.tooNewKeys.some((key) => this.inFlight.has(key))) return;
      for (const key of notice.tooNewKeys)
        if (this.inFlight.delete(key)) this.formats.markUnreadable(key, notice.reason);
      this.resumeSending();
    } else if (notice.type === 'deferred' && !notice.usageOnly && this.inFlight.size > 0) {
      this.problem.raise(`the coordinator is not storing ${this.spool.kind.noun}s: ${notice.reason}`);
    }
  }

  /** After an answer that freed some of the places in flight. */
  private resumeSending(): void {
    const waiting = this.spool.keys().find((key) => this.formats.reasonToWait(key));
    if (waiting)
      this.problem.raise(
        `the coordinator is too old for some ${this.spool.kind.noun}s: ${this.formats.reasonToWait(waiting)}`,
      );
    else if (this.inFlight.size === 0) this.problem.clear();
    this.restartRetryTimer(FIRST_RETRY_DELAY_MS);
  }

  private applyReceipt({ key, rejection }: Receipt): void {
    if (rejection === null) {
      this.spool.remove(key);
      this.formats.markStored(key);
      this.storedCount++;
      return;
    }
    if (isRejectedAsTooNew(rejection, this.spool.read(key) ?? new Uint8Array())) {
      this.formats.markUnreadable(key, `${rejection}. They wait in the agent's spool until the hub is upgraded`);
      return;
    }
    this.spool.moveToRejected(key);
    this.rejectedCount++;
    this.log.error(
      { file: key },
      `a ${this.spool.kind.noun} was rejected and moved to ${this.spool.rejectedDir}: ${rejection}`,
    );
  }

  private resend(retryDelayMs: number): void {
    this.inFlight.clear();
    if (this.spool.kind.repeatsOnlyOldest) this.formats.forgetAnswers();
    this.restartRetryTimer(retryDelayMs);
  }

  private restartRetryTimer(retryDelayMs: number): void {
    clearTimeout(this.retry);
    this.retry = undefined;
    this.retryDelayMs = retryDelayMs;
    this.send();
  }

  /** A failing disk must not end the agent: the next round tries again. */
  private catchingErrors(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.problem.raise(`cannot use the spool: ${messageOf(error)}`);
    }
  }
}
