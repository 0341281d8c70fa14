export * from './figure-set.ts';
export * from './identity.ts';
export * from './reading.ts';
export * from './standing-findings.ts';
export * from './timeline.ts';
