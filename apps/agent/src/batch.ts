import type { ProbeOptions, ProbeRun } from '@tare/probes';
import type { Reason } from './schedule.ts';
import type { ProbeUnit } from './units.ts';

export interface DueUnit {
  unit: ProbeUnit;
  reason: Reason;
}

/** The units that one run measures. */
export type Batch = [DueUnit, ...DueUnit[]];

/**
 * The first unit that is ready, and those that can be measured beside it. A card's other slices wait for a later run:
 * they would only queue in this one, and have to prove themselves idle again by then.
 */
export function batchOf([first, ...others]: DueUnit[], mostCards = Infinity): Batch | null {
  if (!first) return null;
  const batch: Batch = [first];
  if (first.unit.physicalCardId === null) return batch;
  for (const due of others) {
    const { physicalCardId } = due.unit;
    const isOtherCard = physicalCardId !== null && batch.every(({ unit }) => unit.physicalCardId !== physicalCardId);
    // A request may name fewer probes than the schedule runs.
    const hasSameProbes = (due.reason === 'request') === (first.reason === 'request');
    if (isOtherCard && hasSameProbes && batch.length < mostCards) batch.push(due);
  }
  return batch;
}

export function devicesOfBatch(batch: Batch, all: ProbeUnit[]): Pick<ProbeOptions, 'deviceIds' | 'skipDeviceIds'> {
  if (batch[0].unit.physicalCardId !== null) return { deviceIds: batch.map(({ unit }) => unit.key) };
  return { skipDeviceIds: all.filter(({ physicalCardId }) => physicalCardId !== null).map(({ key }) => key) };
}

/** The part of a batch's run that is about one of its units. */
export function partOfRun(run: ProbeRun, { key, physicalCardId }: ProbeUnit): ProbeRun {
  return physicalCardId === null ? run : { ...run, reports: run.reports.filter(({ device }) => device.id === key) };
}
