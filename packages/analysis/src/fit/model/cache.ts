import { type Attention, cacheShapeOf, type LanguageModel, type Precision, sumOverBlocks } from '@tare/schema';
import { layerShareOf, type ModelRun, tensorCardsOf } from './run.ts';

/** The integer formats have a 16-bit scale for 32 values. */
const CACHE_BYTES: Record<Precision, number> = {
  float32: 4,
  float16: 2,
  bfloat16: 2,
  float8: 1,
  int8: 8.5 / 8,
  int4: 4.5 / 8,
};
const STATE_BYTES = 4;

/** How many tokens a sequence keeps in a layer that has this window. */
export type TokensKept = (window: number | undefined) => number;

/** True where the workload gives a cache's shape that its architecture does not. */
function statesOwnCache(model: LanguageModel, run: ModelRun): boolean {
  if (!model.layers) return false;
  if (!model.architecture) return true;
  const derived = cacheShapeOf(run.shape);
  return (['layers', 'kvHeads', 'headSize', 'slidingWindow'] as const).some((key) => model[key] !== derived[key]);
}

/** A card holds whole heads, so those that are fewer than the cards are repeated. A latent cache is never divided. */
export function cachedValuesOf(block: Attention, tensorCards: number): number {
  if (block.borrowsCache) return 0;
  const kvHeads = tensorCards > 1 ? Math.ceil(block.kvHeads / tensorCards) : block.kvHeads;
  return block.latentSize ?? kvHeads * (block.keySize + block.valueSize);
}

/** One sequence's cache on the fullest card. */
export function sequenceCacheBytes(run: ModelRun, tokensKept: TokensKept): number {
  const { model, shape, at } = run;
  const valueBytes = model.cachePrecision ? CACHE_BYTES[model.cachePrecision] : run.valueBytes;
  const tensorCards = tensorCardsOf(run);
  if (statesOwnCache(model, run)) {
    const { layers = 0, kvHeads = 0, headSize = 0, slidingWindow, contextLength } = model;
    // A window alone does not say how many of the layers have it.
    const tokens = at(Math.min(contextLength, slidingWindow ?? Infinity), tokensKept(undefined));
    return 2 * layers * Math.ceil(kvHeads / tensorCards) * headSize * valueBytes * tokens * layerShareOf(run);
  }
  const bytes = sumOverBlocks(shape, (block) => {
    if (block.kind === 'recurrence') return (block.stateValues * at(2, STATE_BYTES)) / tensorCards;
    return block.kind === 'attention' ? cachedValuesOf(block, tensorCards) * valueBytes * tokensKept(block.window) : 0;
  });
  return bytes * layerShareOf(run);
}
