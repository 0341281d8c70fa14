// The speeds that Tare measured on one card of an option. They stand apart from the vendor's, and rank nothing.

import { isLowerBound, withBound } from '@tare/analysis';
import {
  apiLabel,
  basisOf,
  formatTeraflops,
  METRICS,
  type Report,
  SPEED_METRIC_NAMES,
  type SpeedMetricName,
} from '@tare/schema';
import type { Offer } from './offer.ts';
import type { CardSpeeds } from './shapes.ts';

export const SPEEDS_HINT =
  "Tare's own kernels on one card, where it has a report. They are not the vendors' peaks, and no option is ranked by them.";

/** A buyer compares memory and arithmetic. Transfers and launches tell more of the host. */
const SHOWN_SPEEDS = SPEED_METRIC_NAMES.filter(
  (name) => METRICS[name].isHeadline || METRICS[name].unit === 'flopsPerSecond',
);

export function speedsOf(report: Report | null): CardSpeeds | null {
  if (!report) return null;
  const figures: CardSpeeds['figures'] = {};
  for (const name of SPEED_METRIC_NAMES) {
    const median = METRICS[name].read(report);
    if (median !== null) figures[name] = { median, isLowerBound: isLowerBound(report, name) };
  }
  return Object.keys(figures).length > 0 ? { basis: basisOf(report), api: report.api, figures } : null;
}

/** Arithmetic is in the unit of the vendors' figures, which stand beside it. */
function formatSpeed(metric: SpeedMetricName, value: number): string {
  const { unit, format } = METRICS[metric];
  return unit === 'flopsPerSecond' ? formatTeraflops(value) : format(value);
}

export interface SpeedRow {
  label: string;
  /** One for each of the table's cards. */
  cells: string[];
}

/** A column for each card that has speeds, and a row for each figure that one of them has. Null where none has any. */
export function speedTableOf(offers: Offer[]): { cardNames: string[]; rows: SpeedRow[] } | null {
  const timed = offers.flatMap(({ name, speeds }) => (speeds ? { name, ...speeds } : []));
  // Two options can be different numbers of one card.
  const cards = [...new Map(timed.map((card) => [card.name, card])).values()];
  const rowOf = (metric: SpeedMetricName): SpeedRow => ({
    label: METRICS[metric].label,
    cells: cards.map(({ figures }) => {
      const figure = figures[metric];
      return figure ? withBound(formatSpeed(metric, figure.median), figure.isLowerBound) : 'not measured';
    }),
  });
  const rows = SHOWN_SPEEDS.filter((metric) => cards.some(({ figures }) => figures[metric])).map(rowOf);
  if (rows.length === 0) return null;
  const basis = { label: 'Basis', cells: cards.map(({ basis, api }) => (api ? `${basis}, ${apiLabel(api)}` : basis)) };
  return { cardNames: cards.map(({ name }) => name), rows: [...rows, basis] };
}
