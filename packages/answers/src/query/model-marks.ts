// Vendors are compared model by model: no figure here spans two models.
import {
  byMethod,
  type CohortLookup,
  compareValues,
  exceptionOf,
  formatRange,
  groupBy,
  knownValues,
  mainReadingOf,
  type Reading,
  type Setup,
  type Summary,
  summarize,
  withBound,
} from '@tare/analysis';
import type { Card } from '@tare/catalog';
import { formatBytes, formatShare } from '@tare/schema';
import { readCatalog, type Store } from '@tare/store';
import * as z from 'zod';
import { estimatorOf } from '../estimate/estimator.ts';
import { toCsv } from './csv.ts';
import { cleanReadingsIn, type Filter, scopeOf } from './filter.ts';
import { bytesOrNull, cohortShape, textOrNull } from './shapes.ts';

export const modelMarkShape = cohortShape.omit({ driver: true, partition: true }).extend({
  source: cohortShape.shape.source.nullable().describe("Null for the catalogue's figures."),
  cardId: textOrNull,
  advertisedBytes: bytesOrNull,
  metric: z.enum(['usableBytes', 'totalBytes']).describe("A driver's total is more than any program gets."),
  devices: z.int(),
  medianBytes: z.number().nullable().describe('Null for an estimate, which is a range.'),
  lowBytes: z.int(),
  highBytes: z.int(),
  isLowerBound: z.boolean(),
});
export type ModelMark = z.output<typeof modelMarkShape>;

function markOf(readings: Reading[], cohortOf: CohortLookup): ModelMark[] {
  const metric = readings.some(({ figures }) => figures.usableBytes !== null) ? 'usableBytes' : 'totalBytes';
  const [alike = []] = byMethod(readings, metric);
  const [first] = alike;
  if (!first) return [];
  const { count, median, min, max } = summarize(knownValues(alike, ({ figures }) => figures[metric])) as Summary;
  const { cohort, model } = cohortOf(first.setup);
  const { driver: _driver, partition: _partition, ...setup } = cohort;
  const basis = metric === 'totalBytes' && cohort.basis === 'measured' ? 'reported' : cohort.basis;
  const { cardId, advertisedBytes } = model;
  const figures = { devices: count, medianBytes: median, lowBytes: min, highBytes: max };
  const { isLowerBound } = exceptionOf(first, metric);
  return [{ ...setup, basis, cardId, advertisedBytes, metric, ...figures, isLowerBound }];
}

/** Each card once, through its main API. A mark spans the drivers of its model, and no other setting. */
export function fleetMarks(readings: Reading[], cohortOf: CohortLookup): ModelMark[] {
  const cards = [...groupBy(readings, ({ series }) => series.deviceKey).values()].map(mainReadingOf);
  const keyOf = (setup: Setup): string => {
    const { cohort, sizeBytes } = cohortOf(setup);
    return JSON.stringify({ ...cohort, driver: null, sizeBytes });
  };
  const bySetup = groupBy(cards, ({ setup }) => setup);
  const alike = groupBy(bySetup, ([setup]) => keyOf(setup));
  return [...alike.values()].flatMap((own) =>
    markOf(
      own.flatMap(([, ofSetup]) => ofSetup),
      cohortOf,
    ),
  );
}

function catalogMark(card: Card): Omit<ModelMark, 'basis' | 'metric' | 'lowBytes' | 'highBytes'> {
  const { id: cardId, name: model, vendor, advertisedBytes } = card;
  const unknown = { api: null, os: null, ecc: null, source: null, medianBytes: null };
  return { model, vendor, ...unknown, display: false, cardId, advertisedBytes, devices: 0, isLowerBound: false };
}

export function reportedMarks(card: Card): ModelMark[] {
  return [...groupBy(card.reported, ({ ecc }) => ecc)].map(([ecc, own]) => {
    const { median, min, max } = summarize(own.map(({ totalBytes }) => totalBytes)) as Summary;
    const figures = { medianBytes: median, lowBytes: min, highBytes: max };
    return { ...catalogMark(card), ecc, basis: 'reported', metric: 'totalBytes', ...figures };
  });
}

