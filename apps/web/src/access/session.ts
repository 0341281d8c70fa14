import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { addSession, findSession, removeSession, type StoredSession } from '@tare/store';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { SiteContext } from '../frame/mod.ts';

const SESSION_SECONDS = 30 * 86_400;

function keyedHash(c: SiteContext, text: string): string {
  return createHmac('sha256', c.var.site.adminToken).update(text).digest('hex');
}

/** Cookies ignore ports, so two sites on one machine need two names. */
function cookieName(c: SiteContext): string {
  return `tare-${keyedHash(c, 'cookie name').slice(0, 8)}`;
}

/** It depends on the admin token, so a new token ends every session. */
function sessionKey(c: SiteContext, cookie: string): string {
  return keyedHash(c, `session ${cookie}`);
}

export function isAdminToken(c: SiteContext, text: string): boolean {
  // Hashes are of one length, which a comparison in constant time needs.
  const given = Buffer.from(keyedHash(c, text.trim()));
  const expected = Buffer.from(keyedHash(c, c.var.site.adminToken));
  return timingSafeEqual(given, expected);
}

export function sessionOf(c: SiteContext): StoredSession | undefined {
  const cookie = getCookie(c, cookieName(c));
  return cookie ? findSession(c.var.store, sessionKey(c, cookie)) : undefined;
}

export function startSession(c: SiteContext): void {
  // The new cookie takes the place of an earlier one, which Sign out could then no longer end.
  if (c.var.session) removeSession(c.var.store, c.var.session.key);
  const cookie = randomBytes(32).toString('base64url');
  addSession(c.var.store, sessionKey(c, cookie), Date.now() + SESSION_SECONDS * 1000);
  setCookie(c, cookieName(c), cookie, {
    httpOnly: true,
    sameSite: 'Lax',
    maxAge: SESSION_SECONDS,
    secure: c.req.header('Origin')?.startsWith('https:'),
  });
}

export function endSession(c: SiteContext): void {
  if (c.var.session) removeSession(c.var.store, c.var.session.key);
  deleteCookie(c, cookieName(c));
}
