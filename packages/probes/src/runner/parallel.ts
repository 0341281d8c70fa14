import { availableParallelism } from 'node:os';
import type { Machine } from '@tare/gpu';
import { MiB, type Report } from '@tare/schema';
import { Semaphore } from 'async-mutex';
import type { ProbeOptions } from '../contract.ts';
import type { DiscoveredTarget } from './discovery.ts';
import { HostShare } from './host-share.ts';
import { runSuite } from './suite.ts';
import { isAnonymous, physicalCardOf, type Target } from './targets.ts';

/** A card has three processes at most, and the largest seen took 445 MiB. */
const HOST_BYTES_PER_CARD = 3 * 445 * MiB;
/** A card's process mostly waits for its card, but the watchers must never wait for a core. */
const CARDS_PER_CORE = 4;

/**
 * Not so where the card's memory may be the host's, or where only the counters of idle cards can prove which is open.
 * An API that gives only names cannot be kept from touching the other cards either.
 */
function canRunBesideOthers({ device, card, listed, lookalikes }: Target): boolean {
  return device.kind === 'discrete' && card !== null && lookalikes === null && !isAnonymous(listed);
}

/** The most cards whose processes fit in half of the host's free RAM, and on its cores. */
export function parallelCardLimit(availableBytes: number, cores: number): number {
  return Math.max(1, Math.min(Math.floor(availableBytes / 2 / HOST_BYTES_PER_CARD), cores * CARDS_PER_CORE));
}

/** Runs the suite on what one API reaches. The reports are in the targets' order, whichever finishes first. */
export async function runSuites(machine: Machine, all: DiscoveredTarget[], options: ProbeOptions): Promise<Report[]> {
  const reports = new Map<DiscoveredTarget, Report>();
  const runInTurn = async (targets: DiscoveredTarget[], host: HostShare): Promise<void> => {
    for (const discovered of targets) {
      const report = await runSuite(machine, discovered, options, host);
      reports.set(discovered, report);
      options.onReport?.(report);
    }
  };

  const parallel = all.filter(({ target }) => canRunBesideOthers(target));
  const cardIds = new Set(parallel.map(({ target }) => physicalCardOf(target.device)));
  const hostLimit = parallelCardLimit(process.availableMemory(), availableParallelism());
  const cardCount = Math.min(cardIds.size, hostLimit, options.parallelCards ?? Infinity);
  const [slots, host] = [new Semaphore(cardCount), new HostShare(cardCount)];
  const runs = [...cardIds].map((cardId) => {
    const slices = parallel.filter(({ target }) => physicalCardOf(target.device) === cardId);
    return slots.runExclusive(() => runInTurn(slices, host));
  });
  // A failure is passed on only once every card has been freed, and has given its report.
  await Promise.allSettled(runs);
  await Promise.all(runs);

  const serial = all.filter((discovered) => !parallel.includes(discovered));
  await runInTurn(serial, new HostShare());
  return all.flatMap((discovered) => reports.get(discovered) ?? []);
}
