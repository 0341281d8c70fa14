import type { HealthCounters } from '@tare/schema';
import type { XidEvent } from './monitor.ts';
import { type Nvml, STATUS } from './nvml-bindings.ts';
import type { NvmlUnit } from './nvml-units.ts';

const ERROR_TYPE = { corrected: 0, uncorrected: 1 } as const;
const COUNTER_TYPE = { volatile: 0, aggregate: 1 } as const;
const RETIREMENT_CAUSE = { singleBitErrors: 0, doubleBitError: 1 } as const;
const XID_EVENT_TYPE = 0x8;
/** A card that raises events without end must not keep the monitor from answering. */
const MAX_EVENTS_AT_ONCE = 1000;
const THROTTLE_BITS = { 'power cap': 0x04, 'hardware slowdown': 0x08, thermal: 0x60, 'power brake': 0x80 };

export function nvmlThrottleReasonsOf(nvml: Nvml, card: bigint): string[] | null {
  const active = nvml.number('nvmlDeviceGetCurrentClocksThrottleReasons', card);
  if (active === null) return null;
  return Object.entries(THROTTLE_BITS).flatMap(([reason, bits]) => (active & bits ? [reason] : []));
}

/** From Ampere on, and not while the card has MIG slices. */
function remappedRowsOf(nvml: Nvml, card: bigint): HealthCounters | null {
  const word = (): Uint32Array => new Uint32Array(1);
  const [corrected, uncorrected, pending, failed] = [word(), word(), word(), word()] as const;
  const status = nvml.status('nvmlDeviceGetRemappedRows', card, corrected, uncorrected, pending, failed);
  if (status !== STATUS.success) return null;
  return { repairs: uncorrected[0], rowRemapPending: pending[0] !== 0, rowRemapFailed: failed[0] !== 0 };
}

/** Before Ampere. Given no room for the addresses, the call says how many there are. */
function retiredPagesOf(nvml: Nvml, card: bigint): HealthCounters | null {
  const countOf = (cause: number): number | null => {
    const count = Buffer.alloc(4);
    const status = nvml.status('nvmlDeviceGetRetiredPages', card, cause, count, Buffer.alloc(8));
    return status === STATUS.success || status === STATUS.insufficientSize ? count.readUInt32LE() : null;
  };
  const repairs = countOf(RETIREMENT_CAUSE.doubleBitError);
  if (repairs === null) return null;
  return {
    repairs,
    retiredPages: repairs + (countOf(RETIREMENT_CAUSE.singleBitErrors) ?? 0),
    pageRetirementPending: nvml.number('nvmlDeviceGetRetiredPagesPendingStatus', card) === 1,
  };
}

export function nvmlHealthOf(nvml: Nvml, { card }: NvmlUnit): HealthCounters {
  const errors = (type: number, counter: number): number | null =>
    nvml.number('nvmlDeviceGetTotalEccErrors', card, type, counter);
  return {
    uncorrectableErrors: errors(ERROR_TYPE.uncorrected, COUNTER_TYPE.volatile),
    correctedErrors: errors(ERROR_TYPE.corrected, COUNTER_TYPE.volatile),
    lifetimeUncorrectableErrors: errors(ERROR_TYPE.uncorrected, COUNTER_TYPE.aggregate),
    ...retiredPagesOf(nvml, card),
    ...remappedRowsOf(nvml, card),
    throttleReasons: nvmlThrottleReasonsOf(nvml, card),
  };
}

/** Registers for the cards' Xid events, which the driver then queues. Gives the function that empties the queue. */
export function listenForXids(nvml: Nvml, units: NvmlUnit[]): () => XidEvent[] {
  const set = nvml.word('nvmlEventSetCreate').value;
  if (set === null) return () => [];
  const cardIds = new Map(units.map(({ card, cardId }) => [card, cardId]));
  for (const card of cardIds.keys()) nvml.status('nvmlDeviceRegisterEvents', card, XID_EVENT_TYPE, set);
  return () => {
    const events: XidEvent[] = [];
    for (let taken = 0; taken < MAX_EVENTS_AT_ONCE; taken++) {
      const v2 = nvml.struct('event', 'nvmlEventSetWait_v2', set, 0);
      const { value } = v2.status === STATUS.functionNotFound ? nvml.struct('event', 'nvmlEventSetWait', set, 0) : v2;
      if (!value) break;
      const cardId = cardIds.get(BigInt(value.device));
      if (cardId) events.push({ cardId, xid: Number(value.eventData) });
    }
    return events;
  };
}
