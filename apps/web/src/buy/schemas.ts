import {
  cautionShape,
  citationShape,
  coverageShape,
  leftOutShape,
  moneyShape,
  obstacleShape,
  PURCHASE_SORTS,
  pastUsageShape,
  recommendationShape,
  speedsShape,
  totalsShape,
} from '@tare/answers';
import * as z from 'zod';
import { card, judgement, saved } from '../fit/schemas.ts';

const text = z.string().nullable();
const figure = z.number().nullable();

const job = z.object({
  workload: z.string(),
  ...judgement,
  cardsNeeded: figure.describe('The fewest that are sure to hold it.'),
  spread: text.describe('How it is divided, where it takes several.'),
  maxSequences: figure.describe("For `serve`: the whole sequences that the server's cache holds."),
  barredBy: z.enum(['api', 'card-count']).nullable().describe('What makes it a `no`, whatever the memory.'),
});

const offer = z
  .object({
    ...card,
    option: z.string().describe('The name with its count.'),
    rank: figure.describe('Its place in `cards`, from 1.'),
    vendor: text,
    segment: text,
    formFactor: text,
    fp64: text.describe('`full`, `little` or `none`.'),
    link: z.object({ name: z.string(), bytesPerSecond: z.number(), maxCards: figure }).nullable(),
    quoteNote: text,
    basis: judgement.basis,
    api: judgement.api,
    headroomBytes: z.number().describe('The least that any of the workloads leaves.'),
    cardCount: z.number().describe('The cards to buy. The price, bandwidth and power beside it are those of one.'),
    usdPerUsableGiB: figure,
    bandwidthBytesPerSecond: figure.describe('Advertised.'),
    triadBytesPerSecond: figure,
    speeds: speedsShape.nullable(),
    powerWatts: figure,
    totals: totalsShape,
    jobs: z.array(job),
    coverage: coverageShape.nullable(),
    obstacles: z.array(obstacleShape).describe('Why it does not qualify.'),
    cautions: z.array(cautionShape).describe('What counts against it beside memory and price.'),
  })
  .meta({ id: 'Offer' });

export const purchaseSchema = z
  .object({
    generatedAt: z.string(),
    sort: z.enum(PURCHASE_SORTS),
    workloads: z.array(z.object({ ...saved, summary: z.string(), notes: z.array(z.string()) })),
    cards: z.array(offer).describe('Sure to hold every workload, and within any budget, best first.'),
    undecided: z.array(offer),
    ruledOutCount: z.number(),
    shortlist: z.array(offer).describe('Every option that was asked for, whether or not it qualifies.'),
    quoted: z.array(offer).describe('Every other card that has a quote.'),
    leftOut: z.array(leftOutShape),
    budget: moneyShape.nullable(),
    maxCards: figure.describe('Null where each job stays on the cards that it was saved for.'),
    currency: z.string(),
    rate: text.describe('To the dollar, in words.'),
    usage: pastUsageShape.nullable(),
    notes: z.array(z.string()).describe('How the question was read.'),
    recommendation: recommendationShape,
    sources: z.array(citationShape),
  })
  .meta({ id: 'Purchase' });
