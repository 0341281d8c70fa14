import { InputError, messageOf } from '../errors.ts';
import { type Architecture, readArchitecture } from '../model/architecture.ts';
import { isMapping, type Mapping } from '../model/config.ts';
import type { Precision } from '../model/precision.ts';
import { quantisedBytes, readQuantisation } from '../model/quantisation.ts';
import { type ModelShape, parameterCountOf, sumOverBlocks } from '../model/shape.ts';
import type { LanguageModel } from './model.ts';

export function isModelConfig(value: unknown): value is Mapping {
  return isMapping(value) && ['model_type', 'architectures', 'num_hidden_layers'].some((key) => key in value);
}

export function parseConfig(text: string): Mapping {
  try {
    // Python writes these, and JSON has no word for them.
    const value: unknown = JSON.parse(text.replace(/-?\bInfinity\b|\bNaN\b/g, 'null'));
    return isMapping(value) ? value : {};
  } catch (error) {
    throw new InputError(`the config is not JSON (${messageOf(error)}).`);
  }
}

export type CacheShape = Pick<LanguageModel, 'layers' | 'kvHeads' | 'headSize' | 'slidingWindow'>;

/** The four figures that sum up a cache. Where layers differ, they are the first layer's. */
export function cacheShapeOf(shape: ModelShape): CacheShape {
  const caching = shape.layers
    .flatMap(({ blocks }) => blocks)
    .flatMap((block) => (block.kind === 'attention' && !block.borrowsCache ? block : []));
  const [first] = caching;
  if (!first) return {};
  const { kvHeads, keySize, valueSize, latentSize } = first;
  const slidingWindow = caching.find(({ window }) => window)?.window;
  return {
    layers: sumOverBlocks(shape, (block) => Number(block.kind === 'attention' && !block.borrowsCache)),
    kvHeads: latentSize ? 1 : kvHeads,
    headSize: Math.ceil((latentSize ?? keySize + valueSize) / 2),
    ...(slidingWindow && { slidingWindow }),
  };
}

function textPartOf(whole: Mapping): Mapping {
  return { ...whole, ...[whole.text_config, whole.llm_config, whole.language_config].find(isMapping) };
}

/** The first of a figure's spellings that the config has. */
function figure(config: Mapping, ...keys: string[]): number | undefined {
  return keys.map((key) => config[key]).find((value): value is number => Number.isInteger(value) && Number(value) > 0);
}

/** The cache of an architecture that Tare does not know, where the usual keys say which layers keep one. */
function plainCacheShape(config: Mapping): CacheShape {
  const hiddenSize = figure(config, 'hidden_size', 'n_embd', 'n_embed', 'd_model');
  const heads = figure(config, 'num_attention_heads', 'n_head', 'n_heads', 'num_heads');
  const kinds = Array.isArray(config.layer_types) ? config.layer_types.map(String) : undefined;
  const isHybrid = Object.keys(config).some((key) => /mamba|ssm|^linear_|hybrid|block_configs|attn_config/.test(key));
  const layers = kinds
    ? kinds.filter((kind) => !/linear|mamba|conv/.test(kind)).length
    : !isHybrid && figure(config, 'num_hidden_layers', 'n_layer', 'n_layers', 'num_layers');
  if (!hiddenSize || !heads || !layers) return {};
  const slidingWindow = config.use_sliding_window === false ? undefined : figure(config, 'sliding_window');
  const latentSize = figure(config, 'kv_lora_rank');
  const kvHeads = figure(config, 'num_key_value_heads', 'num_kv_heads', 'multi_query_group_num');
  const cache = latentSize
    ? { kvHeads: 1, headSize: Math.ceil((latentSize + (figure(config, 'qk_rope_head_dim') ?? 0)) / 2) }
    : {
        kvHeads: kvHeads ?? (config.multi_query ? 1 : heads),
        headSize: figure(config, 'head_dim') ?? Math.ceil(hiddenSize / heads),
      };
  return { layers, ...cache, ...(slidingWindow && { slidingWindow }) };
}

/** A config that names no architecture, as people write by hand, is the usual decoder if it gives every size. */
function withPlainType(config: Mapping): Mapping {
  if (config.model_type !== undefined || config.architectures !== undefined) return config;
  if (config.n_embd !== undefined) return { ...config, model_type: 'gpt2' };
  const keys = ['hidden_size', 'num_hidden_layers', 'num_attention_heads', 'vocab_size'];
  const missing = keys.find((key) => !figure(config, key));
  if (missing) throw new InputError(`it has no model_type and no ${missing}`);
  return {
    tie_word_embeddings: true,
    intermediate_size: 4 * Number(config.hidden_size),
    ...config,
    model_type: 'mistral',
    sliding_window: config.sliding_window ?? null,
    num_key_value_heads: config.num_key_value_heads ?? null,
  };
}

/** Null where Tare cannot size the config and need not, since the parameters are given. */
function architectureOf(config: Mapping, given: Mapping): Architecture | null {
  try {
    return readArchitecture(withPlainType(config));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (given.parameters !== undefined) return null;
    throw new InputError(
      `this config cannot be sized: ${error.message}. Give its parameters as well, as in 27B, or give \`tare fit\` its weights: a safetensors folder, a GGUF file or a Hub id.`,
    );
  }
}

function plainPrecisionOf(config: Mapping): Precision {
  return (['float32', 'bfloat16'] as const).find((name) => name === (config.dtype ?? config.torch_dtype)) ?? 'float16';
}

/** Reads a Hugging Face `config.json`. What `given` holds comes before what the config says. */
export function modelFromConfig(config: Mapping, given: Mapping): Mapping {
  const architecture = architectureOf(config, given);
  const quantisation = readQuantisation(config);
  if (quantisation === null && !given.precision) {
    throw new InputError(
      'the config is quantised in a way that Tare does not know. Give a precision as well, or give `tare fit` its weights.',
    );
  }
  const precision = quantisation?.precision ?? plainPrecisionOf(textPartOf(config));
  if (!architecture) return { precision, ...plainCacheShape(textPartOf(config)), ...given };

  const { shape, keys } = architecture;
  const model: Partial<LanguageModel> = { parameters: parameterCountOf(shape), precision, ...cacheShapeOf(shape) };
  if (quantisation) {
    const [leastSize, size] = quantisedBytes(shape, quantisation);
    model.weights = { format: quantisation.format, precision, size, leastSize };
  }
  return { ...model, architecture: keys, ...given };
}
