import { GiB, messageOf } from '@tare/schema';
import { startMeter } from '../bench/bench.ts';
import { sumOf } from '../bench/memory.ts';
import type { Probe, ProbeFigures } from '../probe.ts';
import { Skip } from '../skip.ts';

const EXTRA_PROCESSES = 2;

export const extraContexts: Probe = {
  name: 'extra-contexts',
  methodVersion: 1,
  description: 'what the contexts of a second and a third process cost',
  extraProcesses: EXTRA_PROCESSES,
  async run(bench): Promise<ProbeFigures> {
    const takenBytes = await startMeter(bench);
    // Twice over, since a context that does not fit fails with an error that hides the cause.
    if (bench.limits.holdBytes < 2 * EXTRA_PROCESSES * (bench.contextBytes ?? GiB)) {
      throw new Skip('there is no room for two more contexts');
    }
    const extraContextBytes: number[] = [];
    for (const open of await Promise.all(Array.from({ length: EXTRA_PROCESSES }, bench.startProcess))) {
      await open().catch((error) => {
        // As in exclusive-process mode, or under a limit on clients. The first process is not affected.
        throw new Skip(`the card refused another process: ${messageOf(error)}`);
      });
      extraContextBytes.push(Math.max(0, (await takenBytes()) - sumOf(extraContextBytes)));
    }
    return { costs: { extraContextBytes } };
  },
};
