import type { MiddlewareHandler } from 'hono';
import { isForScripts, isScriptPath, localPath, type SiteEnv } from '../frame/mod.ts';

/** What mail programs, chats and advertisers add to a link that passes through them. */
const TRACKING_PARAMETER =
  /^(utm_\w+|(fb|g|d|ms|tt|tw|y)cl(k)?id|[gw]braid|gad_source|srsltid|igshid|mc_[ce]id|_hs(enc|mi)|mkt_tok|_g[al]|li_fat_id|ref)$/i;

/**
 * Leads to a page's own address from one with a trailing slash or tracking parameters, so that no link on the page
 * hands them on to the API. Any other unknown parameter is refused, since a mistyped filter would give a wrong answer.
 */
export const cleanAddress: MiddlewareHandler<SiteEnv> = async (c, next) => {
  if (!['GET', 'HEAD'].includes(c.req.method) || isForScripts(c)) return next();
  const { pathname, searchParams } = new URL(c.req.url);
  const path = pathname.replace(/(?<=[^/])\/$/, '');
  const kept = new URLSearchParams([...searchParams].filter(([name]) => !TRACKING_PARAMETER.test(name)));
  const isClean = path === pathname && kept.size === searchParams.size;
  if (isClean || isScriptPath(path)) return next();
  return c.redirect(localPath(kept.size > 0 ? `${path}?${kept}` : path), 301);
};
