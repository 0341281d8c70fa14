import { InputError } from '../errors.ts';
import { attention, experts, feedForward, type Heads, hiddenSizeOf, latentAttention } from './blocks.ts';
import type { Config } from './config.ts';
import type { Attention, Block, LayerGroup, ModelShape } from './shape.ts';

/** Where an architecture departs from the usual decoder, which is read from the keys that its class declares. */
export interface Recipe {
  /** Its feed-forward block has two matrices, and not three. */
  ungated?: boolean;
  /** It takes no `head_dim`: the heads always divide the width. */
  evenHeads?: boolean;
  /** Without `layer_types`, one layer in this many sees the whole context: the last of each run, or the first. */
  fullEvery?: number;
  fullFirst?: boolean;
  /** Without `mlp_layer_types`, this many layers come before the first one with experts. */
  denseLayers?: number;
  /** Its mixer reads the kinds of layer, which are not the usual ones. */
  ownLayerTypes?: boolean;
  neverTied?: boolean;
  layerCount?: (config: Config) => number;
  mixer?: (layer: Layer) => Block | Block[];
  feedForward?: (layer: Layer) => Block | Block[];
  tables?: (config: Config) => number;
  /** The width of the embeddings, where it is not the model's. */
  embeddingSize?: (config: Config) => number;
}

export interface Layer {
  config: Config;
  recipe: Recipe;
  index: number;
  hiddenSize: number;
  /** False where the layer slides a window or keeps a state in place of a cache. */
  isFull: boolean;
}

const MAX_LAYERS = 1000;
const FULL_KINDS = ['full_attention', 'attention', 'deepseek_sparse_attention', 'hybrid'];
const OTHER_KINDS = ['sliding_attention', 'chunked_attention', 'hybrid_sliding', 'linear_attention', 'mamba', 'conv'];
const PERIOD_KEYS = ['sliding_window_pattern', 'global_attn_every_n_layers', 'full_attention_interval'];

function isFullLayer(config: Config, { fullEvery, fullFirst }: Recipe, index: number): boolean {
  const kinds = config.declares('layer_types') ? config.list('layer_types') : undefined;
  if (kinds) {
    const kind = String(kinds[index]);
    if (FULL_KINDS.includes(kind) || OTHER_KINDS.includes(kind)) return FULL_KINDS.includes(kind);
    if (index >= kinds.length) throw new InputError('its layer_types are fewer than its layers');
    throw new InputError(`its layer_types hold "${kind.slice(0, 60)}", which Tare does not know`);
  }
  if (fullEvery) {
    const period = PERIOD_KEYS.map((key) => config.stated(key)).find(Number.isInteger) ?? fullEvery;
    return (fullFirst ? index : index + 1) % Number(period) === 0;
  }
  if (config.value('use_sliding_window') === false) return true;
  return index < (config.optional('max_window_layers') ?? 0);
}

export function headsOf({ config, recipe, hiddenSize }: Layer): Heads {
  const heads = config.size('num_attention_heads');
  const keySize = (recipe.evenHeads ? undefined : config.extra('head_dim')) || Math.floor(hiddenSize / heads);
  return { heads, kvHeads: config.optional('num_key_value_heads') || heads, keySize };
}

export function usualAttention(layer: Layer, changes: Partial<Heads> = {}): Attention {
  const { config, hiddenSize, isFull } = layer;
  if (config.declares('kv_lora_rank')) return latentAttention(config);
  const window = isFull ? 0 : config.optional('sliding_window', 'sliding_window_size', 'attention_chunk_size');
  return { ...attention(hiddenSize, { ...headsOf(layer), ...changes }), ...(window && { window }) };
}

export function denseBlock({ config, recipe, hiddenSize }: Layer, givenWidth?: number): Block {
  const width = givenWidth ?? config.optional('intermediate_size', 'ffn_dim', 'n_inner', 'ffn_hidden_size', 'dff');
  return feedForward(hiddenSize, width ?? 4 * hiddenSize, !recipe.ungated);
}

