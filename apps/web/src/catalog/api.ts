import { createRoute } from '@hono/zod-openapi';
import {
  cardQuerySchema,
  catalogQuerySchema,
  choiceParameter,
  describeCard,
  importFiles,
  listCards,
  loadCardsCsv,
  removeCardEntry,
} from '@tare/answers';
import { APIS, InputError } from '@tare/schema';
import * as z from 'zod';
import { ADMIN_ONLY, BAD_REQUEST, jsonResponse, newRoutes, UNAUTHORIZED } from '../frame/mod.ts';
import { estimateSchema, gatheredSchema } from './estimate-schema.ts';
import { moneySchema, priceSchema } from './price-schema.ts';
import { specsShape } from './specs-schema.ts';
import { limitUpload } from './uploads.ts';

export const catalogApi = newRoutes();

const figure = z.number().nullable();
const text = z.string().nullable();
const range = { api: z.enum(APIS), lowBytes: z.int(), highBytes: z.int() };
const source = z.object({ title: z.string(), url: text });
const card = z
  .object({
    id: z.string(),
    name: z.string(),
    vendor: text,
    segment: text,
    origin: z.string(),
    advertisedBytes: z.int(),
    memoryType: text,
    bandwidthBytesPerSecond: figure,
    powerWatts: figure,
    launchPriceUsd: figure,
    ...specsShape,
    quote: moneySchema.nullable().describe('As it was given.'),
    quoteUsd: figure,
    price: priceSchema.nullable(),
    quoteNote: text,
    aliases: z.array(z.string()),
    pciIds: z.array(z.string()),
    sources: z.record(z.string(), source.optional()).describe('By the name of each figure that is known.'),
    reported: z.array(z.object({ totalBytes: z.int(), reservedBytes: figure, ecc: z.boolean().nullable(), source })),
    measured: z.array(z.object({ ...range, source: z.enum(['measured', 'reference']), devices: z.int() })),
    estimate: estimateSchema.nullable().describe('Null where the card has been measured.'),
  })
  .meta({ id: 'Card' });
const cardParameter = z.object({ card: z.string().describe('Its id or name.') });
const fileBody = {
  required: true,
  content: { 'application/octet-stream': { schema: { type: 'string', format: 'binary' } as const } },
};
const flag = (what: string): ReturnType<typeof choiceParameter> => choiceParameter(what, ['true', 'false']);

catalogApi.openapi(
  createRoute({
    method: 'get',
    path: '/api/v1/catalog',
    summary: 'Cards, with measured or estimated usable memory',
    request: { query: catalogQuerySchema },
    responses: {
      200: jsonResponse('A page of cards.', z.object({ items: z.array(card), total: z.int(), next: text })),
      ...BAD_REQUEST,
    },
  }),
  (c) => c.json(listCards(c.var.store, c.req.valid('query')), 200),
);

catalogApi.openapi(
  createRoute({
    method: 'get',
    path: '/api/v1/catalog/{card}',
    summary: 'One card',
    request: { params: cardParameter, query: cardQuerySchema },
    responses: { 200: jsonResponse('The card.', card.extend({ gathered: gatheredSchema })), ...BAD_REQUEST },
  }),
  (c) => {
    const query = c.req.valid('query');
    return c.json(describeCard(c.var.store, c.req.valid('param').card, query.api, query), 200);
  },
);

const ids = z.array(z.string());
const warnings = z.array(z.string()).describe('What looks wrong in the file, such as an implausible total.');
catalogApi.openapi(
  createRoute({
    method: 'post',
    path: '/api/v1/catalog',
    summary: 'Add cards, names and quotes from a CSV file',
    security: ADMIN_ONLY,
    middleware: [limitUpload],
    request: { body: fileBody },
    responses: {
      200: jsonResponse(
        'The ids of the cards.',
        z.object({
          added: ids,
          changed: ids,
          ignoredColumns: ids,
          quotes: z.array(moneySchema.extend({ card: z.string(), name: z.string() })),
          notes: z.array(z.string()),
        }),
      ),
      ...BAD_REQUEST,
      ...UNAUTHORIZED,
    },
  }),
  async (c) => c.json(loadCardsCsv(c.var.store, new Uint8Array(await c.req.arrayBuffer())), 200),
);

catalogApi.openapi(
  createRoute({
    method: 'delete',
    path: '/api/v1/catalog/{card}',
    summary: 'Remove a card of your own, or undo your changes to a built-in one',
    security: ADMIN_ONLY,
    request: { params: cardParameter },
    responses: { 200: jsonResponse('Its id.', z.object({ removed: z.string() })), ...BAD_REQUEST, ...UNAUTHORIZED },
  }),
  (c) => c.json({ removed: removeCardEntry(c.var.store, c.req.valid('param').card).id }, 200),
);

catalogApi.openapi(
  createRoute({
    method: 'post',
    path: '/api/v1/import',
    summary: "Import one report file, export or vendor tool's dump",
    security: ADMIN_ONLY,
    middleware: [limitUpload],
    request: {
      query: z.strictObject({ dryRun: flag('store nothing'), anonymize: flag('strip names, serials and UUIDs') }),
      body: fileBody,
    },
    responses: {
      200: jsonResponse(
        'What it held.',
        z.object({ format: text, importId: z.int().nullable(), added: z.int(), duplicates: z.int(), ids, warnings }),
      ),
      ...BAD_REQUEST,
      ...UNAUTHORIZED,
    },
  }),
  async (c) => {
    const { dryRun, anonymize } = c.req.valid('query');
    const upload = { bytes: new Uint8Array(await c.req.arrayBuffer()), savedAt: new Date() };
    const options = { dryRun: dryRun === 'true', anonymize: anonymize === 'true' };
    const [file] = importFiles(c.var.store, [{ name: 'upload', read: () => upload }], options);
    if (file?.error !== null) throw new InputError(file?.error);
    const { format, importId, added, duplicates, reports } = file;
    return c.json(
      { format, importId, added, duplicates, ids: reports.map(({ id }) => id), warnings: file.warnings },
      200,
    );
  },
);
