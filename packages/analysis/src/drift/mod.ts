export * from './changes.ts';
export * from './differences.ts';
export {
  DRIFT_METRICS,
  describeEffect,
  type Effect,
  figureOnIdleCard,
  toleranceOf,
  withoutRedundantEffects,
} from './effects.ts';
export * from './failures.ts';
export * from './own-past.ts';
export * from './peers.ts';
export * from './verdict.ts';