const EXPERT_KEYS = ['num_local_experts', 'num_experts', 'n_routed_experts', 'moe_num_experts'];

/** The routed experts, and the shared ones as one dense block. */
export function expertBlocks(layer: Layer, givenSharedWidth?: number): Block[] {
  const { config, recipe, hiddenSize } = layer;
  const width = config.size('moe_intermediate_size', 'intermediate_size');
  const active = config.optional('num_experts_per_tok', 'num_experts_per_token', 'moe_k', 'top_k_experts') || 1;
  const sharedWidth =
    givenSharedWidth ??
    config.optional('shared_expert_intermediate_size', 'shared_intermediate_size') ??
    (config.optional('n_shared_experts', 'num_shared_experts', 'moe_num_shared_experts') ?? 0) * width;
  const routed = experts(feedForward(hiddenSize, width, !recipe.ungated), config.size(...EXPERT_KEYS), active);
  return sharedWidth > 0 ? [routed, denseBlock(layer, sharedWidth)] : [routed];
}

export function hasExperts({ config, recipe, index }: Layer): boolean {
  if (!config.optional(...EXPERT_KEYS)) return false;
  const kinds = config.declares('mlp_layer_types') ? config.list('mlp_layer_types') : undefined;
  if (kinds) return kinds[index] !== 'dense';
  if (![undefined, null, 1].includes(config.stated('moe_layer_freq') as number)) {
    throw new InputError('Tare does not know what its moe_layer_freq does');
  }
  if (config.declares('mlp_only_layers') && config.list('mlp_only_layers')?.includes(index)) return false;
  const denseLayers = config.optional('first_k_dense_replace', 'num_dense_layers') ?? recipe.denseLayers ?? 0;
  return index >= denseLayers && (index + 1) % (config.optional('decoder_sparse_step') || 1) === 0;
}

function usualFeedForward(layer: Layer): Block | Block[] {
  return hasExperts(layer) ? expertBlocks(layer) : denseBlock(layer);
}

function layersOf(config: Config, recipe: Recipe): LayerGroup[] {
  const count = recipe.layerCount?.(config) ?? config.size('num_hidden_layers');
  if (count > MAX_LAYERS) throw new InputError(`it has over ${MAX_LAYERS} layers`);
  const groups = new Map<string, LayerGroup>();
  for (let index = 0; index < count; index += 1) {
    const isFull = recipe.ownLayerTypes || isFullLayer(config, recipe, index);
    const layer = { config, recipe, index, hiddenSize: hiddenSizeOf(config), isFull };
    const blocks = [(recipe.mixer ?? usualAttention)(layer), (recipe.feedForward ?? usualFeedForward)(layer)].flat();
    const key = JSON.stringify(blocks);
    groups.set(key, { blocks, count: (groups.get(key)?.count ?? 0) + 1 });
  }
  return [...groups.values()];
}

export function decoderShape(config: Config, recipe: Recipe): ModelShape {
  if (config.flag('add_cross_attention')) throw new InputError('Tare does not size add_cross_attention');
  const hiddenSize = hiddenSizeOf(config);
  const vocabulary = config.size('vocab_size');
  const tiedEmbeddings =
    !recipe.neverTied && Boolean(config.stated('tie_word_embeddings') ?? config.value('tie_word_embeddings'));
  const narrowing = (recipe.embeddingSize?.(config) ?? hiddenSize) - hiddenSize;
  return {
    type: config.type,
    hiddenSize,
    vocabulary,
    tiedEmbeddings,
    layers: layersOf(config, recipe),
    tableParameters: (recipe.tables?.(config) ?? 0) + narrowing * vocabulary * (tiedEmbeddings ? 1 : 2),
    towerParameters: 0,
    activation: String(config.value('hidden_activation', 'hidden_act', 'activation_function') ?? 'gelu').slice(0, 40),
    cappedLogits: config.flag('final_logit_softcapping'),
    traits: config.traits,
  };
}
