import type { CardReading, Load, ProcessFacts, XidEvent } from '@tare/gpu';
import { BUSY_UTILIZATION_PERCENT, type Holder } from '@tare/schema';
import { isCardLocked } from '../runner/card-lock.ts';
import { jobHoldersOf, listedBytesOf, occupancyOf } from '../runner/occupancy.ts';
import { physicalCardOf } from '../runner/targets.ts';

export interface JobProcess extends Holder {
  /** Null where the process cannot be seen from here, as from a container. */
  facts: ProcessFacts | null;
}

/** One card at one moment. */
export interface LoadSample
  extends Pick<CardReading, 'device' | 'totalBytes' | 'reservedBytes'>,
    Pick<Load, 'usedBytes' | 'utilizationShare' | 'powerWatts' | 'throttleReasons'> {
  state: 'busy' | 'held-idle' | 'idle';
  /** Null where the driver has no list. */
  processes: JobProcess[] | null;
}

export interface HostSample {
  /** Without the cards that gave no answer, and those that Tare itself is on. */
  cards: LoadSample[];
  xids: XidEvent[];
}

export type LoadedCard = CardReading & Load;

export const hasAnswered = ({ fault, usedBytes, holders }: LoadedCard): boolean =>
  !fault && (usedBytes !== null || holders !== null);

export function sampleOf(card: LoadedCard, factsOfPid: Map<number | null, ProcessFacts | null>): LoadSample {
  const { device, totalBytes, reservedBytes, holders, utilizationShare, powerWatts, throttleReasons } = card;
  const isWorking = (utilizationShare ?? 1) >= BUSY_UTILIZATION_PERCENT / 100;
  const heldState = isWorking ? 'busy' : 'held-idle';
  return {
    ...{ device, totalBytes, reservedBytes, utilizationShare, powerWatts, throttleReasons },
    usedBytes: card.usedBytes ?? listedBytesOf(holders),
    state: occupancyOf(card) === 'busy' ? heldState : 'idle',
    processes:
      holders && jobHoldersOf(card).map((holder) => ({ ...holder, facts: factsOfPid.get(holder.pid) ?? null })),
  };
}

/**
 * Whether what the card shows is Tare's own doing. Where processes cannot be told apart, that is so while a Tare has
 * the card's lock, or while it is `isProbed` by the caller, unless a job that was there before is still on it.
 */
export async function isTaresOwn(
  card: LoadSample,
  isProbed: boolean,
  earlierJobPids: Set<number | null>,
): Promise<boolean> {
  const processes = card.processes ?? [];
  if (processes.some(({ facts }) => facts?.isTare)) return true;
  if (processes.length > 0 && processes.every(({ pid, facts }) => facts || earlierJobPids.has(pid))) return false;
  return isProbed || (card.state !== 'idle' && isCardLocked(physicalCardOf(card.device)));
}
