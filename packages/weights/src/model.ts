import { downloadFile } from '@huggingface/hub';
import {
  decodeText,
  InputError,
  type LanguageModel,
  modelFromConfig,
  type Precision,
  parameterCountOf,
  parseConfig,
  shapeOf,
} from '@tare/schema';
import { readGguf } from './gguf.ts';
import type { Repository } from './repository.ts';
import { readSafetensors } from './safetensors.ts';

type Mapping = Record<string, unknown>;

const MAX_CONFIG_BYTES = 10e6;
const MAX_LISTED_FILES = 12;
/** A GGUF file's metadata is trusted to give its architecture only if that comes to the tensors that it holds. */
const GGUF_COUNT_TOLERANCE = 0.05;

async function readConfig({ repo, hubUrl, fetch }: Repository): Promise<Mapping | null> {
  const file = await downloadFile({ repo, hubUrl, fetch, path: 'config.json' });
  return file && parseConfig(decodeText(await file.slice(0, MAX_CONFIG_BYTES).arrayBuffer()));
}

async function modelOfGguf(repository: Repository, path: string): Promise<Mapping> {
  const { parameters, weights, config } = await readGguf(repository, path);
  const given = { parameters, precision: weights.precision, weights };
  const { architecture, ...model }: Partial<LanguageModel> = modelFromConfig(config, given);
  const isConfirmed =
    architecture && Math.abs(parameterCountOf(shapeOf(architecture)) / parameters - 1) < GGUF_COUNT_TOLERANCE;
  return isConfirmed ? { ...model, architecture } : model;
}

async function modelOfSafetensors(repository: Repository, path: string): Promise<Mapping> {
  if (/(^|\/)adapter_model\./.test(path)) throw new InputError('this is an adapter. Give the model that it adapts.');
  const config = await readConfig(repository);
  const { parameters, bytes, precision: storedPrecision } = await readSafetensors(repository, path);
  const described: Partial<LanguageModel> = config
    ? modelFromConfig(config, { parameters, precision: storedPrecision })
    : {};
  const { architecture, weights: quantised } = described;
  const precision: Precision = quantised?.precision ?? storedPrecision;
  return {
    ...described,
    // Packed weights and their scales blur a header's count.
    parameters: architecture && quantised ? parameterCountOf(shapeOf(architecture)) : parameters,
    precision,
    weights: { format: quantised?.format ?? 'safetensors', precision, size: bytes },
  };
}

export function modelOfFile(repository: Repository, path: string): Promise<Mapping> {
  return /\.gguf$/i.test(path) ? modelOfGguf(repository, path) : modelOfSafetensors(repository, path);
}

function onlyOne(files: string[], advice: string): string | undefined {
  if (files.length <= 1) return files[0];
  const more = files.length > MAX_LISTED_FILES ? ` and ${files.length - MAX_LISTED_FILES} more` : '';
  throw new InputError(`it holds several models: ${files.slice(0, MAX_LISTED_FILES).join(', ')}${more}. ${advice}`);
}

const isLaterShard = (file: string): boolean => /-(?!0+1-)\d+-of-\d+\.\w+$/.test(file);

/** The weights that transformers would load, else the one GGUF model with `tag` in its name, else the config alone. */
export async function modelOfRepository(repository: Repository, given: Mapping, tag = ''): Promise<Mapping> {
  const { repo, hubUrl, fetch } = repository;
  for (const path of tag ? [] : ['model.safetensors', 'model.safetensors.index.json']) {
    if (await downloadFile({ repo, hubUrl, fetch, path })) return modelOfFile(repository, path);
  }
  const files = (await repository.list()).filter((file) => !isLaterShard(file)).sort();
  const ggufs = files.filter(
    (file) => /\.gguf$/i.test(file) && !/mmproj/i.test(file) && file.toLowerCase().includes(tag.toLowerCase()),
  );
  const path =
    onlyOne(ggufs, 'Name one file, or add its quantisation to a Hub id, as in :Q4_K_M.') ??
    onlyOne(tag ? [] : files.filter((file) => /^[^/]*\.safetensors$/.test(file)), 'Name one file.');
  if (path) return modelOfFile(repository, path);
  if (tag) throw new InputError(`it has no GGUF file with ${tag} in its name.`);
  const config = await readConfig(repository);
  if (config) return modelFromConfig(config, given);
  throw new InputError('it holds no safetensors, no GGUF file and no config.json.');
}
