import { createRoute } from '@hono/zod-openapi';
import {
  enterQuote,
  inputErrorOf,
  listQuotes,
  quoteOf,
  removeQuote,
  setTeamCurrency,
  teamCurrency,
} from '@tare/answers';
import { InputError } from '@tare/schema';
import * as z from 'zod';
import { ADMIN_ONLY, BAD_REQUEST, jsonResponse, newRoutes, type SiteContext, UNAUTHORIZED } from '../frame/mod.ts';
import { moneySchema, priceSchema } from './price-schema.ts';

export const quotesApi = newRoutes();

const rate = z.object({
  code: z.string(),
  usdPerUnit: z.number(),
  rate: z.string(),
  rateDate: z.string().nullable().describe('Null for the dollar.'),
});
const CURRENCY = jsonResponse(
  "The team's currency.",
  rate.extend({ others: z.array(rate).describe('Former currencies, for the quotes that were given in them.') }),
);
const newCurrency = z.strictObject({
  rate: z.string().describe('As in `1 EUR = 1.08 USD`, or `USD` for dollars.'),
  date: z.string().optional().describe('The day of the rate. Today by default.'),
});

const quotedCard = z.object({
  id: z.string(),
  name: z.string(),
  quote: moneySchema.nullable().describe('As it was given.'),
  quoteNote: z.string().nullable(),
  price: priceSchema.nullable(),
  launchPriceUsd: z.number().nullable(),
});
const QUOTED = { 200: jsonResponse('The card, as it is stored now.', quotedCard), ...BAD_REQUEST, ...UNAUTHORIZED };
const newQuote = z.strictObject({
  card: z.string().describe('Its id or name.'),
  price: z
    .union([z.string(), z.number()])
    .describe("For one card, as in `€29,000`. A bare number is in the team's currency."),
  note: z.string().optional(),
});

/** The routes read the body themselves, so that `curl -d` needs no Content-Type. */
function jsonBody(schema: z.ZodType): { required: true; content: Record<string, { schema: object }> } {
  return { required: true, content: { 'application/json': { schema: z.toJSONSchema(schema) } } };
}

async function readBody<Body>(c: SiteContext, schema: z.ZodType<Body>): Promise<Body> {
  const body = await c.req.json().catch(() => {
    throw new InputError('the body is not JSON');
  });
  const { data, error } = schema.safeParse(body);
  if (error) throw inputErrorOf(error);
  return data;
}

quotesApi.openapi(
  createRoute({
    method: 'get',
    path: '/api/v1/currency',
    summary: "The team's currency",
    responses: { 200: CURRENCY },
  }),
  (c) => c.json(teamCurrency(c.var.store), 200),
);

quotesApi.openapi(
  createRoute({
    method: 'post',
    path: '/api/v1/currency',
    summary: "Set the team's currency, by its rate to the dollar",
    security: ADMIN_ONLY,
    request: { body: jsonBody(newCurrency) },
    responses: { 200: CURRENCY, ...BAD_REQUEST, ...UNAUTHORIZED },
  }),
  async (c) => {
    const { rate, date } = await readBody(c, newCurrency);
    return c.json(setTeamCurrency(c.var.store, rate, date), 200);
  },
);

quotesApi.openapi(
  createRoute({
    method: 'get',
    path: '/api/v1/quotes',
    summary: "The team's quotes",
    responses: { 200: jsonResponse('All of them.', z.object({ items: z.array(quotedCard) })) },
  }),
  (c) => c.json({ items: listQuotes(c.var.store) }, 200),
);

quotesApi.openapi(
  createRoute({
    method: 'post',
    path: '/api/v1/quotes',
    summary: "Set the team's price for a card",
    security: ADMIN_ONLY,
    request: { body: jsonBody(newQuote) },
    responses: QUOTED,
  }),
  async (c) => {
    const { card, price, note } = await readBody(c, newQuote);
    return c.json(quoteOf(enterQuote(c.var.store, card, price, { note })), 200);
  },
);

quotesApi.openapi(
  createRoute({
    method: 'delete',
    path: '/api/v1/quotes/{card}',
    summary: 'Remove a quote and its note',
    security: ADMIN_ONLY,
    request: { params: z.object({ card: newQuote.shape.card }) },
    responses: QUOTED,
  }),
  (c) => c.json(quoteOf(removeQuote(c.var.store, c.req.valid('param').card)), 200),
);
