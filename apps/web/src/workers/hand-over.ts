import type { MiddlewareHandler } from 'hono';
import { except } from 'hono/combine';
import { limitUpload } from '../catalog/uploads.ts';
import type { SiteContext, SiteEnv } from '../frame/mod.ts';
import { type PoolOptions, WorkerPool } from './pool.ts';

/** Their work grows with the job or the period that is asked about, with the team's cards, or with all of the fleet. */
const LONG_READS = /^(\/api\/v1)?\/(fit|buy|purchase|usage|jobs|timeline|history|catalog|team-cards|metrics)([/.]|$)/;
/** A job is too long for an address, so it is posted, though nothing changes. */
const POSTED_READS = /^(\/api\/v1)?\/fit$/;

const MAX_WAITING = 32;
const READ_DEADLINE_MS = 60_000;

export type WorkerOptions = Pick<PoolOptions, 'workerFile'> & Partial<Pick<PoolOptions, 'maxWaiting' | 'deadlineMs'>>;

export interface SiteWorkers {
  /** Stands after the guard, so that only the admin can have a large body read, or queue any change but a session's. */
  handOver: MiddlewareHandler<SiteEnv>;
  close(): Promise<void>;
}

function isRead({ req }: SiteContext): boolean {
  return req.method === 'GET' || req.method === 'HEAD' || POSTED_READS.test(req.path);
}

/**
 * Keeps long reads, and every change, off the thread that serves and ingests. Even a short change may have to wait for
 * the store. Changes have their own workers, so that no crowd of readers locks the admin out, and no deadline.
 */
export function startWorkers(
  { workerFile, maxWaiting = MAX_WAITING, deadlineMs = READ_DEADLINE_MS }: WorkerOptions,
  log: PoolOptions['log'],
): SiteWorkers {
  const reads = new WorkerPool({ workerFile, maxWaiting, deadlineMs, log });
  const changes = new WorkerPool({ workerFile, maxWaiting, log });

  async function askWorker(c: SiteContext): Promise<Response> {
    const { store, log: _, ...settings } = c.var.site;
    const { url, method, headers, body } = c.req.raw;
    const request = { url, method, headers: [...headers], body: body && (await c.req.arrayBuffer()) };
    const answer = await (isRead(c) ? reads : changes).run({ storePath: store.path, settings, ...request });
    for (const { level, fields, message } of answer.logEntries) log[level](fields, message);
    return new Response(answer.body, { status: answer.status, headers: answer.headers });
  }

  const isShort = (c: SiteContext): boolean => isRead(c) && !LONG_READS.test(c.req.path);
  return {
    handOver: except(isShort, limitUpload, askWorker),
    async close(): Promise<void> {
      await Promise.all([reads.close(), changes.close()]);
    },
  };
}
