import * as z from 'zod';
import { InputError } from '../errors.ts';
import { shapeOf } from '../model/architecture.ts';
import { isMapping, type Mapping } from '../model/config.ts';
import { PRECISIONS, type Precision } from '../model/precision.ts';
import {
  choiceField,
  countUpTo,
  field,
  fractionField,
  mapping,
  parametersField,
  quoted,
  sizeField,
  switchField,
  textUpTo,
  tokensField,
} from './values.ts';

export const TASKS = ['infer', 'serve', 'train', 'lora', 'qlora'] as const;
export type Task = (typeof TASKS)[number];

export const OPTIMIZERS = ['adamw', 'adamw-8bit', 'adafactor', 'sgd'] as const;
export type Optimizer = (typeof OPTIMIZERS)[number];

/** How a model is spread over several cards. */
export const SPLITS = ['layers', 'tensor', 'sharded'] as const;
export type Split = (typeof SPLITS)[number];

/** What a checkpoint's weights take. It holds only while the model's precision is this one. */
export interface StoredWeights {
  format: string;
  precision: Precision;
  size: number;
  /** Where the size is the top of a range. */
  leastSize?: number;
}

export interface LanguageModel {
  name?: string;
  parameters: number;
  precision: Precision;
  contextLength: number;
  /** Over all the cards. */
  batch: number;
  layers?: number;
  kvHeads?: number;
  headSize?: number;
  slidingWindow?: number;
  /** `infer` where it is left out. */
  task?: Task;
  split?: Split;
  cachePrecision?: Precision;
  memoryFraction?: number;
  checkpointing?: boolean;
  mixedPrecision?: boolean;
  optimizer?: Optimizer;
  loraRank?: number;
  weights?: StoredWeights;
  /** The keys of its config.json that its size rests on. */
  architecture?: Mapping;
}

const TRAINING_TASKS = ['train', 'lora', 'qlora'] as const;

/** The options that only some tasks have. */
export const TASKS_OF_OPTIONS = {
  cachePrecision: ['infer', 'serve'],
  memoryFraction: ['serve'],
  checkpointing: TRAINING_TASKS,
  mixedPrecision: TRAINING_TASKS,
  optimizer: TRAINING_TASKS,
  loraRank: ['lora', 'qlora'],
} as const satisfies Partial<Record<keyof LanguageModel, readonly Task[]>>;

/** The first is the task's default. */
export const SPLITS_OF_TASKS: Record<Task, readonly [Split, ...Split[]]> = {
  infer: ['layers', 'tensor'],
  serve: ['tensor', 'layers'],
  train: ['sharded', 'layers'],
  lora: ['sharded', 'layers'],
  qlora: ['sharded', 'layers'],
};

/** Whether a task has this key of a model, with this value. */
export function goesWithTask(task: Task, key: string, value: unknown): boolean {
  if (key === 'split') return SPLITS_OF_TASKS[task].some((split) => split === value);
  return Object.entries(TASKS_OF_OPTIONS).every(
    ([option, tasks]) => option !== key || tasks.some((one) => one === task),
  );
}

export function isQuantised(precision: Precision): boolean {
  return precision === 'float8' || precision === 'int8' || precision === 'int4';
}

function checkOptions(model: LanguageModel, context: z.RefinementCtx): void {
  const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
  const { task = 'infer', precision, weights } = model;
  for (const [key, value] of Object.entries(model)) {
    if (!value || goesWithTask(task, key, value)) continue;
    const tasks = TASKS.filter((other) => goesWithTask(other, key, value));
    refuse(key, `this goes with the task ${tasks.join(' or ')}, and the task here is ${task}.`);
  }
  // A quantised checkpoint is widened to be trained, but a precision that was asked for is not overruled.
  if (task === 'train' && isQuantised(precision) && weights?.precision !== precision) {
    refuse('precision', `weights in ${precision} cannot be trained. Use bfloat16, or the task qlora.`);
  }
}

const precisionField = choiceField(PRECISIONS, 'a precision');
export const taskField = choiceField(TASKS, 'a task');

const architectureField = field((value) => {
  if (!isMapping(value)) throw new InputError(`expected the keys of a config.json, but found ${quoted(value)}.`);
  shapeOf(value);
  return value;
});

export const modelSchema = mapping(
  {
    name: textUpTo(200).optional(),
    parameters: parametersField,
    precision: precisionField.default('float16'),
    contextLength: tokensField.default(4096),
    batch: countUpTo(1e6).default(1),
    layers: countUpTo(1e6).optional(),
    kvHeads: countUpTo(1e6).optional(),
    headSize: countUpTo(1e6).optional(),
    slidingWindow: tokensField.optional(),
    task: taskField.optional(),
    split: choiceField(SPLITS, 'a way to split a model').optional(),
    cachePrecision: precisionField.optional(),
    memoryFraction: fractionField.optional(),
    checkpointing: switchField.optional(),
    mixedPrecision: switchField.optional(),
    optimizer: choiceField(OPTIMIZERS, 'an optimizer').optional(),
    loraRank: countUpTo(1e5).optional(),
    weights: mapping(
      { format: textUpTo(60), precision: precisionField, size: sizeField, leastSize: sizeField.optional() },
      '{ format: GGUF Q4_K_M, precision: int4, size: 4.6GiB }',
    ).optional(),
    architecture: architectureField.optional(),
    // Replaced by the figures that it holds before this schema runs; listed so that a misspelling is led here.
    config: z.undefined().optional(),
  },
  '{ parameters: 7B, precision: float16 }',
)
  .refine((model) => new Set([model.layers, model.kvHeads, model.headSize].map(Boolean)).size === 1, {
    error: 'give all of layers, kvHeads and headSize, or none of them.',
  })
  .superRefine(checkOptions);
