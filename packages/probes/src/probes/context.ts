import type { Probe, ProbeFigures } from '../probe.ts';
import { Skip } from '../skip.ts';

export const context: Probe = {
  name: 'context',
  methodVersion: 1,
  description: 'what opening the API and running a first kernel costs a process',
  async run({ contextBytes }): Promise<ProbeFigures> {
    if (contextBytes === null) throw new Skip("no monitor shows this device's memory");
    return { memory: { contextBytes } };
  },
};
