import type { Capacity, Conditions, Costs, Memory, Speed } from '@tare/schema';
import type { Bench } from './bench/bench.ts';

/** What 0.1.0 readers compare by. Each probe has a version of its own, so this one stays. */
export const SUITE_VERSION = 1;

/** What a probe adds to its report. It is dropped if the probe fails or is interrupted. */
export interface ProbeFigures {
  memory?: Partial<Memory>;
  capacity?: Capacity;
  costs?: Partial<Costs>;
  speed?: Partial<Speed>;
  conditions?: Conditions | null;
  /** The figures for which the probe stopped short on purpose. */
  lowerBounds?: string[];
}

export interface Probe {
  name: string;
  /** Rises only when a change of method moves this probe's figures. Agents then measure again. */
  methodVersion: number;
  description: string;
  /** When no other card of the host may be probed at the same time. */
  runsAlone?: 'always' | 'unattended';
  /** How often it calls `startProcess`. These processes boot during the probes before it. */
  extraProcesses?: number;
  /** Whatever it leaves allocated or open is freed after it. */
  run(bench: Bench): Promise<ProbeFigures>;
}
