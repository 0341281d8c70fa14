import { jetstream } from '@nats-io/jetstream';
import { headers, type Msg, type NatsConnection } from '@nats-io/transport-node';
import { type AgentLink, type AgentNotice, type Log, messageOf, noticeSchema, type ReportAge } from '@tare/schema';
import { LastingConnection } from './connection.ts';
import type { Endpoint } from './endpoint.ts';
import type { JoinFile } from './join-file.ts';
import {
  AGE_HEADER,
  heartbeatSubject,
  inboxPrefix,
  KEY_HEADER,
  noticeSubject,
  reportSubject,
  SENT_AT_HEADER,
} from './subjects.ts';

/** Null for what this release does not know, such as a newer coordinator's notice. */
function readNotice(message: Msg): AgentNotice | null {
  try {
    return noticeSchema.parse(message.json());
  } catch {
    return null;
  }
}

/** Returns at once, and connects in the background for as long as the link is open. */
export function connectAgent(join: JoinFile & Endpoint, log: Log): AgentLink {
  const listeners: ((notice: AgentNotice) => void)[] = [];
  const announce = (notice: AgentNotice | null): void => {
    if (notice) for (const listener of listeners) listener(notice);
  };
  const connection = new LastingConnection({
    endpoint: join,
    seed: join.seed,
    name: `tare agent ${join.name}`,
    inboxPrefix: inboxPrefix(join.name),
    refusalAdvice: `${join.name} was revoked, or enrolled again with a newer join file`,
    log,
    onConnect: (opened: NatsConnection): void => {
      opened.subscribe(noticeSubject(join.name), {
        callback: (error, message) => announce(error ? null : readNotice(message)),
      });
      announce({ type: 'ready' });
    },
  });

  return {
    async sendReport(key: string, body: Uint8Array, age?: ReportAge): Promise<void> {
      if (!connection.current) throw new Error(connection.outage() ?? '');
      // No Nats-Msg-Id: the broker would swallow the resend that follows a lost receipt. The store deduplicates.
      const envelope = headers();
      envelope.set(KEY_HEADER, key);
      // A 0.1.0 coordinator knows no age. It gets the same from the time now by the clock that dated the report.
      envelope.set(SENT_AT_HEADER, new Date(age ? age.claimedMs + age.ageMs : Date.now()).toISOString());
      if (age) envelope.set(AGE_HEADER, `${age.ageMs}`);
      try {
        await jetstream(connection.current).publish(reportSubject(join.name), body, { headers: envelope });
      } catch (error) {
        throw new Error(`the broker did not take a report: ${messageOf(error)}`);
      }
    },
    sendHeartbeat(heartbeat): void {
      if (connection.current?.isClosed() !== false) return;
      connection.current.publish(heartbeatSubject(join.name), JSON.stringify(heartbeat));
    },
    onNotice: (listener) => listeners.push(listener),
    outage: () => connection.outage(),
    close: () => connection.close(),
  };
}
