import { type Block, blockParameters, embeddingParameters, type Matrix, sumOverBlocks } from '@tare/schema';
import { largestOverBlocks, type ModelRun } from './run.ts';
import { loadedParametersOf, parameterShareOf } from './weights.ts';

const DEFAULT_RANK = 16;
/** peft keeps adapters in float32, whatever the model's precision. */
const ADAPTER_BYTES = 4;
/** About the width of a tower's matrices. */
const TOWER_WIDTH = 1024;

const sidesOf = (matrices: Matrix[]): number =>
  matrices.reduce((total, [inputs, outputs]) => total + inputs + outputs, 0);

/** An adapter of rank 1 on each of a block's linear layers. */
function adaptedSides({ shape }: ModelRun, block: Block): number {
  const { fusedQueryKeyValue, fusedGateUp, adaptsExperts } = shape.traits;
  const sides = sidesOf(block.matrices);
  // The gate and up matrices are one tensor, with an adapter of twice the rank.
  if (block.kind === 'experts') return adaptsExperts ? block.count * (sides + block.width * 2) : 0;
  if (block.kind === 'attention' && fusedQueryKeyValue) return sides - 2 * shape.hiddenSize;
  return block.kind === 'feed-forward' && fusedGateUp ? sides - shape.hiddenSize : sides;
}

function trainedParameters(run: ModelRun): number {
  const { model, shape, task, at } = run;
  // A tower gets gradients only from images.
  if (task === 'train') return loadedParametersOf(run) - at(shape.towerParameters, 0);
  const towerSides = at(0, (2 * shape.towerParameters) / TOWER_WIDTH);
  return (model.loraRank ?? DEFAULT_RANK) * (sumOverBlocks(shape, (block) => adaptedSides(run, block)) + towerSides);
}

function optimizerBytes(run: ModelRun, parameters: number, parameterBytes: number): number {
  const { model, shape, task, at } = run;
  switch (model.optimizer ?? 'adamw') {
    case 'adamw':
      return 2 * parameters * parameterBytes;
    case 'sgd':
      return parameters * parameterBytes;
    case 'adafactor':
      // A mean for each row and each column.
      return at(0, parameters / 100);
    case 'adamw-8bit':
      // A scale for 256 values, and Trainer keeps the embeddings' state in 32 bits.
      return parameters * (2 + 8 / 256) + (task === 'train' ? at(0, 6 * embeddingParameters(shape)) : 0);
  }
}

export interface TrainedState {
  adapters: number;
  optimizer: number;
  gradients: number;
  /** Tied embeddings get two gradients, and both are alive beside their sum, unless autocast lets one take it. */
  lastGradients: number;
  /** What the optimizer's step makes for a moment. The fused ones make nothing. */
  stepBytes: number;
}

export function trainedState(run: ModelRun): TrainedState {
  const { model, shape, task, at, cards, split } = run;
  const isFull = task === 'train';
  const parameters = trainedParameters(run);
  const parameterBytes = isFull ? run.streamBytes : ADAPTER_BYTES;
  const share = parameterShareOf(run);
  const table = shape.vocabulary * shape.hiddenSize;
  const largestTensor = Math.max(
    table,
    largestOverBlocks(shape, (block) => blockParameters(block) / (block.kind === 'experts' ? 1.5 : 3)),
  );
  return {
    adapters: isFull ? 0 : parameters * parameterBytes * share,
    optimizer: optimizerBytes(run, parameters, parameterBytes) * share,
    gradients: parameters * parameterBytes * share,
    lastGradients:
      isFull && shape.tiedEmbeddings && (cards === 1 || run.isHigh)
        ? (model.mixedPrecision ? at(1, 2) : 2) * table * parameterBytes
        : 0,
    // Adafactor works on one tensor at a time, with several copies of it in float32.
    stepBytes:
      isFull && model.optimizer === 'adafactor' ? (at(8, 20) * largestTensor) / (split === 'sharded' ? cards : 1) : 0,
  };
}
