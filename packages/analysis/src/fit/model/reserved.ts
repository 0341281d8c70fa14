import { layerCountOf, MiB } from '@tare/schema';
import { largestTensorBytes } from './activations.ts';
import { activationWasteOf, spareTableBytes } from './allocator.ts';
import type { ModelRun } from './run.ts';

/** What a training step makes and frees, in bytes on one card, each at its own peak. */
export interface StepSizes {
  gradients: number;
  /** Kept from the forward pass. */
  activations: number;
  /** What one layer makes as its gradients are worked out. */
  layer: number;
  /** The part of that which a checkpointed layer's forward pass makes too, before the logits have left any room. */
  recomputed: number;
  /** The loss's three tensors in float32, and any that capping the logits keeps. */
  loss: number;
  /** What the last gradients or the optimizer's step make for a moment. */
  ending: number;
  optimizer: number;
}

/** The backward thread's cuBLAS work area is cut from any free segment of this size, and stays there. */
const WORK_AREA_BYTES = 32 * MiB;
/** Fewer tokens make tensors for the allocator's pool of small ones, which no gradient uses. */
const FEW_TOKENS = 512;

/** Gradients and activations take turns in the same segments, but for this part of the smaller. */
function unsharedPartOf({ shape, tokens, streamBytes, valueBytes }: ModelRun): number {
  // A weight's gradient outgrows its activation once the tokens are fewer than the model is wide.
  const outgrowth = (shape.hiddenSize * streamBytes) / (tokens * valueBytes);
  return Math.min(1, Math.max(1 / 2, Math.min(3 / 4, outgrowth / 2), FEW_TOKENS / tokens));
}

/**
 * The most that PyTorch's default allocator holds for a step. It keeps every segment, and those of one moment serve
 * another only where the tensors fit them.
 */
export function reservedStepBytes(run: ModelRun, step: StepSizes): number {
  const { model, shape, task, tokens, valueBytes } = run;
  const { gradients, activations, layer, recomputed, loss, ending, optimizer } = step;
  const isFull = task === 'train';
  const wideLogits = 4 * tokens * shape.vocabulary;
  const narrowLogits = valueBytes === 2 ? 2 * tokens * shape.vocabulary : 0;
  const unshared = unsharedPartOf(run) * Math.min(gradients, activations);
  const early = isFull ? recomputed / 2 : recomputed + (layer - recomputed) / 4;
  // The last gradients are as large as the embeddings, and need not fit the logits' segments.
  const passing = Math.max(loss + narrowLogits + early, layer, ending) + Math.min(loss, ending) / 4;
  const everyMoment = Math.max(gradients, activations) + unshared + passing;

  // A lasting tensor that lands in a free segment of the logits' makes them need another. The optimizer's state and the
  // next step's activations can always do so, and the work area where a layer has left no segment that holds it.
  const hasOnlyWorkArea = model.checkpointing && !isFull && shape.towerParameters === 0;
  const byState = hasOnlyWorkArea ? 0 : wideLogits + Math.max(0, narrowLogits - optimizer) + unshared;
  const smallTokens = WORK_AREA_BYTES / (largestTensorBytes(run) * (isFull ? 1 : 2));
  const byWorkArea =
    narrowLogits +
    wideLogits * Math.min(1, smallTokens / tokens) +
    (isFull && model.checkpointing ? gradients / 2 : unshared);
  const spoiled = activations + loss + Math.max(byState, model.checkpointing ? byWorkArea : 0);

  const waste = isFull || model.checkpointing ? 0 : activationWasteOf(activations, layerCountOf(shape));
  return Math.max(everyMoment, spoiled, spareTableBytes(run)) + waste;
}
