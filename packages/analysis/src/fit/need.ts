import { GiB, MiB, splitOf, type Workload } from '@tare/schema';
import type { CardMemory } from './card-memory.ts';
import { dataBytes, type Fft, fftCost } from './fft.ts';
import { modelNeed } from './model/need.ts';
import { isLargeCard, serverReserveBytes } from './model/serving.ts';
import { contextCost, localMemoryCost, roundingCost, stepBytesOf } from './overheads.ts';
import { type ByteRange, between, exactly, times } from './range.ts';
import { bytesOf, sizedArrays, slabShareOf } from './slabs.ts';
import { TERM_NAMES, type Term, type TermName } from './terms.ts';

export interface Need {
  terms: Term[];
  /** The two that must each fit one allocation. */
  largestArrayBytes: number;
  fftWorkArea: ByteRange;
}

/** One process's arrays, before rounding, and before they are spread over any cards. */
export function arrayBytesOf(workload: Workload): number {
  return bytesOf(sizedArrays(workload));
}

export function fftOf({ fft, grid = [] }: Workload): Fft | null {
  return fft ? { type: fft.type, shape: fft.shape ?? grid } : null;
}

const NOTHING = exactly(0);

/** NCCL's buffers, as vLLM's logs show them: it opens many more channels between large cards, which have NVLink. */
const COLLECTIVE_BYTES = { least: 128 * MiB, small: 640 * MiB, large: 1.9 * GiB };

function collectiveCost({ model, grid, fft }: Workload, isLarge: boolean): ByteRange {
  const mostBytes = Math.ceil(isLarge ? COLLECTIVE_BYTES.large : COLLECTIVE_BYTES.small);
  if (fft || (model && splitOf(model) !== 'layers')) return between(COLLECTIVE_BYTES.least, mostBytes);
  // Neighbours only pass planes or activations along, and transformers does that with plain copies.
  return grid || !model || model.task === 'serve' ? between(0, COLLECTIVE_BYTES.small) : NOTHING;
}

/** A transpose receives a slab of the data, and some libraries pack another to send. */
function transposeCost(fft: Fft, share: number): ByteRange {
  return times(between(1, 2), Math.ceil(dataBytes(fft) * share));
}

/** The need of a job on the fullest of `cards` like cards. */
export function needOn(workload: Workload, cardMemory: CardMemory, cards = 1): Need {
  const { processes, localBytesPerThread, model } = workload;
  const arrays = sizedArrays(workload, cards);
  const haloBytes = bytesOf(arrays, 'haloBytes');
  const transform = fftOf(workload);
  const share = transform ? slabShareOf(transform.shape, cards) : 1;
  const fft = transform && fftCost(transform, cardMemory, stepBytesOf(cardMemory), share);
  const isLarge = isLargeCard(cardMemory.usable.lowBytes + cardMemory.context.lowBytes);

  // Terms are added in the order of TERM_NAMES.
  const terms: Term[] = [];
  const add = (name: TermName, { lowBytes, highBytes }: ByteRange, copies: number): void => {
    if (highBytes * copies > 0) terms.push({ name, lowBytes: lowBytes * copies, highBytes: highBytes * copies });
  };
  add('arrays', exactly(bytesOf(arrays) - haloBytes), processes);
  add('halos', exactly(haloBytes), processes);
  add('rounding', roundingCost(arrays, cardMemory), processes);
  if (model) {
    const ranges = modelNeed(model, cards, isLarge);
    for (const name of TERM_NAMES) add(name, ranges[name] ?? NOTHING, processes);
  }
  if (cards > 1) add('collectives', collectiveCost(workload, isLarge), processes);
  if (model?.task === 'serve') {
    const reserve = serverReserveBytes(model.memoryFraction, cardMemory.usable.lowBytes, cardMemory.context.lowBytes);
    add('server-reserve', between(...reserve), 1);
  }
  add('context', contextCost(processes, cardMemory), 1);
  add('local-memory', localMemoryCost(localBytesPerThread, cardMemory), processes);
  if (transform && cards > 1) add('fft-transpose', transposeCost(transform, share), processes);
  if (fft) add('fft-workspace', fft.total, processes);
  return {
    terms,
    largestArrayBytes: arrays.reduce((most, { bytes, split }) => (split ? most : Math.max(most, bytes)), 0),
    fftWorkArea: fft?.workArea ?? NOTHING,
  };
}
