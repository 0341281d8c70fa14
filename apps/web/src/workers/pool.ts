import { type Log, messageOf } from '@tare/schema';
import { HTTPException } from 'hono/http-exception';
import { Tinypool } from 'tinypool';
import type { WorkerAnswer, WorkerTask } from './messages.ts';

/** So that one long request does not hold up the next. Each has its own copy of the fleet in memory. */
const MAX_WORKERS = 2;
const SPARE_WORKER_IDLE_MS = 60_000;

export interface PoolOptions {
  /** A script whose default export is `answerInWorker`. */
  workerFile: URL;
  maxWaiting: number;
  /** Counts from a request's arrival. With none, a request may take as long as it needs. */
  deadlineMs?: number;
  log: Log;
}

/** Worker processes, none of which starts before the first request. */
export class WorkerPool {
  private pool: Tinypool | undefined;
  private unanswered = 0;
  private isClosed = false;

  constructor(private readonly options: PoolOptions) {}

  /** Throws a 503 where the request gets no turn, or no answer. */
  async run(task: WorkerTask): Promise<WorkerAnswer> {
    const { workerFile, maxWaiting, deadlineMs, log } = this.options;
    if (this.isClosed) throw unavailable('the site is stopping');
    if (this.unanswered >= MAX_WORKERS + maxWaiting) {
      throw unavailable('the site is busy with other requests, so try again in a moment');
    }
    this.pool ??= this.start();
    const signal = deadlineMs === undefined ? undefined : AbortSignal.timeout(deadlineMs);
    this.unanswered++;
    try {
      // Named here and not to the pool, a script that cannot be loaded fails its request and leaves none waiting.
      return await this.pool.run(task, { filename: workerFile.href, signal });
    } catch (error) {
      if (this.isClosed) throw unavailable('the site is stopping');
      if (deadlineMs !== undefined && signal?.aborted) {
        throw unavailable(`no answer within ${deadlineMs / 1000} s: ask for less at once, or try again later`);
      }
      log.error({ path: new URL(task.url).pathname }, `a worker of the site failed: ${messageOf(error)}`);
      throw unavailable("the request was cut off, and the server's log has the cause");
    } finally {
      this.unanswered--;
    }
  }

  /** Ends the workers at once. SQLite undoes a change that was not committed. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.pool?.destroy();
  }

  private start(): Tinypool {
    const pool = new Tinypool({
      // A thread that is ended inside SQLite, or runs out of memory, can take the whole process with it.
      runtime: 'child_process',
      serialization: 'advanced',
      env: process.env as Record<string, string>,
      // The pool replaces a worker that has ended only up to this number.
      minThreads: 1,
      maxThreads: MAX_WORKERS,
      idleTimeout: SPARE_WORKER_IDLE_MS,
    });
    // An idle worker that ends, as on Ctrl-C, costs no request.
    pool.on('error', () => {});
    return pool;
  }
}

function unavailable(message: string): HTTPException {
  return new HTTPException(503, { message });
}
