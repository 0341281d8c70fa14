import {
  attentionBlock,
  type Block,
  feedForwardBlock,
  type LanguageModel,
  layerCountOf,
  type ModelShape,
  parameterCountOf,
  type Split,
  shapeOf,
  splitOf,
  type Task,
} from '@tare/schema';

/** A model's job on its fullest card, at one end of every range. */
export interface ModelRun {
  model: LanguageModel;
  shape: ModelShape;
  task: Task;
  isHigh: boolean;
  /** Chooses this run's end of a range. */
  at: (low: number, high: number) => number;
  cards: number;
  /** Null on one card. */
  split: Split | null;
  /** This card's sequences, and their tokens. */
  sequences: number;
  tokens: number;
  /** Of a value that passes between layers, and of one within a layer. They differ under mixed precision. */
  streamBytes: number;
  valueBytes: number;
}

/** A dense transformer has about 12 × layers × width² parameters, and is about 128 times as wide as deep. */
const WIDTH_PER_LAYER = 128;
/** Grouped-query attention shares one cached head between up to this many. */
const MOST_HEADS_PER_GROUP = 16;
const VOCABULARIES = [32_000, 262_144] as const;
/** A feed-forward block's width, over the model's. */
const EXPANSIONS = [2.5, 4.5] as const;

/** The leanest or the heaviest of the usual decoders of this size. */
function typicalShape({ parameters, layers: givenLayers }: LanguageModel, isHigh: boolean): ModelShape {
  const typicalLayers = Math.cbrt(parameters / (12 * WIDTH_PER_LAYER ** 2));
  const hiddenSize = WIDTH_PER_LAYER * typicalLayers;
  const [heads, end] = [typicalLayers, isHigh ? 1 : 0] as const;
  const blocks = [
    attentionBlock(hiddenSize, {
      heads,
      kvHeads: isHigh ? heads : heads / MOST_HEADS_PER_GROUP,
      keySize: WIDTH_PER_LAYER,
    }),
    feedForwardBlock(hiddenSize, hiddenSize * EXPANSIONS[end], true),
  ];
  return {
    type: '',
    hiddenSize,
    vocabulary: Math.min(VOCABULARIES[end], parameters / hiddenSize / 2),
    tiedEmbeddings: true,
    layers: [{ count: givenLayers ?? typicalLayers, blocks }],
    tableParameters: 0,
    towerParameters: 0,
    activation: 'silu',
    cappedLogits: false,
    traits: { norms: 2, normBytes: 6 },
  };
}

export function knownShapeOf({ architecture }: LanguageModel): ModelShape | null {
  return architecture ? shapeOf(architecture) : null;
}

/** False where the parameters were stated, and so may be a name's round figure. */
export function isCounted(model: LanguageModel): boolean {
  const shape = knownShapeOf(model);
  return shape !== null && Math.abs(model.parameters / parameterCountOf(shape) - 1) < 0.002;
}

export function runOf(model: LanguageModel, cards: number, isHigh: boolean): ModelRun {
  const split = cards > 1 ? splitOf(model) : null;
  const sequences = split === 'sharded' ? Math.ceil(model.batch / cards) : model.batch;
  const valueBytes = model.precision === 'float32' && !model.mixedPrecision ? 4 : 2;
  return {
    model,
    shape: knownShapeOf(model) ?? typicalShape(model, isHigh),
    task: model.task ?? 'infer',
    isHigh,
    at: (low, high) => (isHigh ? high : low),
    cards,
    split,
    sequences,
    tokens: sequences * model.contextLength,
    streamBytes: model.mixedPrecision ? 4 : valueBytes,
    valueBytes,
  };
}

/** The share of the layers that the fullest card runs. */
export function layerShareOf({ shape, split, cards, at }: ModelRun): number {
  const layers = layerCountOf(shape);
  return split === 'layers' ? at(1 / cards, Math.min(1, Math.ceil(layers / cards) / layers)) : 1;
}

/** The cards that each layer's heads and widths are divided between. */
export function tensorCardsOf({ split, cards }: ModelRun): number {
  return split === 'tensor' ? cards : 1;
}

export function largestOverBlocks({ layers }: ModelShape, figure: (block: Block) => number): number {
  return Math.max(0, ...layers.flatMap(({ blocks }) => blocks.map(figure)));
}

export function largestOverLayers({ layers }: ModelShape, figure: (block: Block) => number): number {
  return Math.max(0, ...layers.map(({ blocks }) => blocks.reduce((total, block) => total + figure(block), 0)));
}
