export * from './coverage.ts';
export * from './ranking.ts';
export * from './spreading.ts';
