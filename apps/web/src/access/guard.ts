import { isIP } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { every } from 'hono/combine';
import { HTTPException } from 'hono/http-exception';
import { isForScripts, limitForm, pathWith, type SiteContext, type SiteEnv, withOutcomeBar } from '../frame/mod.ts';
import { cleanAddress } from './clean-address.ts';
import { signInToSend } from './login.tsx';
import { isAdminToken, sessionOf } from './session.ts';

/** These take a body and change nothing. Every other POST, PUT and DELETE needs the admin token. */
const READ_ONLY_POSTS = ['/login', '/logout', '/fit', '/api/v1/fit'];
/** Open even on a private site. */
const PUBLIC_PATH = /^\/(healthz|login|logout|assets\/[\w.]+)$/;

const identify: MiddlewareHandler<SiteEnv> = async (c, next) => {
  const bearer = /^Bearer (.+)$/i.exec(c.req.header('Authorization') ?? '')?.[1];
  const session = sessionOf(c);
  c.set('session', session);
  c.set('admin', bearer === undefined ? session !== undefined : isAdminToken(c, bearer));
  refuseForeignName(c);
  await next();
};

/** The admin sees users' names even on an open site. No proxy, and no Back after Sign out, may show those again. */
const keepPrivateOutOfCaches: MiddlewareHandler<SiteEnv> = async (c, next) => {
  const isPrivate = c.var.admin || c.var.site.privateReads;
  if (isPrivate && !c.req.path.startsWith('/assets/')) c.header('Cache-Control', 'no-store');
  await next();
};

const authorize: MiddlewareHandler<SiteEnv> = async (c, next) => {
  const isRead = c.req.method === 'GET' || c.req.method === 'HEAD';
  if (!isRead && isCrossSite(c)) throw new HTTPException(403, { message: 'a request from another site is refused' });
  const isReadOnlyPost = c.req.method === 'POST' && READ_ONLY_POSTS.includes(c.req.path);
  const isChange = !isRead && !isReadOnlyPost;
  const isPrivate = c.var.site.privateReads && !PUBLIC_PATH.test(c.req.path);
  if ((isChange || isPrivate) && !c.var.admin) return askForToken(c, isRead);
  return isReadOnlyPost ? limitForm(c, next) : next();
};

/** All that a request passes before its route. */
export const guard: MiddlewareHandler<SiteEnv> = every(
  identify,
  keepPrivateOutOfCaches,
  cleanAddress,
  authorize,
  withOutcomeBar,
);

/** A page elsewhere can point its own name at 127.0.0.1, and would then read this site as its own. */
function refuseForeignName(c: SiteContext): void {
  const { allowedHosts } = c.var.site;
  const { hostname } = new URL(c.req.url);
  if (!allowedHosts || isIP(hostname.replace(/^\[|\]$/g, '')) || /(^|\.)localhost$/.test(hostname)) return;
  if (allowedHosts.some((name) => name.toLowerCase() === hostname)) return;
  throw new HTTPException(403, { message: `to reach the site as ${hostname}, start it with --allow-host ${hostname}` });
}

/** Browsers send Sec-Fetch-Site to HTTPS and loopback, and Origin everywhere. Scripts send neither. */
function isCrossSite(c: SiteContext): boolean {
  const fetchSite = c.req.header('Sec-Fetch-Site');
  if (fetchSite) return fetchSite !== 'same-origin' && fetchSite !== 'none';
  const origin = c.req.header('Origin');
  if (origin === undefined) return false;
  return !URL.canParse(origin) || new URL(origin).host !== new URL(c.req.url).host;
}

async function askForToken(c: SiteContext, isRead: boolean): Promise<Response> {
  if (isRead && !isForScripts(c)) {
    const { pathname, search } = new URL(c.req.url);
    return c.redirect(pathWith('/login', { next: pathname + search }), 303);
  }
  c.header('WWW-Authenticate', 'Bearer');
  if (c.req.method === 'POST' && !isForScripts(c)) return signInToSend(c);
  throw new HTTPException(401, {
    message: "this needs the admin token, from the file admin-token in Tare's data folder",
  });
}
