import type { Attention, Block, FeedForward } from '@tare/schema';
import { largestOverBlocks, type ModelRun, tensorCardsOf } from './run.ts';

// Every figure here is in bytes for one token, and follows the tensors that transformers' own code makes.

/** The architectures whose activations were measured: see test/data/model-runs.json. */
export const MEASURED_TYPES = [
  'bloom',
  'deepseek_v2',
  'gemma',
  'gemma2',
  'gemma3_text',
  'glm4',
  'gpt2',
  'gpt_neox',
  'gpt_oss',
  'granite',
  'llama',
  'mistral',
  'mixtral',
  'olmo2',
  'olmoe',
  'opt',
  'phi',
  'phi3',
  'qwen2',
  'qwen2_moe',
  'qwen3',
  'qwen3_5_text',
  'qwen3_moe',
  'smollm3',
  'starcoder2',
];

/** Any other has tensors that Tare does not know of, or lacks some. */
export function doubtOf({ model, shape, at }: ModelRun): number {
  // A typical shape is a range already, and needs less on top.
  if (!model.architecture) return at(0.7, 1.1);
  return MEASURED_TYPES.includes(shape.type) ? 1 : at(0.75, 1.3);
}

/** These are written out as several operations, each with a tensor of its own. */
const COMPOSITE_ACTIVATIONS = ['gelu_new', 'gelu_fast', 'gelu_python', 'quick_gelu', 'xielu'];

const isComposite = ({ shape }: ModelRun): boolean => COMPOSITE_ACTIVATIONS.includes(shape.activation);

/** Fused attention takes no grouped heads in float32, nor Falcon's one shared head, so PyTorch works the scores out. */
export function holdsScores({ shape, valueBytes }: ModelRun, { heads, kvHeads }: Attention): boolean {
  return (
    Boolean(shape.traits.eager) || (valueBytes === 4 && kvHeads < heads) || (shape.type === 'falcon' && kvHeads === 1)
  );
}

/** A window that the sequence fills needs a mask of every pair of tokens, and then the heads are not grouped. */
function isMasked({ model }: ModelRun, { window }: Attention): boolean {
  return window !== undefined && model.contextLength >= window;
}

/** For each pair of tokens and head: at a forward pass's peak, and kept for the backward one. */
function scoreBytes({ shape, at }: ModelRun): { peak: number; kept: number } {
  if (!shape.traits.eager) return { peak: at(8, 10), kept: at(4, 5) };
  // The others take their softmax in float32.
  return shape.type === 'gpt_oss' ? { peak: at(6, 6.5), kept: at(2, 4) } : { peak: at(8, 14), kept: at(4, 9) };
}

function attentionValues({
  heads,
  kvHeads,
  keySize,
  valueSize,
}: Attention): Record<'own' | 'cached' | 'output', number> {
  return { own: heads * (keySize + valueSize), cached: kvHeads * (keySize + valueSize), output: heads * valueSize };
}

function attentionPeak(run: ModelRun, block: Attention): number {
  const { model, valueBytes, at, sequences } = run;
  const { own, output } = attentionValues(block);
  // Rotating the queries makes three more tensors like them, and a norm of theirs works in float32.
  const vectors = at(own, 2.5 * own + (block.latentSize ? 2 * own : 0)) * valueBytes;
  if (holdsScores(run, block)) return vectors + block.heads * model.contextLength * scoreBytes(run).peak;
  if (!isMasked(run, block)) return vectors;
  return (2 * own + at(0, output)) * valueBytes + (model.contextLength * valueBytes) / at(sequences, 1);
}

function feedForwardPeak(run: ModelRun, { gated }: FeedForward): number {
  if (isComposite(run)) return 4;
  if (!gated) return 2;
  return run.shape.traits.fusedGateUp ? 4 : 3;
}

/** These weigh their experts' results in the model's precision. Most others do it in float32. */
const NARROW_ROUTERS = ['gpt_oss', 'olmoe', 'qwen2_moe', 'qwen3_moe'];

function weighedBytes({ shape, valueBytes, at }: ModelRun): number {
  return NARROW_ROUTERS.includes(shape.type) ? valueBytes : at(valueBytes, 4);
}

function blockPeak(run: ModelRun, block: Block): number {
  const { shape, valueBytes, at } = run;
  if (block.kind === 'attention') return attentionPeak(run, block);
  if (block.kind === 'feed-forward') return feedForwardPeak(run, block) * block.width * valueBytes;
  // From fused kernels up to PyTorch's own operations in float32.
  if (block.kind === 'recurrence') return at(12 * block.width, 72 * block.width + 5 * (block.scanValues ?? 0));
  // A token is copied for each expert that it goes to, and some routers weigh the results in float32.
  const inExperts = (shape.hiddenSize + 4 * block.width) * valueBytes;
  return block.active * Math.max(inExperts, shape.hiddenSize * (2 * valueBytes + 2 * weighedBytes(run)));
}

/** The most that is alive at once in a forward pass without gradients. */
export function forwardPeakBytes(run: ModelRun): number {
  const { shape, model, streamBytes, sequences, at } = run;
  // The embeddings, the layer's input, the residual and the normed input. Without a first norm, there are three.
  const stream =
    (shape.traits.norms === 2 && shape.traits.normBytes === 6 ? 4 : at(3, 5)) * shape.hiddenSize * streamBytes;
  const pairBytes = largestOverBlocks(shape, (block) => {
    if (block.kind !== 'attention') return 0;
    return shape.traits.eager ? 2 * streamBytes : Number(isMasked(run, block));
  });
  const masks = (pairBytes * model.contextLength) / at(2 * sequences, 1);
  return (
    (stream + masks + largestOverBlocks(shape, (block) => blockPeak(run, block)) / tensorCardsOf(run)) * doubtOf(run)
  );
}

