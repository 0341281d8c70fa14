import { addUsageSums, groupBy, hoursOf, NO_USAGE, TIER_MS, type Tier, type TimeRange } from '@tare/analysis';
import { BASES, InputError } from '@tare/schema';
import { readUsageHorizon, readUsageRows, type Store } from '@tare/store';
import * as z from 'zod';
import { toCsv } from '../query/csv.ts';
import { declareQuery } from '../query/declaration.ts';
import { choiceParameter, PAGING, pageOf } from '../query/parameters.ts';
import { bytesOrNull, iso, pageShape, time } from '../query/shapes.ts';
import { basisOfCards, USAGE_FILTER, type UsageScope, usageScopeOf } from './scope.ts';
import { loadOf, loadShape } from './usage-item.ts';

const STEPS = { '5m': 'sample', '1h': 'hour', '1d': 'day' } as const satisfies Record<string, Tier>;
type Step = keyof typeof STEPS;

/** About as many as a chart has pixels. */
const USUAL_POINTS = 1200;

const { source, device, host, since, until } = USAGE_FILTER;

export const timelineQuerySchema = z.strictObject({
  device,
  source,
  host,
  since,
  until,
  step: choiceParameter('the length of a row, if not the finest that suits the period', ['5m', '1h', '1d']),
  ...PAGING,
});
export type TimelineQuery = z.output<typeof timelineQuerySchema>;

const pointShape = z.object({ at: time.describe('Its start.'), watchedHours: z.number(), ...loadShape.shape });

const timelineShape = pageShape(pointShape).extend({
  stepSeconds: z.int().describe('A step that has no item is a gap: nobody watched.'),
  limitBytes: bytesOrNull.describe('What the card can give.'),
  basis: z.enum(BASES),
});
export type CardTimeline = z.output<typeof timelineShape>;

function finestStep(store: Store, { fromMs, toMs }: TimeRange): Step {
  const hasSamples = fromMs >= readUsageHorizon(store).samplesFromMs;
  if (hasSamples && toMs - fromMs <= USUAL_POINTS * TIER_MS.sample) return '5m';
  return toMs - fromMs <= USUAL_POINTS * TIER_MS.hour ? '1h' : '1d';
}

/** The scope's cards must be one card, which has a row for each host that it was in. */
export function timelineIn(store: Store, { cards, hours }: UsageScope, query: TimelineQuery): CardTimeline {
  const range = {
    fromMs: Math.max(hours.fromMs, Math.min(hours.toMs, ...cards.map(({ stored }) => stored.firstWatchedMs))),
    toMs: Math.min(hours.toMs, Math.max(hours.fromMs, ...cards.map(({ stored }) => stored.lastWatchedMs))),
  };
  const tier = STEPS[query.step ?? finestStep(store, range)];
  if (tier === 'sample') range.fromMs = Math.max(range.fromMs, readUsageHorizon(store).samplesFromMs);
  const rows = cards.flatMap(({ stored }) => readUsageRows(store, stored.id, tier, range));
  const points = [...groupBy(rows, ({ startMs }) => startMs)]
    .sort(([a], [b]) => a - b)
    .map(([startMs, parts]) => {
      const sums = parts.reduce(addUsageSums, NO_USAGE);
      return { at: iso(startMs), watchedHours: hoursOf(sums.watchedMs), ...loadOf(sums) };
    });
  return {
    stepSeconds: TIER_MS[tier] / 1000,
    limitBytes: cards.at(-1)?.limitBytes ?? null,
    basis: basisOfCards(cards),
    ...pageOf(points, query, USUAL_POINTS + 1),
  };
}

function timeline(store: Store, query: TimelineQuery): CardTimeline {
  const advice = '`tare usage --by card` lists the ids';
  if (query.device === undefined) throw new InputError(`device: name a card. ${advice}`);
  const scope = usageScopeOf(store, query);
  const typed = query.device.toLowerCase();
  if (!scope.all.some(({ deviceKey, stored }) => typed === deviceKey || typed === stored.deviceId.toLowerCase())) {
    throw new InputError(`device: no card of that id has been watched. ${advice}`);
  }
  const count = new Set(scope.cards.map(({ deviceKey }) => deviceKey)).size;
  if (count > 1) throw new InputError(`device: ${count} cards have that id. Name the host too`);
  return timelineIn(store, scope, query);
}

export const timelineQuery = declareQuery({
  name: 'timeline',
  summary: "One card's memory, utilisation and power over time",
  parameters: timelineQuerySchema,
  answer: timelineShape,
  run: timeline,
  csv: ({ items, basis }) =>
    toCsv(
      [...Object.keys(pointShape.shape), 'basis'],
      items.map((item) => ({ ...item, basis })),
    ),
});
