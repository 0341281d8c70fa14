import { layerCountOf, MiB } from '@tare/schema';
import type { TermBytes } from '../terms.ts';
import { forwardPeakBytes, largestTensorBytes } from './activations.ts';
import { SEGMENT_STEP_BYTES, SPARE_SEGMENT_BYTES, spareTableBytes, weightWasteShare } from './allocator.ts';
import { cachedValuesOf, sequenceCacheBytes } from './cache.ts';
import { largestOverBlocks, type ModelRun, tensorCardsOf } from './run.ts';
import { storedWeightsOf, weightBytesOf, widenedMatrixBytes } from './weights.ts';

/** PyTorch's kernels beyond a bare context, and cuBLAS's work area. */
const RUNTIME_BYTES = 224 * MiB;
/** A sequence's last logits, in 16 bits and twice in 32. */
const LOGIT_BYTES = 10;
/** llama.cpp's default micro-batch. */
const GGUF_PIECE_TOKENS = 512;

export function isGguf({ model }: Pick<ModelRun, 'model'>): boolean {
  return storedWeightsOf(model)?.format.startsWith('GGUF') ?? false;
}

/** llama.cpp reads a prompt in pieces, into buffers of float32 that it sizes once. */
function ggufTerms(run: ModelRun): TermBytes {
  const { model, shape, at, sequences } = run;
  const piece = Math.min(GGUF_PIECE_TOKENS, run.tokens);
  const tokensKept = (window = Infinity): number => Math.min(model.contextLength, window + at(0, piece));
  const widest = largestOverBlocks(shape, (block) =>
    block.kind === 'attention' ? 0 : block.width * (block.kind === 'experts' ? block.active : 1),
  );
  const layerBytes = 4 * (3 * widest + 4 * shape.hiddenSize) + 6 * run.tokens;
  return {
    // It keeps the table of input embeddings in the host's memory.
    'model-weights':
      weightBytesOf(run) *
      at(1 - (shape.tiedEmbeddings ? 0 : (shape.vocabulary * shape.hiddenSize) / model.parameters), 1),
    'model-cache': sequences * sequenceCacheBytes(run, tokensKept),
    'model-activations': piece * at(0, Math.max(layerBytes, 4 * (shape.vocabulary + shape.hiddenSize))),
    'model-runtime': at(0, 2 * RUNTIME_BYTES),
  };
}

/**
 * The cache's tensors are cut from segments that activations have left, and are all made again, a token longer, at each
 * step. So each such segment can lose one of them, and the activations that it served need another.
 */
function strandedBytes(run: ModelRun, cacheBytes: number): number {
  const { shape, tokens, valueBytes } = run;
  const segment = largestTensorBytes(run);
  const cached = largestOverBlocks(shape, (block) =>
    block.kind === 'attention' ? (cachedValuesOf(block, tensorCardsOf(run)) * valueBytes) / 2 : 0,
  );
  // A fused block's segments are of two sizes, one half the other.
  const usual = shape.traits.fusedGateUp ? 0.75 * segment : segment;
  const cutBytes = cacheBytes * Math.min(1, cached / Math.max(1, usual - cached));
  // A token's copies for its experts come in several sizes, and none fits another's segment.
  const copies = largestOverBlocks(shape, (block) =>
    block.kind === 'experts' ? 2 * block.active * shape.hiddenSize * valueBytes : 0,
  );
  // A norm of the queries makes two tensors of them in float32.
  const normed = shape.traits.queryKeyNorm
    ? largestOverBlocks(shape, (block) => (block.kind === 'attention' ? 8 * block.heads * block.keySize : 0))
    : 0;
  const rounding = Math.min(cacheBytes / 8, 2 * layerCountOf(shape) * SEGMENT_STEP_BYTES);
  return (segment + copies) * tokens + Math.max((segment + normed) * tokens + cutBytes / 2, cutBytes) + rounding;
}

/** A whole prompt through transformers, and a few new tokens. */
export function inferenceTerms(run: ModelRun): TermBytes {
  if (isGguf(run)) return ggufTerms(run);
  const { model, shape, at, sequences, tokens } = run;
  const weightBytes = weightBytesOf(run);
  // A window's cache is a view of the whole prompt's until the first new token.
  const cacheBytes = sequences * sequenceCacheBytes(run, () => model.contextLength);
  // Without its architecture, nothing says that a model reads a prompt as the usual decoder does.
  const activationBytes = model.architecture || run.isHigh ? tokens * forwardPeakBytes(run) : 0;
  const stranded = model.architecture
    ? Math.max(strandedBytes(run, cacheBytes), spareTableBytes(run) - activationBytes)
    : activationBytes / 2;
  return {
    'model-weights': weightBytes,
    'model-cache': cacheBytes,
    'model-activations': activationBytes,
    'model-logits': at(0, sequences * shape.vocabulary * LOGIT_BYTES),
    'model-allocator': at(
      0,
      stranded + (model.architecture ? weightBytes * weightWasteShare(run) : 0) + SPARE_SEGMENT_BYTES,
    ),
    'model-runtime': at(0, RUNTIME_BYTES) + widenedMatrixBytes(run),
  };
}
