// A request and its response as plain data, which can pass between processes.
import type { Log } from '@tare/schema';
import type { Site } from '../frame/mod.ts';

export interface WorkerTask {
  storePath: string;
  settings: Omit<Site, 'store' | 'log'>;
  url: string;
  method: string;
  headers: [string, string][];
  body: ArrayBuffer | null;
}

export interface WorkerAnswer {
  status: number;
  headers: [string, string][];
  body: ArrayBuffer | null;
  /** For the site's own process to write, so that there is one log. */
  logEntries: { level: keyof Log; fields: object; message: string }[];
}