function cardsIn(store: Store, { model = '', vendor, api }: Filter): Card[] {
  const { cards } = readCatalog(store);
  const named = cards.filter(({ name }) => name.toLowerCase() === model.toLowerCase());
  return (named.length > 0 ? named : cards.filter(({ name }) => name.toLowerCase().includes(model.toLowerCase())))
    .filter((card) => vendor === undefined || card.vendor === vendor.toLowerCase())
    .filter((card) => api !== 'cuda' || card.vendor === 'nvidia' || card.vendor === null);
}

/** For each model that `shown` has no usable figure of: its reference result, or else its estimate and reported totals. */
export function catalogMarks(store: Store, filter: Filter, shown: ModelMark[]): ModelMark[] {
  const { model, vendor, api, ecc } = filter;
  const measured = new Set(shown.filter(({ metric }) => metric === 'usableBytes').map(({ cardId }) => cardId));
  const scope = scopeOf(store, { model, vendor, api, ecc, source: ['reference'] });
  const reference = fleetMarks(cleanReadingsIn(scope), scope.cohortOf).filter(({ cardId }) => !measured.has(cardId));
  for (const { cardId } of reference) measured.add(cardId);
  const estimator = estimatorOf(store);
  const unmeasured = cardsIn(store, filter)
    .filter(({ id }) => !measured.has(id))
    .flatMap((card): ModelMark[] => {
      const { api: estimatedApi, lowBytes, highBytes } = estimator.forCard(card, api, { ecc });
      return [
        { ...catalogMark(card), api: estimatedApi, basis: 'estimated', metric: 'usableBytes', lowBytes, highBytes },
        ...reportedMarks(card).filter((mark) => ecc === undefined || mark.ecc === (ecc === 'on')),
      ];
    });
  return [...reference, ...unmeasured];
}

/** The largest first, so that the vendors' cards of one size stand together. */
export function inSizeOrder(marks: ModelMark[]): ModelMark[] {
  return marks.toSorted(
    (a, b) =>
      compareValues(a.advertisedBytes, b.advertisedBytes, -1) ||
      compareValues(a.vendor, b.vendor) ||
      compareValues(a.model, b.model) ||
      compareValues(a.metric, b.metric, -1) ||
      compareValues(JSON.stringify(a), JSON.stringify(b)),
  );
}

/** A total is worded as the limit that it is. */
export function describeMark(mark: ModelMark): Record<'size' | 'share' | 'range', string> {
  const { metric, isLowerBound, medianBytes, lowBytes, highBytes, advertisedBytes } = mark;
  const bounded = (text: string): string =>
    metric === 'totalBytes' ? `at most ${text}` : withBound(text, isLowerBound);
  const shares = (medianBytes === null ? [lowBytes, highBytes] : [medianBytes]).map((bytes) =>
    formatShare(advertisedBytes && bytes / advertisedBytes),
  );
  return {
    size: medianBytes === null ? formatRange(mark) : bounded(formatBytes(medianBytes)),
    share: advertisedBytes ? bounded(shares.join(' to ')) : '–',
    range: medianBytes !== null && lowBytes < highBytes ? formatRange(mark) : '',
  };
}

export function modelMarksCsv(marks: ModelMark[]): string {
  const rows = marks.map((mark) => {
    const shareOf = (bytes: number | null): number | null =>
      bytes && mark.advertisedBytes && bytes / mark.advertisedBytes;
    return {
      ...mark,
      medianShare: shareOf(mark.medianBytes),
      lowShare: shareOf(mark.lowBytes),
      highShare: shareOf(mark.highBytes),
    };
  });
  return toCsv([...Object.keys(modelMarkShape.shape), 'medianShare', 'lowShare', 'highShare'], rows);
}
