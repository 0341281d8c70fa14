import type { Probe } from './probe.ts';
import { arithmetic } from './probes/arithmetic.ts';
import { bandwidth } from './probes/bandwidth.ts';
import { capacity } from './probes/capacity.ts';
import { context } from './probes/context.ts';
import { extraContexts } from './probes/extra-contexts.ts';
import { fft } from './probes/fft.ts';
import { fragmentation } from './probes/fragmentation.ts';
import { granularity } from './probes/granularity.ts';
import { largestAllocation } from './probes/largest-allocation.ts';
import { launchLatency } from './probes/launch-latency.ts';
import { localMemory } from './probes/local-memory.ts';
import { matrix } from './probes/matrix.ts';
import { memoryLatency } from './probes/memory-latency.ts';
import { transfer } from './probes/transfer.ts';

/** In the order in which they run: those that count memory come before those that leave kernels and libraries in it. */
export const DEVICE_PROBES: Probe[] = [
  context,
  capacity,
  largestAllocation,
  fragmentation,
  // The driver clears a card that was full before it allocates again, which it can do while these processes start.
  extraContexts,
  granularity,
  localMemory,
  bandwidth,
  transfer,
  arithmetic,
  matrix,
  launchLatency,
  memoryLatency,
  fft,
];

/** It opens no device, so the runner takes it itself. */
export const INVENTORY = {
  name: 'inventory',
  methodVersion: 1,
  description: 'what the driver says of the card and its users; allocates nothing',
};

export const PROBES: Pick<Probe, 'name' | 'methodVersion' | 'description'>[] = [INVENTORY, ...DEVICE_PROBES];
