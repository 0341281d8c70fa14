import {
  blockParameters,
  isQuantised,
  type LanguageModel,
  matrixParameters,
  type Precision,
  parameterCountOf,
  type StoredWeights,
  sumOverBlocks,
} from '@tare/schema';
import { isCounted, largestOverBlocks, layerShareOf, type ModelRun } from './run.ts';

type Span = readonly [low: number, high: number];

/** Over a whole model of unknown shape. Quantised formats add scales, and keep some layers in 16 bits. */
const OVERALL_BITS: Record<Precision, Span> = {
  float32: [32, 32],
  float16: [16, 16],
  bfloat16: [16, 16],
  float8: [8, 9],
  int8: [8, 9],
  int4: [4, 5.5],
};

/** Of the layers' matrices, with their scales, in the formats that leave the embeddings in 16 bits. */
const LAYER_BITS: Partial<Record<Precision, Span>> = { float8: [8, 8.05], int8: [8, 8.5], int4: [4.125, 4.5] };
/** GGUF quantises the embeddings too: Q8_0, and from IQ4_XS to Q4_K_M. */
const GGUF_BITS: Partial<Record<Precision, Span>> = { int8: [8.5, 8.5], int4: [4.25, 4.9] };
/** NF4, with double quantisation and without. */
const NF4_BITS: Span = [4.127, 4.5];

/** A model's name rounds its size: those called 7B have from 6.7 to 7.6 billion parameters. */
const STATED_SHARES: Span = [0.95, 1.1];
/** A count leaves out biases and small norms. */
const COUNTED_SHARES: Span = [0.999, 1.002];

/** The checkpoint's own size, unless the job holds its weights in another form. */
export function storedWeightsOf({ weights, precision, task, mixedPrecision }: LanguageModel): StoredWeights | null {
  if (weights?.precision !== precision) return null;
  const isConverted = isQuantised(precision) ? task === 'train' : task === 'qlora' || mixedPrecision;
  return isConverted ? null : weights;
}

export function loadedParametersOf({ model, shape, at }: ModelRun): number {
  if (model.weights && !model.architecture) return model.parameters;
  if (!model.weights && !isCounted(model)) return model.parameters * at(...STATED_SHARES);
  // A checkpoint can hold more than is loaded, such as a second copy of tied embeddings.
  const counts = [model.parameters, parameterCountOf(shape)];
  const spareHead = shape.mayBeUntied ? shape.vocabulary * shape.hiddenSize : 0;
  return (
    at(Math.min(...counts), Math.max(model.parameters, parameterCountOf(shape) + spareHead)) * at(...COUNTED_SHARES)
  );
}

function qloraBytes(run: ModelRun): number {
  const { shape, at, streamBytes, model } = run;
  const parameters = loadedParametersOf(run);
  // bitsandbytes replaces only linear layers, and transformers keeps a layer's experts in one tensor that is none.
  const quantised = model.architecture
    ? sumOverBlocks(shape, (block) => (block.kind === 'experts' && run.isHigh ? 0 : blockParameters(block))) +
      at(shape.towerParameters, 0)
    : parameters - 2 * shape.vocabulary * shape.hiddenSize;
  return (quantised * at(...NF4_BITS)) / 8 + Math.max(0, parameters - quantised) * streamBytes;
}

function wholeBytes(run: ModelRun): number {
  const { model, shape, task, at, streamBytes } = run;
  const { precision } = model;
  const parameters = loadedParametersOf(run);
  const stored = storedWeightsOf(model);
  if (stored) {
    const loadedShare = model.architecture ? Math.min(1, parameterCountOf(shape) / model.parameters) : 1;
    return at((stored.leastSize ?? stored.size) * loadedShare, stored.size);
  }
  if (task === 'qlora') return qloraBytes(run);
  const layerBits = LAYER_BITS[precision];
  if (!layerBits || task === 'train') return parameters * streamBytes;
  if (!isCounted(model) && !(model.weights && model.architecture))
    return (parameters * at(...OVERALL_BITS[precision])) / 8;
  const quantised = sumOverBlocks(shape, blockParameters);
  const inLayers = (quantised * at(...layerBits) + (parameters - quantised) * 16) / 8;
  const ggufBits = GGUF_BITS[precision];
  const overall = ggufBits ? (parameters * at(...ggufBits)) / 8 : inLayers;
  return at(Math.min(inLayers, overall), Math.max(inLayers, overall));
}

/** What every card of a tensor-parallel job holds whole: routers, latent projections, and heads fewer than cards. */
function repeatedParameters({ shape, cards }: ModelRun): number {
  return sumOverBlocks(shape, (block) => {
    if (block.kind === 'experts') return block.count * shape.hiddenSize * (1 - 1 / cards);
    if (block.kind !== 'attention') return 0;
    if (block.latentSize)
      return matrixParameters(block.matrices.filter(([inputs]) => inputs === shape.hiddenSize)) * (1 - 1 / cards);
    return shape.hiddenSize * (block.keySize + block.valueSize) * Math.max(0, 1 - block.kvHeads / cards);
  });
}

/** The fullest card's share of anything that is as large as the parameters. */
export function parameterShareOf(run: ModelRun): number {
  const { shape, split, cards, model, isHigh } = run;
  if (!isHigh || split === null || split === 'sharded') return 1 / cards;
  const parameters = loadedParametersOf(run);
  if (split === 'tensor')
    return Math.min(1, 1 / cards + (model.architecture ? repeatedParameters(run) / parameters : 0));
  // The first and last cards hold a table of embeddings beside their layers, and it is never quantised.
  const table = shape.vocabulary * shape.hiddenSize;
  const tablesShare =
    ((table * (shape.tiedEmbeddings ? 1 : 2) + shape.towerParameters) * run.streamBytes) / wholeBytes(run);
  const endShare = ((table + shape.towerParameters) * run.streamBytes) / wholeBytes(run);
  return Math.min(1, layerShareOf(run) * Math.max(0, 1 - tablesShare) + endShare);
}

/** A quantised matrix is widened for each product, and again for its gradient. */
export function widenedMatrixBytes({ model, shape, task, streamBytes, at }: ModelRun): number {
  if (task === 'train' || (task !== 'qlora' && !isQuantised(model.precision))) return 0;
  const largest = largestOverBlocks(shape, ({ matrices }) =>
    Math.max(...matrices.map(([inputs, outputs]) => inputs * outputs)),
  );
  return at(0, 2 * largest * streamBytes);
}

export function weightBytesOf(run: ModelRun): number {
  return wholeBytes(run) * parameterShareOf(run);
}
