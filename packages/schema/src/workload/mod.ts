export * from '../model/mod.ts';
export { WorkloadError } from './check.ts';
export {
  fieldOfPath,
  MODEL_RUN_FIELDS,
  modelOfFields,
  WORKLOAD_FIELDS,
  type WorkloadFields,
  workloadFromFields,
  workloadWithModel,
} from './flat-fields.ts';
export {
  goesWithTask,
  isQuantised,
  type LanguageModel,
  OPTIMIZERS,
  type Optimizer,
  SPLITS,
  SPLITS_OF_TASKS,
  type Split,
  type StoredWeights,
  TASKS,
  TASKS_OF_OPTIONS,
  type Task,
} from './model.ts';
export { cacheShapeOf, modelFromConfig, parseConfig } from './model-config.ts';
export { mostCardsFor, obstacleToSpreading, splitOf, tensorCardCounts } from './spread.ts';
export { ELEMENT_BYTES } from './types.ts';
export { suggestion } from './values.ts';
export { TRANSFORM_TYPES, type TransformType, type Workload, type WorkloadArray, workloadSchema } from './workload.ts';
export { exactSize, formatWorkload, MAX_WORKLOAD_BYTES, parseWorkload } from './yaml.ts';
