import { type Basis, basisOf, MiB, type Report } from '@tare/schema';
import { lowerBoundCause } from './clean.ts';

/** What the catalogue knows of a report's card. */
export interface AdvertisedCard {
  advertisedBytes: number | null;
  memoryType?: string | null;
}

const STEPS = {
  advertised: ['Advertised', 'The size on the box.'],
  ecc: ['ECC', 'Error correction on GDDR keeps its check bits in a sixteenth of the memory.'],
  hidden: ['Not shown by the driver', 'The difference between the box and the total that the driver states.'],
  total: ['Total', 'What the driver says the card has.'],
  reserved: ['Reserved', 'Kept by the driver and the firmware.'],
  'other-processes': ['Other processes', 'Held by someone else just then.'],
  context: ['Context', 'What opening the API costs each process.'],
  'api-cap': ['Hidden by the API', 'This API offers less than the card has.'],
  'display-margin': ['Display margin', 'Left alone so that the screen keeps working.'],
  'not-probed': ['Not probed', 'The probe stopped at its budget, so this part may be usable too.'],
  overhead: ['Allocation overhead', 'What the card lost beyond the bytes granted, as to page tables.'],
  leftover: ['Free but refused', 'The driver counts it as free, and does not hand it out.'],
  corrupt: ['Corrupt', 'Granted, but not read back intact.'],
  unexplained: ['Unexplained', 'What no other step accounts for.'],
  usable: ['Usable', 'Granted, written and read back intact while all was held, and on the card.'],
} as const;

export type WaterfallKey = keyof typeof STEPS;

export interface WaterfallStep {
  key: WaterfallKey;
  label: string;
  meaning: string;
  /** A level is an amount of memory. A loss is taken from the level above it, and a negative one adds to it. */
  kind: 'level' | 'loss';
  bytes: number;
  basis: Basis;
}

export interface Waterfall {
  /** From the first known level down. Each level is the one before it less the losses between them. */
  steps: WaterfallStep[];
  /** Null, with no usable step, when the capacity was not measured. */
  usableBytes: number | null;
  unexplainedBytes: number | null;
  /** The probe stopped at a budget or margin, or shared the card, so more may be usable. */
  isLowerBound: boolean;
}

function step(key: WaterfallKey, kind: WaterfallStep['kind'], bytes: number, basis: Basis): WaterfallStep {
  const [label, meaning] = STEPS[key];
  return { key, label, meaning, kind, bytes, basis };
}

function stepsAboveTotal(report: Report, totalBytes: number, card: AdvertisedCard): WaterfallStep[] {
  // A slice was never sold as its parent's size.
  if (card.advertisedBytes === null || report.device.partition) return [];
  const gapBytes = card.advertisedBytes - totalBytes;
  const sixteenthBytes = card.advertisedBytes / 16;
  // HBM has spare cells for its check bits. The slack allows for totals that tools round to MiB.
  const eccInline =
    report.device.ecc === true && !/hbm/i.test(card.memoryType ?? '') && gapBytes >= sixteenthBytes - MiB;
  const eccBytes = eccInline ? Math.min(gapBytes, Math.round(sixteenthBytes)) : 0;
  const losses = [
    step('ecc', 'loss', eccBytes, 'estimated'),
    step('hidden', 'loss', gapBytes - eccBytes, reportedBasis(report)),
  ];
  return [
    step('advertised', 'level', card.advertisedBytes, 'advertised'),
    ...losses.filter((loss) => loss.bytes !== 0),
  ];
}

function reportedBasis(report: Report): Basis {
  return report.source === 'simulated' ? 'simulated' : 'reported';
}

/** The steps from advertised down to usable. They always add up. */
export function waterfall(report: Report, card: AdvertisedCard | null = null): Waterfall {
  const { memory } = report;
  const measured = basisOf(report);
  const reported = reportedBasis(report);
  const { totalBytes, usableBytes } = memory;
  const isLowerBound = lowerBoundCause(report, 'usableBytes') !== null;
  const usable = usableBytes === null ? [] : [step('usable', 'level', usableBytes, measured)];
  if (totalBytes === null) return { steps: usable, usableBytes, unexplainedBytes: null, isLowerBound };

  const steps = [
    ...(card ? stepsAboveTotal(report, totalBytes, card) : []),
    step('total', 'level', totalBytes, reported),
  ];
  let remainingBytes = totalBytes;
  const lose = (key: WaterfallKey, bytes: number | null, basis: Basis): void => {
    if (!bytes) return;
    steps.push(step(key, 'loss', bytes, basis));
    remainingBytes -= bytes;
  };
  lose('reserved', memory.reservedBytes, reported);
  lose('other-processes', memory.otherProcessBytes, reported);
  lose('context', memory.contextBytes, measured);
  if (usableBytes === null) return { steps, usableBytes, unexplainedBytes: null, isLowerBound };

  // These causes explain no more than is still missing.
  const explain = (key: WaterfallKey, bytes: number | null, basis: Basis): void =>
    lose(key, Math.max(0, Math.min(bytes ?? 0, remainingBytes - usableBytes)), basis);
  explain('api-cap', remainingBytes - (memory.apiVisibleBytes ?? remainingBytes), reported);
  explain('corrupt', memory.corruptBytes, measured);
  explain('overhead', memory.overheadBytes, measured);
  explain('display-margin', memory.displayMarginBytes, measured);
  if (memory.limitedBy === 'budget') explain('not-probed', remainingBytes, measured);
  else explain('leftover', memory.leftoverBytes, measured);
  const unexplainedBytes = remainingBytes - usableBytes;
  lose('unexplained', unexplainedBytes, measured);
  return { steps: [...steps, ...usable], usableBytes, unexplainedBytes, isLowerBound };
}
