export { ARCHITECTURES, shapeOf } from './architecture.ts';
export { attention as attentionBlock, feedForward as feedForwardBlock } from './blocks.ts';
export { findNamedModel, NAMED_MODELS, type NamedModel } from './named.ts';
export * from './precision.ts';
export { precisionOfBits } from './quantisation.ts';
export * from './shape.ts';
