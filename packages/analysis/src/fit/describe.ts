import { API_LABELS, formatBytes, formatNumber, type LanguageModel, type Task, type Workload } from '@tare/schema';
import { isReal } from './fft.ts';
import { storedWeightsOf } from './model/weights.ts';
import type { TermName } from './terms.ts';
import type { Limit } from './verdict.ts';

export const TERM_LABELS: Record<TermName, string> = {
  arrays: 'arrays',
  halos: 'halos',
  rounding: 'rounding',
  'model-weights': 'model weights',
  'model-cache': 'attention cache',
  'model-adapters': 'adapters',
  'model-optimizer': 'optimizer state',
  'model-gradients': 'gradients',
  'model-activations': 'activations',
  'model-logits': 'logits',
  'model-gathered': 'gathered layers',
  'model-allocator': "allocator's cache",
  'model-runtime': 'model runtime',
  collectives: 'collective library',
  'server-reserve': "outside the server's fraction",
  context: 'further contexts',
  'local-memory': 'local memory',
  'fft-transpose': 'FFT transpose',
  'fft-workspace': 'FFT work area',
};

export const TASK_LABELS: Record<Task, string> = {
  infer: 'inference',
  serve: 'serving',
  train: 'full training',
  lora: 'LoRA',
  qlora: 'QLoRA',
};

export const LIMIT_LABELS: Record<Limit, string> = {
  capacity: 'capacity',
  'largest-allocation': 'largest allocation',
  context: 'contexts',
  'local-memory': 'local memory',
  'fft-workspace': 'FFT work area',
};

export function formatGrid(grid: number[]): string {
  return grid.join(' × ');
}

function describeModel(model: LanguageModel): unknown[] {
  const { name, parameters, precision, task, loraRank, optimizer, cachePrecision, memoryFraction } = model;
  const stored = storedWeightsOf(model);
  const loadedAs = task === 'qlora' ? 'NF4' : precision;
  const form = stored && stored.format !== 'safetensors' ? stored.format : loadedAs;
  return [
    name,
    `${formatNumber(parameters / 1e9, 2)}B parameters in ${form}`,
    task && TASK_LABELS[task],
    loraRank && `rank ${loraRank}`,
    optimizer,
    model.checkpointing && 'checkpointing',
    model.mixedPrecision && 'mixed precision',
    cachePrecision && `cache in ${cachePrecision}`,
    memoryFraction && `${formatNumber(100 * memoryFraction, 1)}% of the card`,
    `${formatNumber(model.batch)} × ${formatNumber(model.contextLength)} tokens (an estimate)`,
  ];
}

/** A workload in one line. */
export function describeWorkload(workload: Workload): string {
  const { grid, arrays, fft, model, localBytesPerThread, processes, api, cards = 1 } = workload;
  const parts = [
    grid && `grid ${formatGrid(grid)}`,
    ...arrays.map(({ count, type, size = 0 }) => `${formatNumber(count)} × ${type ?? formatBytes(size)}`),
    fft && `${fft.type} ${isReal(fft) ? 'real-to-complex ' : ''}FFT${fft.shape ? ` of ${formatGrid(fft.shape)}` : ''}`,
    ...(model ? describeModel(model) : []),
    localBytesPerThread > 0 && `${formatBytes(localBytesPerThread)} a thread`,
    processes > 1 && `${formatNumber(processes)} processes`,
    cards !== 1 && `over ${cards === 'auto' ? 'the fewest' : formatNumber(cards)} cards`,
    api && API_LABELS[api],
  ];
  return parts.filter(Boolean).join(', ');
}
