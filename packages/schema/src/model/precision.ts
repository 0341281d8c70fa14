/** How a language model's weights are stored. */
export const PRECISIONS = ['float32', 'float16', 'bfloat16', 'float8', 'int8', 'int4'] as const;
export type Precision = (typeof PRECISIONS)[number];
