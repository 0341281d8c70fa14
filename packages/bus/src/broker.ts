import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { LastingFault, type Log, messageOf, OperationError, pause } from '@tare/schema';
import pRetry from 'p-retry';
import which from 'which';
import { type BrokerSettings, renderBrokerConfig } from './broker-config.ts';
import { launch } from './broker-process.ts';

const RESTART_MS = 1000;
const STOP_MS = 5000;

export interface BrokerOptions extends Omit<BrokerSettings, 'usersFileName'> {
  executable: string;
  /** The broker's config and store go beside it. */
  usersFile: string;
  log: Log;
}

export interface Broker {
  port: number;
  /** Reads the users again, and drops the connections of those that are gone. */
  reload(): void;
  restart(): void;
  stop(): Promise<void>;
}

/** TARE_NATS_SERVER, or else the `nats-server` on the PATH. */
export function findNatsServer(): string | null {
  const named = process.env.TARE_NATS_SERVER;
  // Debian installs it in /usr/sbin, which is not on an ordinary user's PATH.
  const searchPath = (process.env.PATH ?? '').split(delimiter).flatMap((dir) => [dir, dir.replace(/\/bin$/, '/sbin')]);
  const found = which.sync(named || 'nats-server', { nothrow: true, path: searchPath.join(delimiter) });
  if (named && !found) throw new OperationError(`TARE_NATS_SERVER names ${named}, which is not a program`);
  return found && resolve(found);
}

async function listenOnce(host: string, port: number): Promise<number> {
  const server = createServer().listen(port, host);
  await once(server, 'listening');
  const claimed = (server.address() as AddressInfo).port;
  await once(server.close(), 'close');
  return claimed;
}

function isPortTaken(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
}

/** Resolves port 0 to a free one. It waits a moment for a taken port, which a killed run's broker may be leaving. */
async function claimPort(host: string, port: number): Promise<number> {
  try {
    return await pRetry(() => listenOnce(host, port), {
      retries: 9,
      minTimeout: 100,
      factor: 1,
      shouldRetry: ({ error }) => isPortTaken(error),
    });
  } catch (error) {
    if (isPortTaken(error))
      throw new OperationError(`the broker's port ${port} is taken: choose another with --nats-port`);
    throw new OperationError(`the broker cannot listen on ${host}:${port}: ${messageOf(error)}`);
  }
}

/** Runs a nats-server of Tare's own, and starts it again whenever it ends. */
export async function startBroker(options: BrokerOptions): Promise<Broker> {
  const { executable, host, tls, usersFile, log } = options;
  const port = await claimPort(host, options.port);
  const config = renderBrokerConfig({ host, port, tls, usersFileName: basename(usersFile) });
  const configFile = join(dirname(usersFile), 'server.conf');
  writeFileSync(configFile, config, { mode: 0o600 });

  let running = launch(executable, configFile, log);
  if (!(await running.ready)) throw new OperationError(`nats-server did not start: ${await running.ended}`);

  const stopping = new AbortController();
  const fault = new LastingFault(log, 'the broker runs again');
  const supervision = (async (): Promise<void> => {
    for (;;) {
      const reason = await running.ended;
      await pause(RESTART_MS, stopping.signal);
      if (stopping.signal.aborted) return;
      fault.raise(`the broker stopped (${reason}); starting it again`);
      running = launch(executable, configFile, log);
      if (await running.ready) fault.clear();
    }
  })();

  return {
    port,
    reload(): void {
      // Windows has no SIGHUP: there the broker is ended, and reads its users as it starts again.
      const { child, ready } = running;
      ready.then(() => child.kill(process.platform === 'win32' ? 'SIGTERM' : 'SIGHUP'));
    },
    restart: () => void running.child.kill('SIGKILL'),
    async stop(): Promise<void> {
      stopping.abort();
      running.child.kill('SIGINT');
      const deadline = setTimeout(() => running.child.kill('SIGKILL'), STOP_MS);
      await supervision;
      clearTimeout(deadline);
    },
  };
}
