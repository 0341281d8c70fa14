import type { ProbeProgress } from './contract.ts';

/** @deprecated Use `ProbeProgress`. */
export type Progress = ProbeProgress;
