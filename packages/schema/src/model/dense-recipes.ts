import { InputError } from '../errors.ts';
import { feedForward, type Heads, hiddenSizeOf } from './blocks.ts';
import { type Config, isMapping } from './config.ts';
import { denseBlock, expertBlocks, type Layer, type Recipe, usualAttention } from './decoder.ts';
import type { Block } from './shape.ts';

const CLASSIC: Recipe = { ungated: true, evenHeads: true };
const positions = (config: Config): number => config.size('max_position_embeddings') * hiddenSizeOf(config);

function falconAttention(layer: Layer): Block {
  const { config } = layer;
  if (config.flag('new_decoder_architecture')) {
    return usualAttention(layer, { kvHeads: config.optional('num_kv_heads') ?? config.size('num_attention_heads') });
  }
  return usualAttention(layer, config.flag('multi_query') ? { kvHeads: 1 } : {});
}

/** Gemma 4's global layers have heads of their own size, which a saved config lists layer by layer. */
function gemma4GlobalHeads({ config, index }: Layer): Partial<Heads> {
  const listed = config.stated('per_layer_config');
  if (!isMapping(listed)) {
    const kvHeads = config.flag('attention_k_eq_v') && config.extra('num_global_key_value_heads');
    return { keySize: config.extra('global_head_dim') ?? 512, ...(kvHeads && { kvHeads }) };
  }
  const own = Object.entries(listed).find(([key]) => Number(key) === index)?.[1];
  const { head_dim: keySize, num_key_value_heads: kvHeads, ...rest } = isMapping(own) ? own : {};
  if (Object.keys(rest).length > 0) throw new InputError('Tare does not know all that its per_layer_config sets');
  return {
    ...(Number(keySize) > 0 && { keySize: Number(keySize) }),
    ...(Number(kvHeads) > 0 && { kvHeads: Number(kvHeads) }),
  };
}

function borrowsCache({ config, index }: Layer): boolean {
  return index >= config.size('num_hidden_layers') - (config.optional('num_kv_shared_layers') ?? 0);
}

const GEMMA_4: Recipe = {
  fullEvery: 6,
  mixer: (given) => {
    const { config, index } = given;
    const layer = { ...given, isFull: given.isFull || index === config.size('num_hidden_layers') - 1 };
    const block = usualAttention(layer, layer.isFull ? gemma4GlobalHeads(layer) : {});
    // The matrices are query, key, value and output.
    const dropped = borrowsCache(layer) ? [1, 2] : layer.isFull && config.flag('attention_k_eq_v') ? [2] : [];
    const matrices = block.matrices.filter((_, place) => !dropped.includes(place));
    return { ...block, matrices, borrowsCache: borrowsCache(layer) };
  },
  feedForward: (layer) => {
    const { config, hiddenSize } = layer;
    const isDoubled = config.flag('use_double_wide_mlp') && borrowsCache(layer);
    const inputSize = config.optional('hidden_size_per_layer_input');
    return [
      denseBlock(layer, config.size('intermediate_size') * (isDoubled ? 2 : 1)),
      ...(config.flag('enable_moe_block') ? expertBlocks(layer) : []),
      ...(inputSize ? [feedForward(hiddenSize, inputSize, false)] : []),
    ];
  },
  tables: (config) =>
    (config.optional('hidden_size_per_layer_input') ?? 0) *
    config.size('num_hidden_layers') *
    ((config.optional('vocab_size_per_layer_input') ?? 0) + hiddenSizeOf(config)),
};

const OPT: Recipe = {
  ...CLASSIC,
  embeddingSize: (config) => config.optional('word_embed_proj_dim') ?? hiddenSizeOf(config),
  tables: (config) => {
    const hiddenSize = hiddenSizeOf(config);
    const embeddingSize = config.optional('word_embed_proj_dim');
    return positions(config) + (embeddingSize && embeddingSize !== hiddenSize ? 2 * embeddingSize * hiddenSize : 0);
  },
};

export const DENSE_RECIPES: Record<string, Recipe> = {
  apertus: { ungated: true },
  arcee: { ungated: true },
  biogpt: { ...CLASSIC, tables: positions },
  bitnet: {},
  bloom: CLASSIC,
  codegen: CLASSIC,
  cohere: {},
  cohere2: { fullEvery: 4 },
  cosmos3_edge_text: { ungated: true },
  ctrl: CLASSIC,
  cwm: { fullEvery: 4, fullFirst: true },
  diffllama: {},
  ernie4_5: {},
  exaone4: { fullEvery: 4 },
  falcon: { ...CLASSIC, mixer: falconAttention },
  gemma: {},
  gemma2: { fullEvery: 2 },
  gemma3_text: { fullEvery: 6 },
  gemma4_text: GEMMA_4,
  gemma4_unified_text: GEMMA_4,
  glm: {},
  glm4: {},
  glm4v_text: { evenHeads: true },
  gpt2: { ...CLASSIC, tables: positions },
  gpt_bigcode: {
    ...CLASSIC,
    tables: positions,
    mixer: (layer) =>
      usualAttention(layer, { kvHeads: layer.config.flag('multi_query') ? 1 : layer.config.size('n_head') }),
  },
  gpt_neo: { ...CLASSIC, tables: positions },
  gpt_neox: CLASSIC,
  gptj: CLASSIC,
  granite: {},
  granite_swa: { fullEvery: 4, fullFirst: true },
  helium: {
    mixer: (layer) => {
      const block = usualAttention(layer);
      return { ...block, matrices: [...block.matrices.slice(0, -1), [layer.hiddenSize, layer.hiddenSize]] };
    },
  },
  hunyuan_v1_dense: {},
  hyperclovax: {},
  jais2: { ungated: true },
  llama: {},
  minicpm3: {},
  ministral: {},
  ministral3: {},
  mistral: {},
  mllama_text_model: {
    evenHeads: true,
    neverTied: true,
    mixer: (layer) => ({
      ...usualAttention(layer),
      borrowsCache: (layer.config.list('cross_attention_layers') ?? [3, 8, 13, 18, 23, 28, 33, 38]).includes(
        layer.index,
      ),
    }),
  },
  'modernbert-decoder': {
    evenHeads: true,
    fullEvery: 3,
    fullFirst: true,
    mixer: (layer) => ({
      ...usualAttention(layer),
      ...(!layer.isFull && { window: layer.config.size('local_attention') }),
    }),
    tables: (config) => hiddenSizeOf(config) ** 2,
  },
  mpt: {
    ...CLASSIC,
    // Transformers builds the usual width whatever the ratio, so the checkpoint of another would not be the model built.
    feedForward: (layer) => {
      if (layer.config.size('expansion_ratio') !== 4) throw new InputError('its expansion_ratio is not 4');
      return denseBlock(layer);
    },
  },
  nanochat: { ungated: true },
  nemotron: { ungated: true },
  olmo: {},
  olmo2: {},
  olmo3: { fullEvery: 4 },
  opt: OPT,
  persimmon: CLASSIC,
  phi: { ungated: true },
  phi3: {},
  qwen2: {},
  qwen2_5_vl_text: { evenHeads: true },
  qwen2_vl_text: { evenHeads: true },
  qwen3: {},
  qwen3_vl_text: {},
  seed_oss: {},
  smollm3: { fullEvery: 1 },
  stablelm: { evenHeads: true },
  starcoder2: { ungated: true },
  vaultgemma: { fullEvery: 2 },
  xglm: CLASSIC,
  youtu: {},
};
