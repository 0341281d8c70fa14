import { apiLabel } from '@tare/schema';
import { groupBy } from '../group-by.ts';
import { mainReadingOf, type Reading, type StoredSource } from '../record/reading.ts';
import { addBreakdowns, type Breakdown, breakdownOf, breakdownTotalBytes } from './breakdown.ts';
import type { Cohort, CohortLookup } from './cohorts.ts';
import { compareValues } from './words.ts';

const GROUP_NAMES = {
  model: ({ model }: Cohort): string => model,
  driver: ({ vendor, driver }: Cohort): string => [vendor, driver ?? 'unknown driver'].filter(Boolean).join(' '),
  vendor: ({ vendor }: Cohort): string => vendor ?? 'unknown vendor',
  api: ({ api }: Cohort): string => (api ? apiLabel(api) : 'no API'),
};
export type Grouping = keyof typeof GROUP_NAMES;
export const GROUPINGS = Object.keys(GROUP_NAMES) as Grouping[];

export function groupNameOf(by: Grouping, cohort: Cohort): string {
  return GROUP_NAMES[by](cohort);
}

/** The memory of a group's devices, added up. Across unlike cards that is an inventory, and never a comparison. */
export interface GroupTotal {
  name: string;
  /** These two are set only in groups by model, where they keep cards apart. */
  ecc: boolean | null;
  display: boolean | null;
  source: StoredSource;
  devices: number;
  /** A slice, or a card that the catalogue lacks, adds the total that its driver states. */
  advertisedBytes: number;
  breakdown: Breakdown;
}

function oncePerDevice(readings: Reading[]): Reading[] {
  return [...groupBy(readings, ({ series }) => series.deviceKey).values()].map(mainReadingOf);
}

/** The most memory first. A device counts once in all or, in groups by API, once for each. */
export function totalsBy(by: Grouping, readings: Reading[], cohortOf: CohortLookup): GroupTotal[] {
  const sized = readings.filter(({ figures }) => figures.usableBytes !== null && figures.totalBytes);
  const bySetup = groupBy(by === 'api' ? sized : oncePerDevice(sized), ({ setup }) => setup.id);
  const parts = [...bySetup.values()].map((own) => {
    const { setup } = own[0] as Reading;
    const { model, cohort } = cohortOf(setup);
    const { ecc, display } = by === 'model' ? cohort : { ecc: null, display: null };
    const group = { name: groupNameOf(by, cohort), ecc, display, source: cohort.source };
    return { group, devices: own.length, breakdown: breakdownOf(setup, model, own) as Breakdown };
  });
  const totals = [...groupBy(parts, ({ group }) => JSON.stringify(group)).values()].map((own) => {
    const breakdown = addBreakdowns(own.map((part) => part.breakdown));
    const devices = own.reduce((sum, part) => sum + part.devices, 0);
    return {
      ...(own[0] as (typeof parts)[number]).group,
      devices,
      advertisedBytes: breakdownTotalBytes(breakdown),
      breakdown,
    };
  });
  const nameOf = ({ name, ecc, display, source }: GroupTotal): string => `${name} ${ecc} ${display} ${source}`;
  return totals.sort((a, b) => b.advertisedBytes - a.advertisedBytes || compareValues(nameOf(a), nameOf(b)));
}
