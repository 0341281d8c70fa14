import { isQuantised, type LanguageModel, type Task } from '@tare/schema';
import type { FitWarning } from '../terms.ts';
import { MEASURED_TYPES } from './activations.ts';
import { ALLOCATOR_SETTING } from './allocator.ts';
import { isGguf } from './inference.ts';
import { knownShapeOf } from './run.ts';

const MEASURED = 'Its terms were checked by real runs on an H100.';

/** What each task's estimate is of, and how far it has been checked. */
const TASK_BASES: Record<Task, string> = {
  infer: `a whole prompt through transformers. ${MEASURED}`,
  serve: "a paged server such as vLLM. Its terms were checked only against others' vLLM logs, and not by runs.",
  train: `training with transformers. ${MEASURED}`,
  lora: `LoRA on all linear layers with peft. ${MEASURED}`,
  qlora: `LoRA with peft on 4-bit weights from bitsandbytes. ${MEASURED}`,
};

function doubtsAbout(model: LanguageModel): string[] {
  const { task = 'infer', precision, layers } = model;
  const shape = knownShapeOf(model);
  if (!shape) {
    return [
      `Its architecture is not known, so ${layers ? 'activations are' : 'cache and activations are'} those of typical models of its size. Its name or config.json would narrow the range.`,
    ];
  }
  const hasBlock = (kind: string): boolean =>
    shape.layers.some(({ blocks }) => blocks.some((block) => block.kind === kind));
  const isTransformers = task !== 'serve' && !isGguf({ model });
  return [
    isTransformers && `Its need includes the allocator's cache, which ${ALLOCATOR_SETTING} cuts on CUDA and ROCm.`,
    isTransformers &&
      !MEASURED_TYPES.includes(shape.type) &&
      `No ${shape.type} model was among those runs, so its activations have a wider range.`,
    isTransformers &&
      isQuantised(precision) &&
      task !== 'train' &&
      task !== 'qlora' &&
      'Those runs had no weights in this precision.',
    isTransformers &&
      shape.traits.eager &&
      'Transformers has no fused attention for it, so its need grows with the square of the context.',
    isTransformers &&
      hasBlock('recurrence') &&
      'The low end takes fused kernels for its recurrent layers, and the high end none.',
    task === 'qlora' && hasBlock('experts') && 'Transformers may leave its experts in 16 bits, as the high end does.',
    task === 'train' && isQuantised(precision) && 'Its weights are widened to 16 bits to be trained.',
    shape.towerParameters > 0 &&
      "The weights include its vision or audio tower, but the activations are a text's alone.",
  ].filter((doubt) => typeof doubt === 'string');
}

export function modelWarning(model: LanguageModel): FitWarning {
  const { task = 'infer' } = model;
  const basis =
    task === 'infer' && isGguf({ model })
      ? 'llama.cpp, which reads a prompt in pieces. Its buffers were not checked by runs.'
      : TASK_BASES[task];
  return {
    code: 'model-estimate',
    message: [`A language model's need is an estimate, for ${basis}`, ...doubtsAbout(model)].join(' '),
  };
}
