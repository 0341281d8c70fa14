import * as z from 'zod';
import { APIS, type Api } from '../names.ts';
import { FFT_TYPES } from '../report-figures.ts';
import { type LanguageModel, modelSchema } from './model.ts';
import { MAX_CARDS, obstacleToSpreading } from './spread.ts';
import { ELEMENT_TYPES, type ElementType } from './types.ts';
import {
  choiceField,
  countUpTo,
  field,
  mapping,
  readCount,
  shapeField,
  sizeField,
  switchField,
  textUpTo,
} from './values.ts';

/** A real type stands for a real-to-complex transform and its inverse. */
export const TRANSFORM_TYPES = [...FFT_TYPES, 'float32', 'float64'] as const;
export type TransformType = (typeof TRANSFORM_TYPES)[number];

/** Has either a `type`, and is then shaped like the grid, or a `size` in bytes. */
export interface WorkloadArray {
  name?: string;
  type?: ElementType;
  size?: number;
  count: number;
  /** The host's copy is a local variable. */
  onHostStack?: boolean;
  /** A total over many smaller buffers, which no limit on one allocation applies to. */
  split?: boolean;
  /** Over several cards, each has all of it. */
  repeated?: boolean;
}

/** A job. Everything but `processes` is per process. Written out as JSON or YAML, it is a workload file again. */
export interface Workload {
  name?: string;
  api?: Api;
  grid?: number[];
  arrays: WorkloadArray[];
  /** In place, over the grid unless it has a shape of its own. */
  fft?: { type: TransformType; shape?: number[] };
  /** Over several cards: the planes that a slab keeps of each neighbour's. 1 where it is left out. */
  halo?: number;
  model?: LanguageModel;
  localBytesPerThread: number;
  processes: number;
  /** The like cards that the job is spread over, or the fewest that hold it. 1 where it is left out. */
  cards?: number | 'auto';
}

const MAX_ARRAY_ENTRIES = 1000;
const MAX_FFT_DIMENSIONS = 3;

/** `4 x float64`, `300MiB` or `3 x int32 on host stack`. */
function expandArrayShorthand(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const words = value.trim().replace(/\s+/g, ' ');
  const [, count, what = '', onHostStack] = /^(?:(\d+) ?[x×*] ?)?(.*?)( on host stack)?$/i.exec(words) ?? [];
  if (count === undefined && /^\d+ [a-z]{3,}\d+$/i.test(what)) return expandArrayShorthand(words.replace(' ', ' x '));
  return { [/^[\d.-]/.test(what) ? 'size' : 'type']: what, count, ...(onHostStack && { onHostStack: true }) };
}

const arraySchema = z.preprocess(
  expandArrayShorthand,
  mapping(
    {
      name: textUpTo(200).optional(),
      type: choiceField(ELEMENT_TYPES, 'an element type').optional(),
      size: sizeField.optional(),
      count: countUpTo(1e9).default(1),
      onHostStack: switchField.optional(),
      split: switchField.optional(),
      repeated: switchField.optional(),
    },
    '{ type: float64, count: 4 }',
  ).refine((array) => (array.type === undefined) !== (array.size === undefined), {
    error: 'give either a type, for an array shaped like the grid, or a size, as in { size: 300MiB }.',
  }),
);

const fftSchema = z.preprocess(
  (value) => (typeof value === 'string' ? { type: value } : value),
  mapping({ type: choiceField(TRANSFORM_TYPES, 'an FFT type'), shape: shapeField.optional() }, '{ type: complex128 }'),
);

const haloField = field((value) => (String(value).trim() === '0' ? 0 : readCount(value, 1000)));
const cardsField = field((value) =>
  /^\s*auto\s*$/i.test(String(value)) ? ('auto' as const) : readCount(value, MAX_CARDS),
);

function checkParts(workload: Workload, context: z.RefinementCtx): void {
  const refuse = (path: (string | number)[], message: string): void =>
    context.addIssue({ code: 'custom', path, message });
  const { grid, arrays, fft, model } = workload;
  const shaped = arrays.findIndex((array) => array.type);
  if (!grid && shaped >= 0) {
    refuse(['arrays', shaped], 'an array with a type is shaped like the grid. Add a grid, or give it a size instead.');
  }
  const fftShape = fft?.shape ?? grid;
  if (fft && !fftShape) refuse(['fft'], 'an FFT runs over the grid. Add a grid, or give it a shape.');
  if (fft && fftShape && fftShape.length > MAX_FFT_DIMENSIONS) {
    refuse(['fft'], `an FFT has at most ${MAX_FFT_DIMENSIONS} dimensions. Give it a shape of its own.`);
  }
  const obstacle = typeof workload.cards === 'number' && obstacleToSpreading(workload, workload.cards);
  if (obstacle) refuse(['cards'], obstacle);
  if (arrays.length === 0 && !model) {
    refuse(['arrays'], 'the job holds nothing. Add an array, such as { size: 300MiB }, or a model.');
  }
}

export const workloadSchema: z.ZodType<Workload> = mapping(
  {
    name: textUpTo(200).optional(),
    api: choiceField(APIS, 'an API').optional(),
    grid: shapeField.optional(),
    // The entries are counted before any is read.
    arrays: z
      .array(z.unknown(), { error: 'expected a list, with a dash before each array.' })
      .max(MAX_ARRAY_ENTRIES, {
        error: `the limit is ${MAX_ARRAY_ENTRIES} entries. Give equal arrays a count.`,
        abort: true,
      })
      .pipe(z.array(arraySchema))
      .default([]),
    fft: fftSchema.optional(),
    halo: haloField.optional(),
    model: modelSchema.optional(),
    localBytesPerThread: sizeField.default(0),
    processes: countUpTo(1e6).default(1),
    cards: cardsField.optional(),
  },
  'arrays: [{ size: 300MiB }]',
).superRefine(checkParts);
