import type { LaunchOutcome } from './device.ts';
import { ARITHMETIC_PRECISIONS, type ArithmeticPrecision, VECTOR_BYTES } from './kernels.ts';
import type { CardUsage } from './monitors/monitor.ts';

/** @deprecated Use `VECTOR_BYTES`. */
export const ELEMENT_BYTES = VECTOR_BYTES;

/** @deprecated Use `CardUsage`. */
export type Usage = CardUsage;

/** @deprecated Use `ARITHMETIC_PRECISIONS`. */
export const PRECISIONS = ARITHMETIC_PRECISIONS;

/** @deprecated Use `ArithmeticPrecision`. */
export type Precision = ArithmeticPrecision;

/** @deprecated Use `LaunchOutcome`. */
export type Outcome = LaunchOutcome;
