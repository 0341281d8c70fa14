import { decodeText, formatBytes, MiB } from '@tare/schema';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { every } from 'hono/combine';
import { HTTPException } from 'hono/http-exception';

const MAX_BODY_BYTES = MiB;

/**
 * For a route whose body is JSON or YAML. Hono reads a body as UTF-8 alone, so this hands it one in UTF-8,
 * whichever way the user's file was saved.
 */
export const textBody: MiddlewareHandler = every(
  bodyLimit({
    maxSize: MAX_BODY_BYTES,
    onError: () => {
      throw new HTTPException(413, { message: `the request is larger than ${formatBytes(MAX_BODY_BYTES)}` });
    },
  }),
  async (c, next) => {
    if (c.req.raw.body) c.req.raw = new Request(c.req.raw, { body: decodeText(await c.req.raw.arrayBuffer()) });
    await next();
  },
);
