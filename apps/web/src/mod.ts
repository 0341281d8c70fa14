export { createApp } from './app.ts';
export type { BrokerSetup, Installation, Site } from './frame/mod.ts';
export { type RunningSite, type SiteOptions, startSite } from './server.ts';
export { answerInWorker } from './workers/answer.ts';
export type { WorkerOptions } from './workers/hand-over.ts';
