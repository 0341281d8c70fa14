import { GiB, MiB, roundUp, sumOverBlocks } from '@tare/schema';
import type { TermBytes } from '../terms.ts';
import { sequenceCacheBytes } from './cache.ts';
import { largestOverBlocks, type ModelRun, tensorCardsOf } from './run.ts';
import { weightBytesOf } from './weights.ts';

// vLLM takes a fraction of the card, measures one step at its largest, and gives the rest to the cache.

const DEFAULT_FRACTION = 0.9;
const PAGE_TOKENS = 16;
/** From this size up, vLLM's defaults put more tokens and sequences into a step. */
const LARGE_CARD_BYTES = 70 * GiB;
const SMALL_STEP = { tokens: 2048, sequences: 256 };
const LARGE_STEP = { tokens: 8192, sequences: 1024 };
/** Logits in 16 bits and three tensors of float32. Releases that sort them, to sample, take 38 bytes of each. */
const SAMPLER_BYTES = 14;
const SORTING_SAMPLER_BYTES = 38;
/** What the logs put outside PyTorch, on one card. */
const RUNTIME_BYTES = [48 * MiB, 256 * MiB] as const;
/** CUDA graphs are captured last, in what the fraction leaves. */
const GRAPH_BYTES = 1.5 * GiB;

export function isLargeCard(totalBytes: number): boolean {
  return totalBytes >= LARGE_CARD_BYTES;
}

/** Layers with and without a window are paged in groups of one size, so the last group of each kind has empty places. */
function groupPaddingOf({ shape }: ModelRun): number {
  const countOf = (isWindowed: boolean): number =>
    sumOverBlocks(shape, (block) => Number(block.kind === 'attention' && Boolean(block.window) === isWindowed));
  const full = countOf(false);
  const windowed = countOf(true);
  return full > 0 && windowed > full ? roundUp(windowed, full) / windowed : 1;
}

export function servedSequenceBytes(run: ModelRun, isLarge: boolean): number {
  const { model, at } = run;
  const { tokens } = isLarge ? LARGE_STEP : SMALL_STEP;
  const padding = at(1, groupPaddingOf(run));
  const paged = (count: number): number => roundUp(Math.min(model.contextLength, count), PAGE_TOKENS);
  // While a prompt is read, a window's layer holds the step's tokens as well.
  return sequenceCacheBytes(run, (window) => (window ? paged(window + at(0, tokens)) * padding : paged(Infinity)));
}

function stepBytes(run: ModelRun, isLarge: boolean): number {
  const { shape, valueBytes, at, isHigh } = run;
  const step = isLarge && isHigh ? LARGE_STEP : SMALL_STEP;
  const widest = largestOverBlocks(shape, (block) => {
    if (block.kind === 'attention') return 0;
    return block.kind === 'experts' ? block.active * (shape.hiddenSize + 2 * block.width) : 3 * block.width;
  });
  const forward = step.tokens * valueBytes * (widest / tensorCardsOf(run) + 4 * shape.hiddenSize);
  const sampler =
    step.sequences * shape.vocabulary * at(SAMPLER_BYTES, isLarge ? SAMPLER_BYTES : SORTING_SAMPLER_BYTES);
  return Math.max(at(0, forward), at(0, sampler) + step.tokens * valueBytes * 3 * shape.hiddenSize);
}

export function servingTerms(run: ModelRun, isLarge: boolean): TermBytes {
  return {
    'model-weights': weightBytesOf(run),
    'model-cache': run.sequences * servedSequenceBytes(run, isLarge),
    'model-activations': stepBytes(run, isLarge),
    'model-runtime': run.at(...RUNTIME_BYTES),
  };
}

/** The part of a card's usable memory that the fraction leaves. The context is in that part, and not usable. */
export function serverReserveBytes(
  fraction = DEFAULT_FRACTION,
  usableBytes: number,
  contextBytes: number,
): [number, number] {
  const leftBytes = Math.max(0, Math.round((1 - fraction) * (usableBytes + contextBytes) - contextBytes));
  return [leftBytes, Math.max(leftBytes, Math.min(GRAPH_BYTES, Math.round(usableBytes / 20)))];
}
