import { VECTOR_BYTES } from './kernels.ts';
import type { CardUsage } from './monitors/monitor.ts';

/** @deprecated Use `VECTOR_BYTES`. */
export const ELEMENT_BYTES = VECTOR_BYTES;

/** @deprecated Use `CardUsage`. */
export type Usage = CardUsage;
