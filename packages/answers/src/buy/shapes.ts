// The parts of a purchase that the API's description takes as they are.
import { CAUTION_CODES, OBSTACLE_CODES } from '@tare/analysis';
import { APIS, BASES, SPEED_METRIC_NAMES } from '@tare/schema';
import * as z from 'zod';
import { textOrNull, time } from '../query/shapes.ts';

const figure = z.number().nullable();

export const moneyShape = z.object({ amount: z.number(), currency: z.string() });

export const obstacleShape = z.object({
  code: z.enum(OBSTACLE_CODES),
  message: z.string(),
});
export type Obstacle = z.output<typeof obstacleShape>;

export const cautionShape = z.object({
  code: z.enum(CAUTION_CODES),
  message: z.string(),
});
export type Caution = z.output<typeof cautionShape>;

export const totalsShape = z
  .object({
    price: moneyShape.nullable().describe("In the team's currency."),
    bandwidthBytesPerSecond: figure,
    fp64FlopsPerSecond: figure.describe('Of the vector units.'),
    matrixFp64FlopsPerSecond: figure,
    matrix16FlopsPerSecond: figure,
    matrixFp8FlopsPerSecond: figure,
    powerWatts: figure,
  })
  .describe("Of all the option's cards together. The rates are the vendor's dense peaks.");
export type Totals = z.output<typeof totalsShape>;

export const speedsShape = z
  .object({
    basis: z.enum(BASES),
    api: z.enum(APIS).nullable(),
    figures: z.partialRecord(z.enum(SPEED_METRIC_NAMES), z.object({ median: z.number(), isLowerBound: z.boolean() })),
  })
  .describe("What Tare's probes timed on one card. No vendor's figure is among them.");
export type CardSpeeds = z.output<typeof speedsShape>;

const demandShape = z.object({ jobs: z.int(), cardHours: z.number() });
export type Demand = z.output<typeof demandShape>;

export const coverageShape = z
  .object({
    jobShare: z.number().describe('From 0 to 1.'),
    cardHourShare: z.number(),
    held: demandShape,
    undecided: demandShape.describe("The peak lies inside the range of the card's estimate."),
    byMemory: demandShape.describe('Held back by the memory of one card.'),
    byCardCount: demandShape.describe('Held back by the number of cards.'),
    byBoth: demandShape,
  })
  .describe('Of the past jobs that tell their need.');
export type Coverage = z.output<typeof coverageShape>;

const ownedShape = z.object({
  cards: z.int(),
  takenShare: z.number().describe('Of the hours in which they were watched.'),
  allTakenHours: z.number(),
  allTakenTimes: z.int(),
  allTakenShare: z.number().describe('Of the time from their first sample in the period to their last.'),
});
export type OwnedCards = z.output<typeof ownedShape>;

export const pastUsageShape = z.object({
  basis: z.enum(BASES),
  since: time,
  until: time,
  filters: z.array(z.string()),
  judged: demandShape.describe('The jobs that tell their need, which the shares are of.'),
  fixedShare: demandShape.describe('They take a fixed share of any card, and are counted apart.'),
  unsized: demandShape.describe('The driver did not say what they held.'),
  peakBytes: figure.describe('Of the judged jobs, on one card.'),
  mostCards: z.int().describe('That one of them took.'),
  watchedHours: z.number(),
  unwatchedHours: z.number(),
  cardsWithoutProcesses: z.int(),
  owned: z
    .array(ownedShape.extend({ model: z.string() }))
    .describe('The models that were most often all taken come first.'),
  allOwned: ownedShape.describe('Of every model together.'),
});
export type PastUsage = z.output<typeof pastUsageShape>;

export const recommendationShape = z.object({
  option: textOrNull.describe("An offer's `option`. Null where none qualifies."),
  headline: z.string(),
  reasons: z.array(z.string()),
  alternatives: z.array(z.string()).describe('What other options would give.'),
  alternativeOptions: z.array(z.string()).describe('The `option` that each of those is about.'),
  uncertainties: z.array(z.string()),
});
export type Recommendation = z.output<typeof recommendationShape>;

export const leftOutShape = z.object({
  reason: z.enum(['needs-cuda', 'over-budget', 'no-price', 'built-in', 'old', 'filter']),
  names: z.array(z.string()),
});
export type LeftOut = z.output<typeof leftOutShape>;

export const citationShape = z.object({
  title: z.string(),
  url: textOrNull,
  covers: z.array(z.object({ cards: z.array(z.string()), figures: z.array(z.string()) })),
});
export type Citation = z.output<typeof citationShape>;
