import type { Bench } from './bench/bench.ts';
import type { DeviceMemory } from './bench/memory.ts';
import type { RehearsalOptions } from './contract.ts';
import { CardLease } from './runner/card-lease.ts';
import { Discovery } from './runner/discovery.ts';
import { withMachine } from './runner/machines.ts';
import { inventoryOf } from './runner/suite.ts';
import { Skip } from './skip.ts';

/** A card that is locked against other Tares, was idle just now, and is watched from its first opening. */
export interface IdleCard {
  /** Opens it in a process that is proven to be on this card. */
  openBench(): Promise<Bench>;
  /** Opens it in one more such process. */
  openContext(): Promise<DeviceMemory>;
  /** For work whose own job will come to the card: no newcomer, deadline or signal ends the work from now on. */
  stopWatching(): void;
}

async function lend<Result>(
  lease: CardLease,
  openBench: IdleCard['openBench'],
  work: (card: IdleCard) => Promise<Result>,
): Promise<Result> {
  let endGuard = (): void => {};
  const unguarded = new Promise<void>((resolve) => {
    endGuard = resolve;
  });
  const stopWatching = (): void => {
    lease.stopWatching();
    endGuard();
  };
  const result = work({ openBench, openContext: () => lease.openContext(), stopWatching });
  await lease.guard(Promise.race([result, unguarded]));
  return result;
}

/**
 * Lends one card to `work`, and frees all that it holds afterwards. Throws a Skip, with the reason, where the card is
 * busy, hidden or cannot be proven, and an IntrusionError when another process comes. `timeoutSeconds` covers the work.
 */
export function withIdleCard<Result>(
  options: RehearsalOptions,
  work: (card: IdleCard) => Promise<Result>,
): Promise<Result> {
  return withMachine(options, async (machine) => {
    const discovery = new Discovery(machine, { ...options, deviceIds: [options.deviceId] });
    const [discovered] = await discovery.targetsOf(options.api);
    if (!discovered) {
      throw new Skip(discovery.skipped[0]?.reason ?? discovery.faults[0]?.message ?? 'the card is not on this host');
    }
    const { target, listingProcess } = discovered;
    const lease = await CardLease.acquire(machine, target, options, listingProcess);
    try {
      if (lease.obstacle) throw new Skip(lease.obstacle);
      return await lend(lease, () => lease.openBench(inventoryOf(machine, target.device, lease.card, target)), work);
    } finally {
      await lease.release();
    }
  });
}
