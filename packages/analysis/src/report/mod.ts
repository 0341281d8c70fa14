export * from './clean.ts';
export * from './findings.ts';
export * from './health.ts';
export { HOST_SHARE_ADVICE, isAmdApu } from './host-share.ts';
export * from './main-api.ts';
export * from './waterfall.ts';
export * from './words.ts';
export * from './xids.ts';
