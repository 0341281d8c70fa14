import { OpenAPIHono } from '@hono/zod-openapi';
import type { StoredSource } from '@tare/analysis';
import { inputErrorOf } from '@tare/answers';
import type { Log } from '@tare/schema';
import type { Store, StoredSession } from '@tare/store';
import type { Context } from 'hono';
import * as z from 'zod';
import type { Installation } from './installation.ts';
import type { Outcome } from './outcome.ts';

export interface Site {
  store: Store;
  adminToken: string;
  /** Without it, pages print their commands for `tare` on the PATH and the default data folder. */
  installation?: Installation;
  /** Reading needs the admin token too. */
  privateReads?: boolean;
  /** The names, beside addresses and localhost, that the site answers to. With none given, it answers to all. */
  allowedHosts?: string[];
  /** The store holds a simulated fleet, which every view then shows unasked. */
  demo?: boolean;
  log?: Log;
}

export interface SiteEnv {
  /** Only the request by which a form's handler asks for a page has an outcome. */
  Bindings: { outcome?: Outcome };
  Variables: {
    site: Site;
    store: Store;
    admin: boolean;
    /** A browser's. A script sends the token each time, and has none. */
    session: StoredSession | undefined;
    /** The whole site, through which a refused form asks for the page that it stood on. */
    app: Routes;
  };
}
export type SiteContext = Context<SiteEnv>;
export type Routes = OpenAPIHono<SiteEnv>;

/** Routes added with `.openapi()` are validated, and appear in /api/v1/openapi.json. */
export function newRoutes(): Routes {
  return new OpenAPIHono<SiteEnv>({
    defaultHook: (result) => {
      if (!result.success) throw inputErrorOf(result.error);
    },
  });
}

export function isScriptPath(path: string): boolean {
  return /^\/(api\/|metrics$|healthz$)/.test(path);
}

export function isForScripts(c: SiteContext): boolean {
  return isScriptPath(c.req.path);
}

/** A repeated parameter is a list, and any other a string, as in the API's routes. */
export function queryOf(c: SiteContext): Record<string, string | string[]> {
  const entries = Object.entries(c.req.queries());
  return Object.fromEntries(entries.map(([name, values]) => [name, values.length > 1 ? values : (values[0] ?? '')]));
}

/** Gives a query that names no source the demo's simulated fleet. */
export function onSite<Query extends { source?: StoredSource[] }>(c: SiteContext, query: Query): Query {
  return c.var.site.demo && !query.source ? { ...query, source: ['simulated'] } : query;
}

interface JsonResponse<Schema> {
  description: string;
  content: { 'application/json': { schema: Schema } };
}

export function jsonResponse<Schema extends z.ZodType>(description: string, schema: Schema): JsonResponse<Schema> {
  return { description, content: { 'application/json': { schema } } };
}

const errorSchema = z.object({ error: z.string() }).meta({ id: 'Error' });

export const BAD_REQUEST = { 400: jsonResponse('Bad input. The message names it.', errorSchema) };
export const NOT_FOUND = { 404: jsonResponse('There is no such thing.', errorSchema) };
export const UNAUTHORIZED = { 401: jsonResponse('The admin token is missing or wrong.', errorSchema) };
/** The `security` of a route that changes state. */
export const ADMIN_ONLY = [{ adminToken: [] }];
