import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { messageOf, OperationError } from '@tare/schema';
import { createApp } from './app.ts';
import type { Site } from './frame/mod.ts';
import { startWorkers, type WorkerOptions } from './workers/hand-over.ts';

export interface SiteOptions extends Site {
  /** Loopback unless given. */
  host?: string;
  /** 0 takes a free one. */
  port: number;
  /** Without them, long requests and changes are answered on this thread too. */
  workers?: WorkerOptions;
}

export interface RunningSite {
  url: string;
  /** Leaves the store open. */
  close(): Promise<void>;
}

export async function startSite({
  host = '127.0.0.1',
  port,
  workers: workerOptions,
  ...site
}: SiteOptions): Promise<RunningSite> {
  const server = createServer();
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const taken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const cause = taken ? 'the port is taken, so choose another with --port' : messageOf(error);
    throw new OperationError(`cannot serve the site on ${host}:${port}: ${cause}`);
  }
  const bound = server.address() as AddressInfo;
  const onLoopback = /^(127\.|::1$)/.test(bound.address);
  const allowedHosts = onLoopback ? [host, ...(site.allowedHosts ?? [])] : site.allowedHosts;
  const workers = workerOptions && startWorkers(workerOptions, site.log ?? console);
  server.on('request', getRequestListener(createApp({ ...site, allowedHosts }, workers?.handOver).fetch));

  const reachable = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : host;
  return {
    url: `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${bound.port}`,
    close: async () => {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await Promise.all([closed, workers?.close()]);
    },
  };
}
