import type { Config } from './config.ts';
import type { Attention, Experts, FeedForward, Matrix, Recurrence } from './shape.ts';

export interface Heads {
  heads: number;
  kvHeads: number;
  keySize: number;
  valueSize?: number;
}

export const hiddenSizeOf = (config: Config): number => config.size('hidden_size', 'd_model');

export function attention(hiddenSize: number, { heads, kvHeads, keySize, valueSize = keySize }: Heads): Attention {
  const matrices: Matrix[] = [
    [hiddenSize, heads * keySize],
    [hiddenSize, kvHeads * keySize],
    [hiddenSize, kvHeads * valueSize],
    [heads * valueSize, hiddenSize],
  ];
  return { kind: 'attention', matrices, heads, kvHeads, keySize, valueSize };
}

export function withMatrices<Part extends { matrices: Matrix[] }>(block: Part, ...more: Matrix[]): Part {
  return { ...block, matrices: [...block.matrices, ...more] };
}

/** A gate on the attention's output, as wide as the heads. */
export function withOutputGate(config: Config, block: Attention): Attention {
  return withMatrices(block, [hiddenSizeOf(config), block.heads * block.valueSize]);
}

export function latentAttention(config: Config): Attention {
  const hiddenSize = hiddenSizeOf(config);
  const heads = config.size('num_attention_heads');
  const rank = config.size('kv_lora_rank');
  const queryRank = config.optional('q_lora_rank');
  const plainSize = config.size('qk_nope_head_dim');
  const rotarySize = config.size('qk_rope_head_dim');
  const keySize = plainSize + rotarySize;
  const valueSize = config.optional('v_head_dim') ?? Math.floor(hiddenSize / heads);
  const matrices: Matrix[] = [
    [queryRank || hiddenSize, heads * keySize],
    [hiddenSize, rank + rotarySize],
    [rank, heads * (plainSize + valueSize)],
    [heads * valueSize, hiddenSize],
  ];
  if (queryRank) matrices.push([hiddenSize, queryRank]);
  return { kind: 'attention', matrices, heads, kvHeads: heads, keySize, valueSize, latentSize: rank + rotarySize };
}

/** Sparse attention picks its tokens with a small attention of its own, whose key is cached too. */
export function withIndexer(config: Config, block: Attention): Attention {
  const heads = config.size('index_n_heads');
  const headSize = config.size('index_head_dim');
  const indexed = withMatrices(
    block,
    [config.size('q_lora_rank'), heads * headSize],
    [hiddenSizeOf(config), headSize + heads],
  );
  return { ...indexed, latentSize: (block.latentSize ?? 0) + headSize };
}

export function feedForward(hiddenSize: number, width: number, gated: boolean): FeedForward {
  const up: Matrix = [hiddenSize, width];
  return { kind: 'feed-forward', matrices: [...(gated ? [up, up] : [up]), [width, hiddenSize]], width, gated };
}

export function experts({ matrices, width }: FeedForward, count: number, active: number): Experts {
  return { kind: 'experts', matrices, width, count, active };
}

function recurrence(hiddenSize: number, width: number, projectedSize: number, stateValues: number): Recurrence {
  const matrices: Matrix[] = [
    [hiddenSize, projectedSize],
    [width, hiddenSize],
  ];
  return { kind: 'recurrence', matrices, width, stateValues };
}

export function gatedDeltaNet(config: Config): Recurrence {
  const keyHeads = config.optional('linear_num_key_heads') ?? config.size('num_attention_heads');
  const valueHeads = config.optional('linear_num_value_heads') ?? config.size('num_attention_heads');
  const keySize = config.optional('linear_key_head_dim') ?? Math.floor((0.75 * hiddenSizeOf(config)) / keyHeads);
  const width = valueHeads * (config.optional('linear_value_head_dim') ?? 2 * keySize);
  const convolved = 2 * keyHeads * keySize + width;
  const stateValues = width * keySize + convolved * (config.size('linear_conv_kernel_dim') - 1);
  return recurrence(hiddenSizeOf(config), width, convolved + width + 2 * valueHeads, stateValues);
}

/** Linear attention whose state is a square for each head, with `projections` inputs as wide as all the heads. */
export function linearAttention(config: Config, heads: number, headSize: number, projections: number): Recurrence {
  const width = heads * headSize;
  return recurrence(hiddenSizeOf(config), width, projections * width, width * headSize);
}

export function mamba(config: Config): Recurrence {
  const hiddenSize = hiddenSizeOf(config);
  const width = config.size('mamba_expand', 'expand') * hiddenSize;
  const stateSize = config.size('mamba_d_state', 'state_size');
  const stated = config.value('mamba_dt_rank', 'time_step_rank');
  const stepRank = stated === 'auto' ? Math.ceil(hiddenSize / 16) : config.size('mamba_dt_rank', 'time_step_rank');
  const stateValues = width * (stateSize + config.size('mamba_d_conv', 'conv_kernel'));
  const block = { ...recurrence(hiddenSize, width, 2 * width, stateValues), scanValues: 3 * width * stateSize };
  return withMatrices(block, [width, stepRank + 3 * stateSize], [stepRank, width]);
}

export function mamba2(config: Config, givenWidth?: number): Recurrence {
  const hiddenSize = hiddenSizeOf(config);
  const width = givenWidth ?? config.size('mamba_expand', 'expand') * hiddenSize;
  const stateSize = config.size('mamba_d_state', 'ssm_state_size', 'state_size');
  const convolved = width + 2 * config.size('mamba_n_groups', 'n_groups') * stateSize;
  const heads = config.size('mamba_n_heads', 'mamba_num_heads', 'num_heads');
  const stateValues = width * stateSize + convolved * (config.size('mamba_d_conv', 'conv_kernel') - 1);
  const scanValues = config.size('mamba_chunk_size', 'chunk_size') * Math.max(heads * stateSize, width);
  return { ...recurrence(hiddenSize, width, width + convolved + heads, stateValues), scanValues };
}

export function shortConvolution(config: Config): Recurrence {
  const hiddenSize = hiddenSizeOf(config);
  return recurrence(hiddenSize, hiddenSize, 3 * hiddenSize, hiddenSize * config.size('conv_L_cache'));
}
