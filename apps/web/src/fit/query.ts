import {
  choicesParameter,
  type FitScope,
  listParameter,
  parseLabel,
  SETUP_PARAMETERS,
  setupChoiceOf,
  textParameter,
} from '@tare/answers';
import { InputError, OPTIMIZERS, parseWorkload, SPLITS, TASKS, type Workload, workloadFromFields } from '@tare/schema';
import { readWorkload } from '@tare/store';
import * as z from 'zod';
import type { SiteContext } from '../frame/mod.ts';

export const scopeSchema = z.strictObject({
  card: textParameter('only the cards with this in their name'),
  source: choicesParameter('takes in simulated cards', ['simulated']),
  label: listParameter('of your own cards, only those of the hosts with this label, as KEY=VALUE', (text) => [text]),
  ...SETUP_PARAMETERS,
});

export const fitQuerySchema = z.strictObject({
  saved: textParameter("a saved workload's name"),
  job: textParameter('the text of a workload file'),
  name: textParameter('what to call the job'),
  grid: textParameter('as in 512x512x512'),
  array: listParameter('as in "4 x float64" or 300MiB; repeat it, or give one a line', (text) => text.split('\n')),
  fft: textParameter('complex64 or complex128; float32 or float64 for a real transform'),
  halo: textParameter("over several cards, the planes that a slab keeps of each neighbour's"),
  cards: textParameter('the like cards to spread the job over, or auto'),
  localBytesPerThread: textParameter('as in 16KiB'),
  processes: textParameter('how many share one card'),
  api: textParameter('cuda, opencl or webgpu'),
  model: textParameter('a name from /api/v1/models'),
  parameters: textParameter("a language model's size, as in 7B"),
  precision: textParameter("of the model's weights"),
  contextLength: textParameter('tokens in each sequence'),
  batch: textParameter('sequences at once'),
  task: textParameter(TASKS.join(', ')),
  split: textParameter(SPLITS.join(', ')),
  cachePrecision: textParameter('of the attention cache'),
  memoryFraction: textParameter('the share of the card that a server takes'),
  checkpointing: textParameter('true or false'),
  mixedPrecision: textParameter('true or false'),
  optimizer: textParameter(OPTIMIZERS.join(', ')),
  loraRank: textParameter("the adapters' rank"),
  ...scopeSchema.shape,
});
export type FitQuery = z.output<typeof fitQuerySchema>;

export function withDemo<Query extends { source?: 'simulated'[] }>(c: SiteContext, query: Query): Query {
  return c.var.site.demo ? { ...query, source: ['simulated'] } : query;
}

export function scopeOfQuery(c: SiteContext, query: z.output<typeof scopeSchema>): FitScope {
  return {
    card: query.card,
    label: query.label?.map(parseLabel),
    simulated: withDemo(c, query).source !== undefined,
    assume: setupChoiceOf(query),
  };
}

/** The job that the fields describe, or a saved or pasted one as they amend it. */
export function workloadOfQuery(c: SiteContext, query: FitQuery): Workload {
  const { saved, job, parameters, precision } = query;
  if (saved && job) throw new InputError('give saved or job, not both');
  if (saved) return workloadFromFields(query, { base: readWorkload(c.var.store, saved).workload });
  if (job) return workloadFromFields(query, { base: parseWorkload(job, { parameters, precision }) });
  return workloadFromFields(query);
}
