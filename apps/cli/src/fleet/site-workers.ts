import type { WorkerOptions } from '@tare/web';

/** All of the command's code is built into one folder, so the script lies beside this module there. */
export const SITE_WORKERS: WorkerOptions = { workerFile: new URL('./site-worker.js', import.meta.url) };
