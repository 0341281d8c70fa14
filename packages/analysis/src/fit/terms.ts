import type { ByteRange } from './range.ts';

/** In the order in which a limit is named: the job's own data first. */
export const TERM_NAMES = [
  'arrays',
  'halos',
  'rounding',
  'model-weights',
  'model-cache',
  'model-adapters',
  'model-optimizer',
  'model-gradients',
  'model-activations',
  'model-logits',
  'model-gathered',
  'model-allocator',
  'model-runtime',
  'collectives',
  'server-reserve',
  'context',
  'local-memory',
  'fft-transpose',
  'fft-workspace',
] as const;
export type TermName = (typeof TERM_NAMES)[number];

/** One part of a job's need on its fullest card, over all its processes there. */
export interface Term extends ByteRange {
  name: TermName;
}

export type TermRanges = Partial<Record<TermName, ByteRange>>;

/** The terms at one end of their ranges. */
export type TermBytes = Partial<Record<TermName, number>>;

/** Something to know of a job's need, on any card. */
export interface FitWarning {
  code: string;
  message: string;
}
