import { isMapping, type Mapping } from './config.ts';
import type { Precision } from './precision.ts';
import {
  type Block,
  blockParameters,
  layerCountOf,
  type ModelShape,
  parameterCountOf,
  sumOverBlocks,
} from './shape.ts';

type Span = [low: number, high: number];

export interface Quantisation {
  format: string;
  precision: Precision;
  /** For each weight that is quantised, with its share of the scales. */
  bits: Span;
  /** The names or patterns of the modules that stay in 16 bits. Undefined where the config is silent. */
  kept?: string[];
  /** Whether the embeddings and towers are quantised too. */
  scope?: 'experts' | 'all';
}

/** The nearest precision, for a format that may have any number of bits. */
export function precisionOfBits(bits: number): Precision {
  return bits < 6 ? 'int4' : 'int8';
}

function textsOf(...lists: unknown[]): string[] | undefined {
  const given = lists.filter(Array.isArray);
  return given.length > 0 ? given.flat().map((entry) => String(entry).slice(0, 200)) : undefined;
}

type Format = Pick<Quantisation, 'precision' | 'bits' | 'scope'>;

const FLOAT8: Format = { precision: 'float8', bits: [8, 8.05] };
/** One 8-bit scale for 16 weights, and for 32. */
const NVFP4: Format = { precision: 'int4', bits: [4.5, 4.5] };
const MXFP4: Format = { precision: 'int4', bits: [4.25, 4.25] };

/** Each group of weights has a 16-bit scale, and may have a zero point. */
function grouped(bits: unknown, groupSize: unknown): Format | null {
  if (typeof bits !== 'number' || bits < 1 || bits > 8) return null;
  const size = typeof groupSize === 'number' && groupSize > 0 ? groupSize : Infinity;
  return { precision: precisionOfBits(bits), bits: [bits + 16 / size, bits + 0.02 + (16 + bits) / size] };
}

/** compressed-tensors and ModelOpt describe each group of layers alike. */
function formatOfGroups(groups: unknown): Format | null {
  const formats = Object.values(isMapping(groups) ? groups : {}).map((group) => {
    const {
      num_bits: bits,
      type,
      group_size: size,
    } = isMapping(group) && isMapping(group.weights) ? group.weights : ({} as Mapping);
    if (type !== 'float') return grouped(bits, size);
    if (bits === 4) return size === 32 ? MXFP4 : NVFP4;
    return bits === 8 ? FLOAT8 : null;
  });
  const known = formats.filter((format) => format !== null).sort((a, b) => a.bits[0] - b.bits[0]);
  const least = known[0];
  const most = known.at(-1);
  return least && most && known.length === formats.length ? { ...least, bits: [least.bits[0], most.bits[1]] } : null;
}

function formatOf(method: string, given: Mapping): Format | null {
  if (given.load_in_4bit || given._load_in_4bit) {
    // A 32-bit scale for 64 weights, or an 8-bit one that has scales of its own.
    const bits = given.bnb_4bit_use_double_quant ? 4.127 : 4.5;
    return { precision: 'int4', bits: [bits, bits] };
  }
  if (given.load_in_8bit || given._load_in_8bit) return { precision: 'int8', bits: [8, 8.05] };
  if (['gptq', 'awq', 'auto-round'].includes(method))
    return grouped(given.bits ?? given.w_bit, given.group_size ?? 128);
  if (method === 'mxfp4') return { ...MXFP4, scope: 'experts' };
  if (method === 'mlx') {
    const bits = Number(given.bits) + 32 / Number(given.group_size);
    return bits > 0 && bits < 16 ? { precision: precisionOfBits(bits), bits: [bits - 0.25, bits], scope: 'all' } : null;
  }
  if (given.config_groups) return formatOfGroups(given.config_groups);
  const algorithm = String(given.quant_algo ?? method).toLowerCase();
  if (algorithm.includes('fp8')) return FLOAT8;
  return algorithm.includes('nvfp4') ? NVFP4 : null;
}

/** Undefined for a config that is not quantised, and null for one that is, in a way that Tare does not know. */
export function readQuantisation(config: Mapping): Quantisation | null | undefined {
  const text = isMapping(config.text_config) ? config.text_config : {};
  const given = [config.quantization_config, text.quantization_config, config.quantization].find(isMapping);
  if (!given) return undefined;
  const method = String(given.quant_method ?? (config.quantization ? 'mlx' : 'quantised')).toLowerCase();
  const format = formatOf(method, given);
  const kept = textsOf(
    given.ignore,
    given.modules_to_not_convert,
    given.exclude_modules,
    given.llm_int8_skip_modules,
    given.ignored_layers,
  );
  // ModelOpt keeps the list in a file of its own, and often leaves attention in 16 bits.
  const unlisted = method === 'modelopt' ? undefined : [];
  return format && { ...format, format: String(given.quant_algo ?? method).slice(0, 40), kept: kept ?? unlisted };
}

const PART_NAMES: Record<Block['kind'], RegExp> = {
  attention: /(^|[.*:])(self_attn|attn|attention)\b|\b[qkvo]_proj/,
  recurrence: /linear_attn|mamba|mixer/,
  'feed-forward': /shared_(expert|mlp)|(mlp|feed_forward)(\W*$|\W+\W?(gate_proj|up_proj|down_proj|gate_up|gate\|))/,
  experts: /(^|[.*:])experts/,
};
const NEVER_QUANTISED = /norm|vision|visual|audio|projector|mtp|router|gate\W*$|conv1d/;
const WHOLE_LAYER = /layers\W+\d+\W*$/;
const WHOLE_BLOCK = /(attn|attention|mamba|experts?)\W*$/;

/** The least and the most of a kind of block that a list of module names may leave in 16 bits. */
function keptShare(kind: Block['kind'], kept: string[] | undefined, layers: number): Span {
  if (!kept) return [0, kind === 'experts' || kind === 'feed-forward' ? 0 : 1];
  const named = kept.filter(
    (name) => !NEVER_QUANTISED.test(name) && (PART_NAMES[kind].test(name) || WHOLE_LAYER.test(name)),
  );
  const shareOf = (names: string[]): number => {
    const places = new Set(names.map((name) => /layers\W+(\d+)/.exec(name)?.[1]));
    return places.has(undefined) ? 1 : Math.min(1, places.size / layers);
  };
  return [shareOf(named.filter((name) => WHOLE_BLOCK.test(name) || WHOLE_LAYER.test(name))), shareOf(named)];
}

export function quantisedBytes(shape: ModelShape, { bits, kept, scope }: Quantisation): Span {
  const all = parameterCountOf(shape);
  const bytesAt = (end: 0 | 1): number => {
    let quantised = 0;
    for (const kind of Object.keys(PART_NAMES) as Block['kind'][]) {
      if (scope === 'experts' && kind !== 'experts') continue;
      const layers = sumOverBlocks(shape, (block) => Number(block.kind === kind));
      const parameters = sumOverBlocks(shape, (block) => (block.kind === kind ? blockParameters(block) : 0));
      quantised += parameters * (1 - keptShare(kind, kept, layers || layerCountOf(shape))[end]);
    }
    if (scope === 'all') quantised = all - shape.towerParameters;
    // Most checkpoints leave their towers in 16 bits, and not all say so.
    if (end === 0 && scope !== 'experts') quantised += shape.towerParameters;
    return Math.round((quantised * bits[end] + (all - quantised) * 16) / 8);
  };
  return [bytesAt(0), bytesAt(1)];
}
