import { formatBytes, formatNumber, MiB, type Split, splitOf, type Workload } from '@tare/schema';
import { dataBytes, isReal } from './fft.ts';
import { ALLOCATOR_SETTING } from './model/allocator.ts';
import { modelWarning } from './model/warnings.ts';
import { arrayBytesOf, fftOf } from './need.ts';
import { RECORDED_PEAK } from './recording.ts';
import { bytesOf, sizedArrays } from './slabs.ts';
import type { FitWarning } from './terms.ts';

/** The default on Linux and macOS. */
const HOST_STACK_BYTES = 8 * MiB;

/** What is true of the job on every card. */
export function workloadWarnings(workload: Workload): FitWarning[] {
  const warnings: FitWarning[] = [];
  const onStack = sizedArrays(workload).filter((array) => array.onHostStack);
  const stackBytes = bytesOf(onStack);
  if (stackBytes >= HOST_STACK_BYTES) {
    warnings.push({
      code: 'host-stack',
      message:
        `If this crashes at once, the GPU is not the problem: ${formatNumber(stackBytes)} bytes of local arrays overflow ` +
        `the host's usual 8 MiB stack (${formatNumber(HOST_STACK_BYTES)} bytes). Put them on the heap (malloc, ` +
        'std::vector), or raise the limit with ulimit -s. `tare doctor` shows the limit.',
    });
  }
  const fft = fftOf(workload);
  if (fft && dataBytes(fft) > arrayBytesOf(workload)) {
    warnings.push({
      code: 'fft-data',
      message:
        `The FFT transforms ${formatBytes(dataBytes(fft))} in place, which is more than all the arrays. Only its work ` +
        `area is counted, so list its data among the arrays${isReal(fft) ? ', with two more values in each row' : ''}.`,
    });
  }
  if (workload.arrays.some(({ name }) => name === RECORDED_PEAK)) {
    warnings.push({
      code: 'recorded-peak',
      message:
        "A recorded peak includes all that a framework's allocator had cached. In PyTorch that share is " +
        `\`torch.cuda.max_memory_reserved()\` less \`max_memory_allocated()\`, and ${ALLOCATOR_SETTING} cuts it. ` +
        '`tare try --smallest` finds how little the job can run in.',
    });
  }
  if (workload.model) warnings.push(modelWarning(workload.model));
  return warnings;
}

const SPLIT_WORDS: Record<Split, string> = {
  layers: 'each card runs some of the layers',
  tensor: 'each card has a part of every layer, which needs a fast link between them',
  sharded: 'weights, gradients and optimizer state are sharded, as by FSDP or ZeRO-3, and the batch is divided',
};

/** What a count of several cards assumes. */
export function spreadWarning({ model, arrays, halo = 1 }: Workload): FitWarning {
  const ways = [
    model && SPLIT_WORDS[splitOf(model)],
    arrays.some(({ type }) => type) && `the grid is cut into slabs, with a halo of ${halo} on each side`,
    arrays.some(({ type, repeated }) => !type && !repeated) && 'arrays of a plain size divide evenly',
  ];
  const checked = model?.task === 'serve' ? '' : ' No run on several cards has checked these terms.';
  return {
    code: 'several-cards',
    message: `Over several cards, ${ways.filter(Boolean).join('; ')}. The program must be able to do that.${checked}`,
  };
}
