import { InputError } from '../errors.ts';
import { experts, feedForward, latentAttention, withIndexer, withMatrices, withOutputGate } from './blocks.ts';
import { denseBlock, expertBlocks, hasExperts, headsOf, type Layer, type Recipe, usualAttention } from './decoder.ts';
import type { Attention, Block, Matrix } from './shape.ts';

/** `isOwnByDefault` says whether the layer has an indexer, where the config does not list them. */
function indexedAttention({ config, index }: Layer, isOwnByDefault: boolean): Attention {
  const listed = config.list('indexer_types') ?? config.stated('index_topk_pattern');
  const kinds = typeof listed === 'string' || Array.isArray(listed) ? listed : undefined;
  const isOwn = kinds ? ['full', 'F'].includes(kinds[index]) : isOwnByDefault;
  return isOwn ? withIndexer(config, latentAttention(config)) : latentAttention(config);
}

const COMPRESSIONS: Record<string, number> = {
  sliding_attention: 0,
  compressed_sparse_attention: 4,
  heavily_compressed_attention: 128,
};

/** DeepSeek V4 caches one vector for every 4 or 128 tokens, beside a short window. */
function compressedAttention({ config, index, hiddenSize }: Layer): Attention {
  const listed =
    config.list('layer_types')?.map((kind) => COMPRESSIONS[String(kind)]) ?? config.list('compress_ratios');
  const tokens = listed ? listed[index] : index > 1 && index % 2 === 1 ? 4 : 128;
  if (tokens !== 0 && tokens !== 4 && tokens !== 128) throw new InputError(`Tare does not know its layer ${index}`);
  const heads = config.size('num_attention_heads');
  const size = config.size('head_dim');
  const rank = config.size('q_lora_rank');
  const indexHeads = config.size('index_n_heads');
  const indexSize = config.size('index_head_dim');
  const matrices: Matrix[] = [
    [hiddenSize, rank + size],
    [rank, heads * size],
    [heads * size, config.size('o_lora_rank')],
    [config.size('o_groups') * config.size('o_lora_rank'), hiddenSize],
  ];
  const block = { kind: 'attention', matrices, heads, kvHeads: 1, keySize: size, valueSize: size } as const;
  if (tokens === 0) return { ...block, latentSize: size, window: config.size('sliding_window') };
  if (tokens === 128) return withMatrices({ ...block, latentSize: size / tokens }, [hiddenSize, 2 * size]);
  const compressor: Matrix = [hiddenSize, 4 * (size + indexSize) + indexHeads];
  return withMatrices({ ...block, latentSize: (size + indexSize) / tokens }, compressor, [
    rank,
    indexHeads * indexSize,
  ]);
}

function ernieFeedForward(layer: Layer): Block | Block[] {
  const { config, index } = layer;
  const last = config.value('moe_layer_end_index') === -1 ? Infinity : config.size('moe_layer_end_index');
  const isInRange = index >= (config.optional('moe_layer_start_index') ?? 0) && index <= last;
  return isInRange && (index + 1) % config.size('moe_layer_interval') === 0 ? expertBlocks(layer) : denseBlock(layer);
}

function llama4FeedForward(layer: Layer): Block | Block[] {
  const { config, index } = layer;
  const isSparse =
    config.list('moe_layers')?.includes(index) ?? (index + 1) % config.size('interleave_moe_layer_step') === 0;
  if (isSparse) return expertBlocks(layer, config.size('intermediate_size'));
  return denseBlock(layer, config.size('intermediate_size_mlp'));
}

function inklingAttention(layer: Layer): Block {
  const { config, isFull, hiddenSize } = layer;
  const block = usualAttention(
    layer,
    isFull
      ? {}
      : {
          heads: config.size('swa_num_attention_heads'),
          kvHeads: config.size('swa_num_key_value_heads'),
          keySize: config.size('swa_head_dim'),
        },
  );
  return withMatrices(block, [hiddenSize, block.heads * config.size('d_rel')]);
}

function lagunaAttention(layer: Layer): Block {
  const { config, index, hiddenSize } = layer;
  const heads = Number(config.list('num_attention_heads_per_layer')?.[index]) || config.size('num_attention_heads');
  const block = usualAttention(layer, { heads });
  const isPerHead = [true, 'per-head'].includes(config.value('gating') as string);
  return isPerHead ? withMatrices(block, [hiddenSize, heads]) : withOutputGate(config, block);
}

/** Its dense layers come first, and have a width of their own. */
function withDenseWidth(key: string, countKey: string): Recipe['feedForward'] {
  return (layer) => {
    const recipe = { ...layer.recipe, denseLayers: layer.config.extra(countKey) };
    return hasExperts({ ...layer, recipe }) ? expertBlocks(layer) : denseBlock(layer, layer.config.extra(key));
  };
}

