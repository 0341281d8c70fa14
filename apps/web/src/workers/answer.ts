import { dirname } from 'node:path';
import type { Log } from '@tare/schema';
import { openTables } from '@tare/store';
import { createApp } from '../app.ts';
import type { Routes } from '../frame/mod.ts';
import type { WorkerAnswer, WorkerTask } from './messages.ts';

const logEntries: WorkerAnswer['logEntries'] = [];
const log: Log = {
  info: (fields, message) => logEntries.push({ level: 'info', fields, message }),
  warn: (fields, message) => logEntries.push({ level: 'warn', fields, message }),
  error: (fields, message) => logEntries.push({ level: 'error', fields, message }),
};

let app: Routes | undefined;

/** Runs in a worker, which serves one site, one request at a time, through its own connection to the store. */
export async function answerInWorker({ storePath, settings, url, ...request }: WorkerTask): Promise<WorkerAnswer> {
  // The site's own process has brought the store up to date.
  app ??= createApp({ ...settings, store: openTables(dirname(storePath)), log });
  const response = await app.fetch(new Request(url, request));
  const body = response.body && (await response.arrayBuffer());
  return { status: response.status, headers: [...response.headers], body, logEntries: logEntries.splice(0) };
}
