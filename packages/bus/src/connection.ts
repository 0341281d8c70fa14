import { once } from 'node:events';
import { AuthorizationError, connect, type NatsConnection, nkeyAuthenticator } from '@nats-io/transport-node';
import { LastingFault, type Log, messageOf, pause } from '@tare/schema';
import pRetry, { type RetryContext } from 'p-retry';
import { type Endpoint, tlsOptions } from './endpoint.ts';

/** In milliseconds, and at random, so that a fleet does not come back all at once. */
const BACKOFF = { retries: Infinity, minTimeout: 400, maxTimeout: 10_000, factor: 1.2, randomize: true };
const FLUSH_MS = 1000;
const PING_MS = 20_000;

export interface ConnectionOptions {
  endpoint: Endpoint;
  seed: string;
  name: string;
  inboxPrefix?: string;
  /** What to do when the broker refuses the credential. */
  refusalAdvice: string;
  log: Log;
  onConnect: (connection: NatsConnection) => void;
}

/**
 * A connection that is made again for ever. The client's own reconnection is off: it gives up on some errors,
 * and does not say why an attempt failed.
 */
export class LastingConnection {
  current: NatsConnection | null = null;
  private readonly fault: LastingFault;
  private readonly closing = new AbortController();
  private readonly loop: Promise<void>;

  constructor(private readonly options: ConnectionOptions) {
    this.fault = new LastingFault(options.log, 'connected to the broker again');
    this.loop = this.keepConnected();
  }

  outage(): string | null {
    if (this.current) return null;
    return this.fault.current ?? `no answer yet from the broker at ${this.options.endpoint.urls.join(', ')}`;
  }

  async close(): Promise<void> {
    this.closing.abort();
    if (!this.current) return;
    await Promise.race([this.current.flush().catch(() => {}), once(AbortSignal.timeout(FLUSH_MS), 'abort')]);
    await this.current?.close();
    await this.loop;
  }

  private async keepConnected(): Promise<void> {
    const { signal } = this.closing;
    const onFailedAttempt = ({ error }: RetryContext): void => {
      if (!signal.aborted) this.fault.raise(error.message);
    };
    while (!signal.aborted) {
      // Each failure is logged above. A connection that was made, and has ended, starts the delays afresh.
      await pRetry(() => this.connectOnce(), { ...BACKOFF, signal, onFailedAttempt }).catch(() => {});
      await pause(BACKOFF.minTimeout * (1 + Math.random()), signal);
    }
  }

  /** Tries the addresses in their order. The client would give only the last one's failure. */
  private async dial(): Promise<NatsConnection> {
    const { endpoint, seed, name, inboxPrefix, refusalAdvice } = this.options;
    const failures: string[] = [];
    for (const url of endpoint.urls) {
      this.closing.signal.throwIfAborted();
      try {
        return await connect({
          servers: url,
          tls: tlsOptions(endpoint),
          authenticator: nkeyAuthenticator(new TextEncoder().encode(seed)),
          name,
          inboxPrefix,
          reconnect: false,
          timeout: 10_000,
          pingInterval: PING_MS,
          noAsyncTraces: true,
        });
      } catch (error) {
        failures.push(
          error instanceof AuthorizationError
            ? `the broker at ${url} refuses this credential: ${refusalAdvice}`
            : `cannot reach the broker at ${url}: ${messageOf(error)}`,
        );
      }
    }
    throw new Error(failures.join('; '));
  }

  /** Resolves when a connection that was made has ended. */
  private async connectOnce(): Promise<void> {
    const { log, onConnect } = this.options;
    const connection = await this.dial();
    if (this.closing.signal.aborted) return connection.close();
    this.current = connection;
    this.fault.clear();
    onConnect(connection);
    await connection.closed();
    this.current = null;
    if (!this.closing.signal.aborted) log.warn({}, 'lost the connection to the broker');
  }
}