export const EXPERT_RECIPES: Record<string, Recipe> = {
  afmoe: { fullEvery: 4, mixer: (layer) => withOutputGate(layer.config, usualAttention(layer)) },
  axk1: {},
  axk2: {
    feedForward: (layer) => {
      const recipe = { denseLayers: layer.config.extra('first_k_dense_replace') ?? 1 };
      return hasExperts({ ...layer, recipe }) ? expertBlocks(layer) : denseBlock(layer);
    },
    mixer: ({ config }) => {
      const block = withIndexer(config, latentAttention(config));
      const { heads, keySize, valueSize } = block;
      return withMatrices(block, [config.size('q_lora_rank'), heads * (keySize + 2 * valueSize)]);
    },
  },
  cohere2_moe: { fullEvery: 4, feedForward: withDenseWidth('prefix_dense_intermediate_size', 'first_k_dense_replace') },
  dbrx: {
    evenHeads: true,
    mixer: (layer) => usualAttention(layer, { kvHeads: layer.config.part('attn_config').size('kv_n_heads') }),
    feedForward: ({ config, hiddenSize }) => {
      const own = config.part('ffn_config');
      const expert = feedForward(hiddenSize, own.size('ffn_hidden_size'), true);
      return experts(expert, own.size('moe_num_experts'), own.size('moe_top_k'));
    },
  },
  deepseek_v2: {},
  deepseek_v3: {},
  deepseek_v32: { mixer: ({ config }) => withIndexer(config, latentAttention(config)) },
  deepseek_v4: {
    ownLayerTypes: true,
    mixer: compressedAttention,
    feedForward: (layer) => expertBlocks(layer, layer.config.size('moe_intermediate_size')),
  },
  dots1: {},
  ernie4_5_moe: { feedForward: ernieFeedForward },
  exaone_moe: { fullEvery: 4 },
  flex_olmo: {},
  glm4_moe: {},
  glm4_moe_lite: { denseLayers: 1 },
  glm4v_moe_text: {},
  glm_moe_dsa: {
    mixer: (layer) => {
      const { config, index } = layer;
      const place = Math.max(0, index - (config.extra('index_skip_topk_offset') ?? 2) + 1);
      return indexedAttention(layer, place % (config.extra('index_topk_freq') || 1) === 0);
    },
  },
  gpt_oss: { fullEvery: 2 },
  granitemoe: {},
  granitemoe_swa: { fullEvery: 4, fullFirst: true },
  granitemoeshared: {},
  hunyuan_v1_moe: { feedForward: (layer) => expertBlocks(layer, layer.config.size('intermediate_size')) },
  hy_v3: { denseLayers: 1 },
  hy_v4: {
    denseLayers: 1,
    mixer: (layer) => withOutputGate(layer.config, indexedAttention(layer, layer.index === 0 || layer.index % 4 === 1)),
  },
  inkling_text: {
    fullEvery: 6,
    mixer: inklingAttention,
    feedForward: withDenseWidth('dense_intermediate_size', 'dense_mlp_idx'),
  },
  laguna: { denseLayers: 1, fullEvery: 1, mixer: lagunaAttention },
  llama4_text: { fullEvery: 4, feedForward: llama4FeedForward },
  mellum: { fullEvery: 1 },
  mimo_v2_flash: {
    denseLayers: 1,
    fullEvery: 6,
    mixer: (given) => {
      const layer = { ...given, isFull: given.isFull || (given.index === 0 && !given.config.list('layer_types')) };
      const kvHeads = headsOf(layer).kvHeads * (layer.isFull ? 1 : 2);
      return usualAttention(layer, { kvHeads, valueSize: layer.config.size('v_head_dim') });
    },
  },
  minimax_m2: {},
  minimax_m3_vl_text: {
    feedForward: (layer) => {
      const { config, index } = layer;
      const isSparse = config.list('moe_layer_freq')?.[index] ?? hasExperts(layer);
      return isSparse ? expertBlocks(layer) : denseBlock(layer, config.size('dense_intermediate_size'));
    },
  },
  mistral4: {},
  mixtral: {},
  olmoe: {},
  phimoe: {},
  qwen2_moe: {
    mixer: (layer) => {
      const { config, index } = layer;
      const slides = config.flag('use_sliding_window') && index % 2 === 0 && index < config.size('max_window_layers');
      return usualAttention(config.list('layer_types') ? layer : { ...layer, isFull: !slides });
    },
  },
  qwen3_moe: {},
  qwen3_vl_moe_text: {},
  solar_open: {},
  zaya: {
    fullEvery: 1,
    mixer: (layer) => {
      const { config, hiddenSize } = layer;
      const block = usualAttention(layer);
      const routerSize = config.size('router_hidden_size');
      return withMatrices(
        block,
        [(block.heads + block.kvHeads) * block.keySize, block.keySize * config.size('cca_time1')],
        [hiddenSize + 2 * routerSize, routerSize],
      );
    },
  },
};
