export { createApp } from './app.ts';
export type { Broker, Installation, Site } from './frame/mod.ts';
export { type RunningSite, type SiteOptions, startSite } from './server.ts';
