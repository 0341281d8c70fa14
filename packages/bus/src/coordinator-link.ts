import { type Consumer, type JsMsg, jetstreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { type AgentNotice, type Delivery, LastingFault, type Log, messageOf, pause } from '@tare/schema';
import { LastingConnection } from './connection.ts';
import { isBrokerReply, toDelivery } from './delivery.ts';
import type { Endpoint } from './endpoint.ts';
import { CONSUMER, checkWrites, STREAM, tendStream } from './stream.ts';
import { heartbeatSubject, noticeSubject, senderOf } from './subjects.ts';

const BATCH_MESSAGES = 500;
/** The next batch is under way during a commit. A fetch limited by bytes would stall on NATS 2.9. */
const FETCH_MESSAGES = 2 * BATCH_MESSAGES;
/** How long a message waits for others to share its commit. */
const LINGER_MS = 20;
const FETCH_MS = 5000;
const TEND_MS = 1000;
/** One request may time out because this process was busy. */
const FAILURES_WHEN_STUCK = 3;

export interface CoordinatorLinkOptions {
  endpoint: Endpoint;
  seed: string;
  replicas: number;
  refusalAdvice: string;
  log: Log;
  /** Returns true once the batch is committed. Otherwise the broker delivers it again. */
  onReports: (deliveries: Delivery[]) => Promise<boolean> | boolean;
  onHeartbeat: (delivery: Delivery) => void;
  /** Called each time that the stream can be read again. */
  onReady: () => void;
  /** Called when the broker keeps the connection but takes or delivers nothing, as after a full disk. */
  onStuck: () => void;
}

export interface CoordinatorLink {
  /** Goes to the agent's own inbox, never to a reply subject, which a sender could point anywhere. */
  notify(agent: string, notice: AgentNotice): void;
  close(): Promise<void>;
}

/** Reads one fetch, and returns how many messages of agents it held. They are acknowledged only after their commit. */
async function readFetch(
  consumer: Consumer,
  { onReports }: CoordinatorLinkOptions,
  isOpen: () => boolean,
): Promise<number> {
  const messages = await consumer.fetch({ max_messages: FETCH_MESSAGES, expires: FETCH_MS });
  const waiting: JsMsg[] = [];
  let count = 0;
  let linger: NodeJS.Timeout | undefined;
  const commitWaiting = async (): Promise<void> => {
    clearTimeout(linger);
    const batch = waiting.splice(0);
    const deliveries = batch.flatMap((message) => toDelivery(message) ?? []);
    count += deliveries.length;
    const isCommitted = deliveries.length === 0 || (await onReports(deliveries));
    if (isCommitted && isOpen()) for (const message of batch) message.ack();
  };
  // One at a time. What comes while a commit waits for the store joins the next.
  let committing = Promise.resolve();
  const commit = (): Promise<void> => {
    committing = committing.then(commitWaiting);
    return committing;
  };
  // A broker that has lost the consumer may never end the fetch.
  const watchdog = setTimeout(() => messages.stop(), 2 * FETCH_MS);
  try {
    for await (const message of messages) {
      waiting.push(message);
      if (waiting.length === 1) linger = setTimeout(commit, LINGER_MS);
      if (waiting.length === BATCH_MESSAGES) await commit();
    }
  } finally {
    clearTimeout(watchdog);
    await commit();
  }
  return count;
}

async function readStream(
  connection: NatsConnection,
  options: CoordinatorLinkOptions,
  signal: AbortSignal,
): Promise<void> {
  const fault = new LastingFault(options.log, 'the report stream works again');
  const isOpen = (): boolean => !connection.isClosed();
  const manager = await jetstreamManager(connection, { checkAPI: false });
  let consumer: Consumer | null = null;
  let tendedAtMs = 0;
  let failures = 0;
  while (isOpen() && !signal.aborted) {
    try {
      if (!consumer || performance.now() - tendedAtMs > TEND_MS) {
        await tendStream(manager, options.replicas);
        tendedAtMs = performance.now();
      }
      if (!consumer) {
        consumer = await manager.jetstream().consumers.get(STREAM, CONSUMER);
        options.onReady();
      }
      const count = await readFetch(consumer, options, isOpen);
      // Silence may be a fleet with nothing to say, or a broker that takes nothing.
      if (count === 0 && isOpen()) await checkWrites(manager);
      failures = 0;
      if (isOpen()) fault.clear();
    } catch (error) {
      if (!isOpen()) return;
      consumer = null;
      fault.raise(`cannot use the report stream, so agents keep their reports: ${messageOf(error)}`);
      if (++failures === FAILURES_WHEN_STUCK) options.onStuck();
      await pause(TEND_MS, signal);
    }
  }
}

export function connectCoordinator(options: CoordinatorLinkOptions): CoordinatorLink {
  const closing = new AbortController();
  let reading: Promise<void> | undefined;
  const connection = new LastingConnection({
    ...options,
    name: 'tare coordinator',
    onConnect: (opened: NatsConnection): void => {
      opened.subscribe(heartbeatSubject('*'), {
        callback: (error, { subject, data }) => {
          if (error || isBrokerReply(data)) return;
          options.onHeartbeat({
            agent: senderOf(subject),
            body: data,
            key: null,
            sentAtMs: null,
            arrivedAtMs: Date.now(),
          });
        },
      });
      reading = readStream(opened, options, closing.signal);
    },
  });
  return {
    notify(agent: string, notice: AgentNotice): void {
      if (connection.current?.isClosed() === false)
        connection.current.publish(noticeSubject(agent), JSON.stringify(notice));
    },
    async close(): Promise<void> {
      closing.abort();
      await connection.close();
      await reading;
    },
  };
}
