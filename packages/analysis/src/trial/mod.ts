export * from './refusals.ts';
export * from './search.ts';
export * from './trial.ts';
export * from './words.ts';
