export * from './hosts.ts';