/** The largest single tensor of a layer. */
export function largestTensorBytes(run: ModelRun): number {
  const { shape, model, valueBytes } = run;
  const bytes = largestOverBlocks(shape, (block) => {
    if (block.kind === 'experts')
      return block.active * Math.max(2 * block.width * valueBytes, weighedBytes(run) * shape.hiddenSize);
    if (block.kind === 'recurrence') return 4 * Math.max(block.width, run.at(0, block.scanValues ?? 0));
    if (block.kind === 'feed-forward') return block.width * valueBytes * (shape.traits.fusedGateUp ? 2 : 1);
    if (holdsScores(run, block)) return block.heads * model.contextLength * (shape.type === 'gpt_oss' ? 2 : 4);
    return Math.max(4 * block.heads * block.keySize, isMasked(run, block) ? model.contextLength * valueBytes : 0);
  });
  return Math.max(bytes / tensorCardsOf(run), 4 * shape.hiddenSize);
}

/** What a norm keeps of each value. A frozen one keeps only its input. */
export function normKeptBytes({ shape, task, streamBytes }: ModelRun): number {
  const { normBytes } = shape.traits;
  if (normBytes <= 2) return streamBytes;
  return task === 'train' ? Math.max(normBytes, 4 + streamBytes) : Math.max(4, normBytes - 4);
}

/** What a block's linear layers keep of their inputs. */
function inputsKept(run: ModelRun, block: Block): number {
  const { task, model, valueBytes } = run;
  const inputs = block.matrices.map(([size]) => size);
  const isFused =
    (block.kind === 'attention' && run.shape.traits.fusedQueryKeyValue) ||
    (block.kind === 'feed-forward' && run.shape.traits.fusedGateUp);
  const [first = 0] = inputs;
  const last = inputs.at(-1) ?? 0;
  // Each adapter, and each layer under autocast, makes a copy of its own. Otherwise they share one input.
  const copies = isFused ? first + last : inputs.reduce((total, size) => total + size, 0);
  const sharedOutput = block.kind === 'attention' ? last : 0;
  if (task !== 'train') {
    const ranks = inputs.length * (model.loraRank ?? 16);
    if (model.mixedPrecision) return (copies - sharedOutput + ranks) * 2;
    return ((valueBytes === 4 ? first + last - sharedOutput : copies) + ranks) * 4;
  }
  return ((model.mixedPrecision ? copies : first + last) - sharedOutput) * valueBytes;
}

function attentionKept(run: ModelRun, block: Attention): number {
  const { shape, model, valueBytes, at } = run;
  const { own, cached, output } = attentionValues(block);
  const normed = shape.traits.queryKeyNorm
    ? (block.heads + block.kvHeads) * block.keySize * normKeptBytes({ ...run, streamBytes: valueBytes })
    : 0;
  const plain = (own + cached) * valueBytes + normed;
  if (holdsScores(run, block)) {
    return plain + at(0, 2 * own - cached) * valueBytes + block.heads * model.contextLength * scoreBytes(run).kept;
  }
  // Where the heads are cut from one projection, or rotated in part, a change of layout copies them.
  const isCopied = shape.traits.fusedQueryKeyValue || shape.traits.normBytes !== 6 || block.latentSize;
  const copies = isCopied ? at(0, block.latentSize || shape.traits.normBytes <= 2 ? cached + output : output) : 0;
  const masked = isMasked(run, block) ? at(0, own - cached + model.contextLength) : 0;
  return plain + (copies + masked) * valueBytes;
}

function feedForwardKept(run: ModelRun, { gated }: FeedForward): number {
  // The last of the block's tensors is the input of its second matrix, and is counted there.
  if (gated) return 3;
  if (isComposite(run)) return run.at(3, 4) + Number(run.shape.activation === 'gelu_new' && !run.isHigh);
  return run.shape.activation === 'relu' && run.task === 'train' && !run.model.mixedPrecision ? 0 : 1;
}

/** What a block keeps for the backward pass. */
export function blockKeptBytes(run: ModelRun, block: Block): number {
  const { shape, task, valueBytes, at } = run;
  if (block.kind === 'attention') return attentionKept(run, block) + inputsKept(run, block);
  if (block.kind === 'recurrence') {
    // Mamba's own scan keeps each step's state, and the chunked one of Mamba 2 a few per cent of its largest tensor.
    const scanBytes = (block.scanValues ?? 0) * (block.matrices.length > 2 ? 6 : 0.25);
    return at(20 * block.width, 110 * block.width + scanBytes) + inputsKept(run, block);
  }
  if (block.kind === 'feed-forward') {
    const widened = isComposite(run) && run.model.mixedPrecision ? at(1, 2) : 1;
    return feedForwardKept(run, block) * widened * block.width * valueBytes + inputsKept(run, block);
  }
  const isTrained = task === 'train' || shape.traits.adaptsExperts;
  const values = isTrained ? 2 * shape.hiddenSize + 4 * block.width : shape.hiddenSize + 3 * block.width;
  // gpt-oss clamps and scales its gate in steps.
  const steps = shape.type === 'gpt_oss' ? 4 * block.width : 0;
  return (
    block.active * (values + at(0, steps)) * at(valueBytes, run.streamBytes) + shape.hiddenSize * at(valueBytes, 8)
  );
}
