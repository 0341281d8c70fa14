export { answerFit, answerFitOnReports, type FitAnswer, type FitScope } from './answer.ts';
export { FIT_ORIGINS, type FitOrigin } from './candidates.ts';
export { hasWords, UnknownCardError } from './card-filter.ts';
export type { JudgedCard, VerdictEvidence } from './judged.ts';
export { AVAILABILITIES, canStart, type FleetCard, type HostGroup } from './machines.ts';
export { listModels, type ModelEntry } from './models.ts';
export * from './wording.ts';
