import { InputError } from '../errors.ts';
import type { Config } from './config.ts';

/** The parameters of a model's towers and projectors, given its whole config and the language model's width. */
type Towers = (config: Config, textSize: number) => number;

const widthOf = (tower: Config): number => tower.size('embed_dim', 'hidden_size');

/** Some classes give a side, and some a height and width. */
function sideOf(tower: Config, key: string): number {
  return Number(tower.list(key)?.[0] ?? tower.optional(key) ?? 0);
}

const GATED_TOWERS = [
  'pixtral',
  'qwen2_5_vl_vision',
  'gemma4_vision',
  'glm4v_vision',
  'glm4v_moe_vision',
  'Ovis2VisionConfig',
];

/** A vision transformer, with its patch and position embeddings. */
function encoder(tower: Config, givenInnerWidth?: number): number {
  const width = widthOf(tower);
  const innerWidth =
    givenInnerWidth ?? tower.optional('intermediate_size', 'mlp_dim') ?? width * tower.size('mlp_ratio');
  const headsWidth =
    tower.type === 'gemma4_vision' ? tower.size('num_attention_heads') * tower.size('head_dim') : width;
  const layer = width * (4 * headsWidth + (GATED_TOWERS.includes(tower.type) ? 3 : 2) * innerWidth);
  const patchSide = sideOf(tower, 'patch_size');
  const hasPositionTable = !['pixtral', 'minimax_m3_vl_vision'].includes(tower.type);
  const positions =
    tower.optional('num_position_embeddings', 'num_patches') ??
    (hasPositionTable ? Math.floor(sideOf(tower, 'image_size') / patchSide) ** 2 : 0);
  const hasPoolingHead = tower.type.startsWith('siglip') && tower.stated('vision_use_head') !== false;
  const layers = tower.size('depth', 'num_hidden_layers') + (tower.optional('num_global_layers') ?? 0);
  const patchValues = 3 * patchSide ** 2 * (tower.optional('temporal_patch_size') ?? 1);
  return (layers + Number(hasPoolingHead)) * layer + width * (patchValues + positions);
}

/** A tower, and two matrices from `merged` of its outputs to the language model's width. */
function projected(merged: (config: Config) => number = () => 1): Towers {
  return (config, textSize) => {
    const tower = config.part('vision_config');
    return encoder(tower) + (merged(config) * widthOf(tower) + textSize) * textSize;
  };
}

/** A tower, and one matrix. */
const linear: Towers = (config, textSize) =>
  encoder(config.part('vision_config')) + widthOf(config.part('vision_config')) * textSize;

const llava = projected(
  (config) => (config.list('vision_feature_layer') ?? config.list('vision_feature_layers'))?.length ?? 1,
);
const internVl = projected((config) => Math.floor(1 / config.size('downsample_ratio')) ** 2);

const qwen: Towers = (config) => {
  const tower = config.part('vision_config');
  const mergedSize = widthOf(tower) * tower.size('spatial_merge_size') ** 2;
  const deepMergers = tower.declares('deepstack_visual_indexes') ? tower.list('deepstack_visual_indexes')?.length : 0;
  const merger = mergedSize * (mergedSize + tower.size('out_hidden_size', 'hidden_size'));
  return encoder(tower) + (1 + (deepMergers ?? 0)) * merger;
};

const glm: Towers = (config) => {
  const tower = config.part('vision_config');
  const outputSize = tower.size('out_hidden_size');
  const mergedSize = widthOf(tower) * tower.size('spatial_merge_size') ** 2;
  return encoder(tower, outputSize) + outputSize * (mergedSize + outputSize + 3 * tower.size('intermediate_size'));
};

/** A tower, and a block that takes `merged` of its outputs through an inner width. */
function throughInner(config: Config, textSize: number, merged: number, innerWidth: number, kept = 1): number {
  const tower = config.part('vision_config');
  return encoder(tower) + innerWidth * (merged * widthOf(tower) + kept * textSize);
}

function cohere(config: Config, textSize: number, innerWidth = config.size('alignment_intermediate_size')): number {
  return throughInner(config, textSize, config.size('downsample_factor') ** 2, innerWidth, 0.5);
}

const idefics: Towers = (config, textSize) =>
  encoder(config.part('vision_config')) +
  widthOf(config.part('vision_config')) * config.size('scale_factor') ** 2 * textSize;

