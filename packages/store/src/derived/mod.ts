export type { Damage } from './check.ts';
export { addTallies } from './days.ts';
export * from './past.ts';
export * from './past-days.ts';
export { rebuild, runSteps, type StepProgress, type Steps } from './rebuild.ts';
export { DUPLICATE_ID, type FleetSnapshot, readSnapshot, type SeriesState } from './snapshot.ts';
