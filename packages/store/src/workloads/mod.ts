export * from './saved.ts';
