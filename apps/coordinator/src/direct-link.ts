import { setImmediate as nextTurn } from 'node:timers/promises';
import type { AgentLink, AgentNotice, Delivery, Heartbeat, ReportAge } from '@tare/schema';
import type { Intake } from './intake.ts';

/** Joins the agent inside `tare up` to the coordinator where there is no broker. The spool and receipts are the same. */
export class DirectLink implements AgentLink {
  private readonly listeners: ((notice: AgentNotice) => void)[] = [];

  constructor(
    private readonly agent: string,
    private readonly intake: Intake,
  ) {}

  async sendReport(key: string, body: Uint8Array, age?: ReportAge): Promise<void> {
    // As over a network, the receipt never comes before the sender has finished sending.
    await nextTurn();
    await this.intake.takeReports([{ ...this.deliveryOf(body, key), ageMs: age?.ageMs }]);
  }

  sendHeartbeat(heartbeat: Heartbeat): void {
    this.intake.takeHeartbeat(this.deliveryOf(new TextEncoder().encode(JSON.stringify(heartbeat)), null));
  }

  onNotice(listener: (notice: AgentNotice) => void): void {
    this.listeners.push(listener);
  }

  notify(agent: string, notice: AgentNotice): void {
    if (agent === this.agent) for (const listener of this.listeners) listener(notice);
  }

  outage(): null {
    return null;
  }

  close(): Promise<void> {
    return nextTurn();
  }

  private deliveryOf(body: Uint8Array, key: string | null): Delivery {
    return { agent: this.agent, body, key, sentAtMs: null, arrivedAtMs: Date.now() };
  }
}
