export * from '../group-by.ts';
export * from './breakdown.ts';
export * from './cohorts.ts';
export * from './metrics.ts';
export * from './outcomes.ts';
export * from './statistics.ts';
export * from './totals.ts';
export * from './words.ts';
