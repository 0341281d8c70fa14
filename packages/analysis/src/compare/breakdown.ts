import { parseReport, REPORT_SCHEMA_VERSION } from '@tare/schema';
import type { CardModel, Reading, Setup } from '../record/reading.ts';
import { waterfall } from '../report/mod.ts';

/** The waterfall in fewer steps. They add up to the advertised size or, where there is none, to the total. */
export const BREAKDOWN_LABELS = {
  usableBytes: 'Usable',
  contextBytes: 'Context',
  reservedBytes: 'Reserved',
  otherProcessBytes: 'Other processes',
  otherBytes: 'Other losses',
  eccBytes: 'ECC',
  hiddenBytes: 'Not shown by the driver',
} as const;
export type Breakdown = Record<keyof typeof BREAKDOWN_LABELS, number>;
export const BREAKDOWN_STEPS = Object.keys(BREAKDOWN_LABELS) as (keyof Breakdown)[];

const BLANK = /* @__PURE__ */ parseReport({
  schemaVersion: REPORT_SCHEMA_VERSION,
  id: '-',
  measuredAt: '1970-01-01T00:00:00Z',
  source: 'measured',
  device: { id: '-' },
});

/** The steps above the total follow from the setup alone, so a report that holds nothing else yields them. */
function stepsAboveTotal({ ecc, totalBytes }: Setup, model: CardModel): Pick<Breakdown, 'eccBytes' | 'hiddenBytes'> {
  const { steps } = waterfall(
    { ...BLANK, device: { ...BLANK.device, ecc }, memory: { ...BLANK.memory, totalBytes } },
    model,
  );
  const bytesOf = (key: string): number => steps.find((step) => step.key === key)?.bytes ?? 0;
  return { eccBytes: bytesOf('ecc'), hiddenBytes: bytesOf('hidden') };
}

/** Summed over readings of one setup, all with a usable figure. Null where the total is unknown. */
export function breakdownOf(setup: Setup, model: CardModel, readings: Reading[]): Breakdown | null {
  if (setup.totalBytes === null) return null;
  const { eccBytes, hiddenBytes } = stepsAboveTotal(setup, model);
  const count = readings.length;
  let usableBytes = 0;
  let contextBytes = 0;
  let reservedBytes = 0;
  let otherProcessBytes = 0;
  for (const { figures } of readings) {
    usableBytes += figures.usableBytes ?? 0;
    contextBytes += figures.contextBytes ?? 0;
    reservedBytes += figures.reservedBytes ?? 0;
    otherProcessBytes += figures.otherProcessBytes ?? 0;
  }
  const otherBytes = setup.totalBytes * count - usableBytes - contextBytes - reservedBytes - otherProcessBytes;
  const above = { eccBytes: eccBytes * count, hiddenBytes: hiddenBytes * count };
  return { usableBytes, contextBytes, reservedBytes, otherProcessBytes, otherBytes, ...above };
}

export function addBreakdowns(parts: Breakdown[]): Breakdown {
  const sums = BREAKDOWN_STEPS.map((step) => [step, parts.reduce((sum, part) => sum + part[step], 0)]);
  return Object.fromEntries(sums) as Breakdown;
}

export function breakdownTotalBytes(breakdown: Breakdown): number {
  return BREAKDOWN_STEPS.reduce((sum, step) => sum + breakdown[step], 0);
}
