import { VECTOR_BYTES } from './kernels.ts';

/** @deprecated Use `VECTOR_BYTES`. */
export const ELEMENT_BYTES = VECTOR_BYTES;
