export * from './check.ts';
export * from './repair.ts';
