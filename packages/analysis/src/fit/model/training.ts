import {
  type Block,
  blockParameters,
  embeddingParameters,
  layerCountOf,
  MiB,
  matrixParameters,
  sumOverBlocks,
} from '@tare/schema';
import { sum } from '../range.ts';
import type { TermBytes } from '../terms.ts';
import { blockKeptBytes, doubtOf, forwardPeakBytes, largestTensorBytes, normKeptBytes } from './activations.ts';
import { SPARE_SEGMENT_BYTES, weightWasteShare } from './allocator.ts';
import { reservedStepBytes, type StepSizes } from './reserved.ts';
import { largestOverBlocks, largestOverLayers, layerShareOf, type ModelRun } from './run.ts';
import { trainedState } from './trained-state.ts';
import { weightBytesOf, widenedMatrixBytes } from './weights.ts';

/** PyTorch's kernels beyond a bare context, and a cuBLAS work area for each direction. */
const RUNTIME_BYTES = 320 * MiB;

/** What is alive at one moment of a step, beside the weights and the optimizer's state. */
interface Moment {
  gradients: number;
  activations: number;
  logits: number;
}

const totalAt = ({ gradients, activations, logits }: Moment): number => gradients + activations + logits;

/** Copies of a block's weights that the backward pass needs: autocast's in 16 bits, and experts with their adapters. */
function weightCopyBytes({ model, shape, task, streamBytes }: ModelRun, block: Block): number {
  if (block.kind === 'experts') {
    return task !== 'train' && shape.traits.adaptsExperts ? blockParameters(block) * streamBytes : 0;
  }
  return model.mixedPrecision && task !== 'qlora' ? 2 * blockParameters(block) : 0;
}

type Activations = Pick<StepSizes, 'layer' | 'recomputed'> & { kept: number };

function activationsOf(run: ModelRun): Activations {
  const { model, shape, tokens, streamBytes, task, at } = run;
  const { hiddenSize } = shape;
  const layers = layerCountOf(shape);
  const normBytes = hiddenSize * normKeptBytes(run);
  const ofBlock = (block: Block): number =>
    tokens * blockKeptBytes(run, block) * doubtOf(run) + weightCopyBytes(run, block);
  // Dropout's masks, and inputs that attention and feed-forward share when they run side by side.
  const classicBytes = shape.traits.normBytes <= 2 ? hiddenSize * at(-streamBytes, 2) : 0;
  const ofNorms = tokens * (shape.traits.norms * normBytes + classicBytes);
  const headBytes = tokens * (normBytes + (task === 'train' ? hiddenSize * run.valueBytes : 0));
  const headCopy = model.mixedPrecision ? 2 * shape.vocabulary * hiddenSize : 0;
  // Adapters work in float32, so their gradients are twice the size of the layer's own.
  const passing = tokens * at(largestTensorBytes(run), forwardPeakBytes(run) * (task === 'train' ? 1 : 2));
  const expertGradient = largestOverBlocks(shape, (block) =>
    block.kind === 'experts' ? weightCopyBytes(run, block) : 0,
  );
  const stream = tokens * hiddenSize * streamBytes;
  const ends = at(headBytes - (task === 'train' ? 0 : tokens * normBytes), headBytes + 2 * stream) + headCopy;
  if (model.checkpointing) {
    const recomputed = largestOverLayers(shape, ofBlock) + ofNorms;
    const layer = recomputed + passing + at(0, expertGradient);
    return { kept: layers * stream * layerShareOf(run) + ends, layer, recomputed };
  }
  // The first layer's input needs no gradient where the embeddings are frozen.
  const spared = task === 'train' ? 0 : at(largestOverLayers(shape, ofBlock) / 8, 0);
  const kept = (sumOverBlocks(shape, ofBlock) + layers * ofNorms - spared) * layerShareOf(run) + ends;
  return { kept, layer: at(0, passing + expertGradient), recomputed: 0 };
}

/** Sharded weights are gathered for the embeddings, the layer at work and the next, and their gradients come whole. */
function gatheredBytes(run: ModelRun): number {
  const { shape, split, task, valueBytes, at } = run;
  if (split !== 'sharded') return 0;
  const layer = largestOverLayers(shape, blockParameters);
  const root = embeddingParameters(shape) + shape.towerParameters;
  const gradients = task === 'train' ? at(layer, root + 2 * layer) : 0;
  return (at(layer, root + 3 * layer) + gradients) * valueBytes;
}

/** Steps of a model with labels, as transformers and peft make them. */
export function trainingTerms(run: ModelRun): TermBytes {
  const { model, shape, task, tokens, valueBytes } = run;
  const { adapters, optimizer, gradients, lastGradients, stepBytes } = trainedState(run);
  const { kept, layer, recomputed } = activationsOf(run);
  const logits = tokens * shape.vocabulary;
  const cappedBytes = shape.cappedLogits ? logits * valueBytes : 0;
  // Autocast keeps its copy of every trained weight until the forward pass ends.
  const castBytes =
    model.mixedPrecision && model.checkpointing && task === 'train'
      ? (2 * sumOverBlocks(shape, (block) => (block.kind === 'experts' ? 0 : matrixParameters(block.matrices)))) /
        run.cards
      : 0;
  const moments: Moment[] = [
    // The loss's gradient: the log-softmax, its gradient and that of the logits, all in float32.
    { gradients: 0, activations: kept, logits: 12 * logits + cappedBytes },
    { gradients: 0, activations: kept + castBytes, logits: 10 * logits + cappedBytes },
    { gradients: 0, activations: kept + layer, logits: 0 },
    { gradients, activations: run.isHigh ? layer : 0, logits: 0 },
    { gradients: gradients + Math.max(lastGradients, stepBytes), activations: 0, logits: 0 },
  ];
  const peak = moments.reduce((most, moment) => (totalAt(moment) > totalAt(most) ? moment : most));
  const weights = weightBytesOf(run);
  const steady = {
    'model-weights': weights,
    'model-adapters': adapters,
    'model-optimizer': optimizer,
    'model-gathered': gatheredBytes(run),
  };
  if (!run.isHigh) {
    return {
      ...steady,
      'model-gradients': peak.gradients,
      'model-activations': peak.activations,
      'model-logits': peak.logits,
    };
  }

  const step = {
    gradients,
    activations: kept + castBytes,
    layer,
    recomputed,
    loss: 12 * logits + cappedBytes,
    optimizer,
  };
  const reserved = reservedStepBytes(run, { ...step, ending: Math.max(lastGradients, 1.25 * stepBytes) });
  const reached = Math.max(reserved, totalAt(peak));
  const waste = (weights + gradients + optimizer) * weightWasteShare(run) + SPARE_SEGMENT_BYTES;

  // Each term is shown at its own peak, as far as the total leaves room.
  const shown = { ...peak };
  for (const part of ['gradients', 'activations', 'logits'] as const) {
    const ownPeak = Math.max(...moments.map((moment) => moment[part]));
    shown[part] += Math.min(ownPeak - shown[part], reached - totalAt(shown));
  }
  return {
    ...steady,
    'model-gradients': shown.gradients,
    'model-activations': shown.activations,
    'model-logits': shown.logits,
    'model-allocator': reached - sum(Object.values(shown)) + waste,
    'model-runtime': RUNTIME_BYTES + widenedMatrixBytes(run),
  };
}
