type Metadata = Record<string, unknown>;

/** The architectures of llama.cpp whose metadata gives all that transformers' config does. */
const MODEL_TYPES: Record<string, string> = {
  deepseek2: 'deepseek_v3',
  gemma: 'gemma',
  gemma2: 'gemma2',
  gemma3: 'gemma3_text',
  glm4moe: 'glm4_moe',
  'gpt-oss': 'gpt_oss',
  granite: 'granite',
  llama: 'llama',
  mistral3: 'ministral3',
  olmo2: 'olmo2',
  phi3: 'phi3',
  qwen2: 'qwen2',
  qwen3: 'qwen3',
  qwen35: 'qwen3_5_text',
  qwen35moe: 'qwen3_5_moe_text',
  qwen3moe: 'qwen3_moe',
  qwen3next: 'qwen3_next',
};

const CONFIG_KEYS: Record<string, string> = {
  hidden_size: 'embedding_length',
  intermediate_size: 'feed_forward_length',
  num_hidden_layers: 'block_count',
  num_attention_heads: 'attention.head_count',
  num_key_value_heads: 'attention.head_count_kv',
  head_dim: 'attention.key_length',
  sliding_window: 'attention.sliding_window',
  kv_lora_rank: 'attention.kv_lora_rank',
  qk_rope_head_dim: 'rope.dimension_count',
  num_experts_per_tok: 'expert_used_count',
  first_k_dense_replace: 'leading_dense_block_count',
  full_attention_interval: 'full_attention_interval',
  linear_key_head_dim: 'ssm.state_size',
  linear_value_head_dim: 'ssm.state_size',
  linear_num_key_heads: 'ssm.group_count',
  linear_num_value_heads: 'ssm.time_step_rank',
};

/** A figure that differs between layers is a list, and its largest is taken. */
function figureOf(metadata: Metadata, key: string): number | undefined {
  const figures = [metadata[`${metadata['general.architecture']}.${key}`] ?? []].flat().map(Number);
  return figures.length > 0 ? figures.reduce((most, figure) => Math.max(most, figure)) : undefined;
}

function expertKeysOf(type: string, figure: (key: string) => number | undefined): Metadata {
  const count = figure('expert_count');
  const width = figure('expert_feed_forward_length');
  if (!count) return {};
  if (type === 'mixtral' || type === 'gpt_oss') return { num_local_experts: count };
  if (type.startsWith('qwen')) {
    const sharedWidth = type === 'qwen3_moe' ? undefined : figure('expert_shared_feed_forward_length');
    return { num_experts: count, moe_intermediate_size: width, shared_expert_intermediate_size: sharedWidth };
  }
  return { n_routed_experts: count, moe_intermediate_size: width, n_shared_experts: figure('expert_shared_count') };
}

/** The config.json that a GGUF file was converted from, as far as its metadata and tensors show it. */
export function configOfGguf(metadata: Metadata, tensors: Map<string, number[]>): Metadata {
  const figure = (key: string): number | undefined => figureOf(metadata, key);
  const name = String(metadata['general.architecture']);
  const type = name === 'llama' && figure('expert_count') ? 'mixtral' : (MODEL_TYPES[name] ?? `GGUF ${name}`);
  const config: Metadata = {
    model_type: type,
    ...Object.fromEntries(Object.entries(CONFIG_KEYS).map(([key, own]) => [key, figure(own)])),
    ...expertKeysOf(type, figure),
    vocab_size: tensors.get('token_embd.weight')?.[1],
    tie_word_embeddings: !tensors.has('output.weight'),
  };
  config.num_key_value_heads ??= config.num_attention_heads;
  if (config.kv_lora_rank) config.q_lora_rank = figure('attention.q_lora_rank') ?? null;
  if (!MODEL_TYPES[name]) {
    const has = (layer: number, ...parts: string[]): boolean =>
      parts.some((part) => tensors.has(`blk.${layer}.${part}.weight`));
    const attends = (layer: number): boolean =>
      has(layer, 'attn_k', 'attn_kv_a_mqa') || (has(layer, 'attn_qkv') && !has(layer, 'ssm_out'));
    const layers = Array.from(
      { length: Math.min(Number(config.num_hidden_layers) || 0, tensors.size) },
      (_, layer) => layer,
    );
    if (layers.some(attends))
      config.layer_types = layers.map((layer) => (attends(layer) ? 'full_attention' : 'linear_attention'));
  }
  return Object.fromEntries(Object.entries(config).filter(([, value]) => value !== undefined));
}