const gemma4: Towers = (config, textSize) => {
  const vision = config.optionalPart('vision_config');
  const audio = config.optionalPart('audio_config');
  const visionParameters = vision
    ? encoder(vision) + widthOf(vision) * (2 * vision.size('position_embedding_size') + textSize)
    : 0;
  if (!audio) return visionParameters;
  // A conformer layer: two feed-forward blocks of four widths, five attention matrices and a gated convolution.
  const conformer = 24 * widthOf(audio) ** 2 * audio.size('num_hidden_layers');
  return visionParameters + conformer + audio.size('output_proj_dims') * (widthOf(audio) + textSize);
};

/** The FastViT tower that timm builds as fastvit_mci3. */
const FASTVIT_PARAMETERS = 125e6;

export const TOWERS: Record<string, Towers> = {
  aya_vision: (config, textSize) =>
    cohere(config, textSize, config.optional('alignment_intermediate_size') ?? textSize),
  cohere2_vision: cohere,
  cosmos3_edge: (config, textSize) =>
    throughInner(
      config,
      textSize,
      config.part('vision_config').size('spatial_merge_size') ** 2,
      config.size('projector_hidden_size'),
    ),
  cosmos3_omni: qwen,
  deepseek_vl: projected(),
  deepseek_vl_hybrid: (config, textSize) =>
    projected()(config, textSize) + encoder(config.part('high_res_vision_config')),
  fast_vlm: (config, textSize) => {
    const tower = config.part('vision_config');
    if (tower.stated('architecture') !== 'fastvit_mci3') throw new InputError('its vision tower is not fastvit_mci3');
    return FASTVIT_PARAMETERS + ((tower.extra('hidden_size') ?? 0) + textSize) * textSize;
  },
  gemma3: linear,
  gemma4,
  gemma4_unified: (config, textSize) => {
    const vision = config.optionalPart('vision_config');
    const audio = config.optionalPart('audio_config');
    const audioParameters = (audio?.size('audio_embed_dim') ?? 0) * textSize;
    if (!vision) return audioParameters;
    const patchValues = 3 * (vision.size('patch_size') * vision.size('pooling_kernel_size')) ** 2;
    return audioParameters + vision.size('mm_embed_dim') * (patchValues + 2 * vision.size('mm_posemb_size') + textSize);
  },
  glm46v: glm,
  glm4v: glm,
  glm4v_moe: glm,
  glmga: glm,
  idefics3: idefics,
  internvl: internVl,
  kimi_k25: (config, textSize) => throughInner(config, textSize, 4, 4 * widthOf(config.part('vision_config'))),
  lfm2_vl: (config, textSize) =>
    throughInner(config, textSize, config.size('downsample_factor') ** 2, config.size('projector_hidden_size')),
  llama4: (config, textSize) => {
    const tower = config.part('vision_config');
    const adapter =
      tower.size('projector_input_dim') * (tower.size('intermediate_size') + tower.size('projector_output_dim'));
    return encoder(tower) + adapter + tower.size('vision_output_dim') * textSize;
  },
  llava,
  llava_next: llava,
  llava_next_video: llava,
  llava_onevision: llava,
  minimax_m3_vl: (config, textSize) => {
    const innerWidth = config.size('projector_hidden_size');
    const merged = config.part('vision_config').size('spatial_merge_size') ** 2;
    return throughInner(config, textSize, 1, innerWidth) + innerWidth * textSize * (merged + 1);
  },
  mistral3: (config, textSize) =>
    llava(config, textSize) + (widthOf(config.part('vision_config')) * config.size('spatial_merge_size')) ** 2,
  mllama: (config, textSize) => {
    const tower = config.part('vision_config');
    const patches = (tower.size('image_size') / tower.size('patch_size')) ** 2;
    const ratios = (tower.list('supported_aspect_ratios')?.length ?? 8) + 1;
    const tiles = ratios * tower.size('max_num_tiles') * patches * widthOf(tower);
    return encoder(tower) + tiles + tower.size('vision_output_dim') * textSize;
  },
  ovis2: (config, textSize) => {
    const tower = config.part('vision_config');
    const mergedSize = widthOf(tower) * tower.size('hidden_stride') ** 2;
    if (!config.flag('tie_word_embeddings') && config.size('hidden_size') !== textSize) {
      throw new InputError('its hidden_size is not that of its text_config');
    }
    return encoder(tower) + tower.size('vocab_size') * (mergedSize + config.size('hidden_size'));
  },
  paligemma: linear,
  qianfan_ocr: internVl,
  qwen2_5_vl: qwen,
  qwen2_vl: qwen,
  qwen3_5: qwen,
  qwen3_5_moe: qwen,
  qwen3_vl: qwen,
  qwen3_vl_moe: qwen,
  shieldgemma2: linear,
  smolvlm: idefics,
  video_llama_3: projected(),
  video_llava: (config, textSize) => llava(config, textSize) + encoder(config.part('vision_config')),
  vipllava: llava,
};
