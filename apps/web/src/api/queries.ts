import { createRoute } from '@hono/zod-openapi';
import {
  choiceParameter,
  EXPORT_TOTAL_HEADER,
  exportQuerySchema,
  exportReports,
  type Filter,
  metricsQuerySchema,
  parseQuery,
  prometheusText,
  QUERIES,
} from '@tare/answers';
import * as z from 'zod';
import { BAD_REQUEST, newRoutes, onSite, queryOf } from '../frame/mod.ts';

export const queryApi = newRoutes();

const FORMAT = { format: choiceParameter('CSV is not paged unless `limit` is given', ['json', 'csv']) };
const TEXT = { schema: z.string() };
const CONTENT_TYPES = { csv: 'text/csv', jsonl: 'application/x-ndjson' };

function download(name: string, format: keyof typeof CONTENT_TYPES): Record<string, string> {
  return {
    'Content-Type': `${CONTENT_TYPES[format]}; charset=utf-8`,
    'Content-Disposition': `attachment; filename="tare-${name}.${format}"`,
  };
}

for (const { name, summary, parameters, answer, run, csv } of QUERIES) {
  const content = { 'application/json': { schema: answer }, ...(csv && { [CONTENT_TYPES.csv]: TEXT }) };
  const path = `/api/v1/${name}`;
  const schema = csv ? parameters.extend(FORMAT) : parameters;
  const responses = { 200: { description: 'A page of the answer.', content }, ...BAD_REQUEST };
  queryApi.openAPIRegistry.registerPath({ method: 'get', path, summary, request: { query: schema }, responses });
  queryApi.get(path, (c) => {
    const { format, ...asked } = parseQuery(schema, queryOf(c)) as Filter & { format?: string; limit?: number };
    const query = 'source' in parameters.shape ? onSite(c, asked) : asked;
    const reader = { isAdmin: c.var.admin };
    if (!csv || format !== 'csv') return c.json(run(c.var.store, query, reader), 200);
    return c.text(
      csv(run(c.var.store, { ...query, limit: query.limit ?? Infinity }, reader)),
      200,
      download(name, 'csv'),
    );
  });
}

queryApi.openapi(
  createRoute({
    method: 'get',
    path: '/api/v1/export',
    summary: 'All matching reports that can be read, as a stream, the oldest first',
    request: { query: exportQuerySchema },
    responses: {
      200: {
        description: 'One report a line.',
        headers: z.object({
          [EXPORT_TOTAL_HEADER]: z.int().describe('How many match. Fewer come if some are damaged.'),
        }),
        content: { [CONTENT_TYPES.jsonl]: TEXT, [CONTENT_TYPES.csv]: TEXT },
      },
      ...BAD_REQUEST,
    },
  }),
  (c) => {
    const query = onSite(c, c.req.valid('query'));
    const chunks = exportReports(c.var.store, query, ({ message }) => (c.var.site.log ?? console).warn({}, message));
    // A chunk is made only when the reader has taken the one before.
    const stream = new ReadableStream({
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(Buffer.from(value));
      },
    });
    return c.body(stream, 200, {
      ...download('reports', query.format ?? 'jsonl'),
      [EXPORT_TOTAL_HEADER]: `${chunks.total}`,
    });
  },
);

queryApi.get('/metrics', (c) =>
  c.body(
    prometheusText(c.var.store, onSite(c, parseQuery(metricsQuerySchema, queryOf(c))), { isAdmin: c.var.admin }),
    200,
    {
      'Content-Type': 'text/plain; version=0.0.4; charset=utf-8',
    },
  ),
);
