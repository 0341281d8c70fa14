export * from './jobs.ts';
export { SignInError } from './names.ts';
export * from './save-job.ts';
export { USAGE_FILTER, USUAL_DAYS, type UsageFilter, type UsageScope, usageScopeOf } from './scope.ts';
export * from './timeline.ts';
export * from './usage.ts';
export type { UsageItem } from './usage-item.ts';
export * from './wording.ts';
