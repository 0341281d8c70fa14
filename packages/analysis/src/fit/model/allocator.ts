import { blockParameters, MiB, roundUp, sumOverBlocks } from '@tare/schema';
import type { ModelRun } from './run.ts';

export const ALLOCATOR_SETTING = 'PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True';

// PyTorch's caching allocator, as c10/cuda/CUDACachingAllocator.cpp sizes its segments.
const SMALL_TENSOR_BYTES = MiB;
const SHARED_SEGMENT_BYTES = 20 * MiB;
const OWN_SEGMENT_FROM_BYTES = 10 * MiB;
export const SEGMENT_STEP_BYTES = 2 * MiB;

/** What one of many tensors of this size leaves unused in its segment. */
function segmentWasteOf(bytes: number): number {
  if (bytes <= SMALL_TENSOR_BYTES) return 0;
  if (bytes >= OWN_SEGMENT_FROM_BYTES) return roundUp(bytes, SEGMENT_STEP_BYTES) - bytes;
  return (SHARED_SEGMENT_BYTES % bytes) / Math.floor(SHARED_SEGMENT_BYTES / bytes);
}

/** The share by which segments outgrow tensors that are shaped like the layers' weights. */
export function weightWasteShare({ shape, streamBytes }: ModelRun): number {
  const wasteBytes = sumOverBlocks(shape, ({ kind, matrices }) =>
    kind === 'experts'
      ? 0
      : matrices.reduce((total, [inputs, outputs]) => total + segmentWasteOf(inputs * outputs * streamBytes), 0),
  );
  return wasteBytes / (sumOverBlocks(shape, blockParameters) * streamBytes);
}

/** Each layer's activations can leave the ends of two shared segments unused. */
export function activationWasteOf(bytes: number, layers: number): number {
  return Math.min(bytes / 8, layers * 2 * SHARED_SEGMENT_BYTES);
}

/** A model that is built from its config makes an output table and then drops it for the tied one. */
export function spareTableBytes({ shape, streamBytes }: ModelRun): number {
  return shape.tiedEmbeddings ? shape.vocabulary * shape.hiddenSize * streamBytes : 0;
}

/** Segments that are begun and not filled, whatever the job. */
export const SPARE_SEGMENT_BYTES = 4 * SHARED_SEGMENT_BYTES;
