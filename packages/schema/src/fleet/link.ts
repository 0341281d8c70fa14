import type { AgentNotice, Heartbeat } from './messages.ts';

/** A report's age by a clock that cannot be set, beside the date that it claims. */
export interface ReportAge {
  ageMs: number;
  claimedMs: number;
}

/** An agent's way to its coordinator: NATS, or a plain call where one process holds both and there is no broker. */
export interface AgentLink {
  /** Resolves once the report is under way, which is no proof of storage: only a receipt for `key` is. */
  sendReport(key: string, body: Uint8Array, age?: ReportAge): Promise<void>;
  sendHeartbeat(heartbeat: Heartbeat): void;
  onNotice(listener: (notice: AgentNotice) => void): void;
  /** Why nothing can be sent just now, or null. */
  outage(): string | null;
  close(): Promise<void>;
}

/** A message as the coordinator gets it. Only `agent` and `arrivedAtMs` do not rest on the sender's word. */
export interface Delivery {
  agent: string;
  body: Uint8Array;
  /** The sender's name for the report, to be quoted in the receipt. */
  key: string | null;
  /** By the sender's clock. */
  sentAtMs: number | null;
  /** How long before its sending the report was measured, if the sender knows that whatever its clock did. */
  ageMs?: number;
  arrivedAtMs: number;
}

type LogMethod = (fields: object, message: string) => void;

/** Where the long-running parts write their structured log. */
export interface Log {
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
}
