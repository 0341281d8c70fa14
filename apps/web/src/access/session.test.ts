import { join } from 'node:path';
import { backUp, openDatabase, storePath } from '@tare/store';
import { afterEach, expect, test, vi } from 'vitest';
import { scratchDir } from '../../../../test/support/tare.ts';
import { DEFAULT_INSTALLATION } from '../frame/installation.ts';
import { createApp, type Site } from '../mod.ts';

const adminToken = 'a-token-for-tests-only';
const dataDir = scratchDir();
const store = openDatabase(dataDir);

const appWith = (site: Partial<Site> = {}) => createApp({ store, adminToken, privateReads: true, ...site });
const app = appWith();

async function signIn(Cookie = '') {
  const body = new URLSearchParams({ token: adminToken });
  const response = await app.request('/login', { method: 'POST', body, headers: { Cookie } });
  return response.headers.get('Set-Cookie').split(';')[0];
}

const canRead = async (Cookie: string, site = app) =>
  (await site.request('/api/v1/reports', { headers: { Cookie } })).status === 200;

const signOut = (Cookie: string) => app.request('/logout', { method: 'POST', headers: { Cookie } });

afterEach(() => vi.useRealTimers());

test('signing out ends that session for every connection to the store, and no other session', async () => {
  const [leaving, staying] = [await signIn(), await signIn()];
  const otherConnection = appWith({ store: openDatabase(dataDir) });
  expect(await canRead(leaving, otherConnection)).toBe(true);
  await signOut(leaving);
  expect([await canRead(leaving), await canRead(leaving, otherConnection)]).toEqual([false, false]);
  const body = new URLSearchParams({ card: 'L4', quote: '5' });
  expect((await app.request('/quotes', { method: 'POST', body, headers: { Cookie: leaving } })).status).toBe(401);
  expect(await canRead(staying)).toBe(true);
  expect((await signOut(leaving)).headers.get('Location')).toBe('/');
});

test('a session ends with a second sign-in of its browser, with a new token, and after 30 days', async () => {
  const replaced = await signIn();
  const cookie = await signIn(replaced);
  expect([await canRead(replaced), await canRead(cookie)]).toEqual([false, true]);

  const rotated = appWith({ adminToken: 'another-token-for-tests' });
  const [cookieName] = (await rotated.request('/logout', { method: 'POST' })).headers.get('Set-Cookie').split('=');
  expect(await canRead(cookie.replace(/^[^=]+/, cookieName), rotated)).toBe(false);

  vi.setSystemTime(Date.now() + 29 * 86_400_000);
  expect(await canRead(cookie)).toBe(true);
  vi.setSystemTime(Date.now() + 2 * 86_400_000);
  expect(await canRead(cookie)).toBe(false);
});

test('a restored backup revives no session, even under the same token', async () => {
  const cookie = await signIn();
  const restoredDir = scratchDir();
  backUp(store, storePath(restoredDir));
  expect([await canRead(cookie), await canRead(cookie, appWith({ store: openDatabase(restoredDir) }))]).toEqual([
    true,
    false,
  ]);
});

test('all that the admin or a private site is shown stays out of caches, errors too', async () => {
  const headers = { Cookie: await signIn() };
  const openSite = appWith({ privateReads: false });
  for (const path of ['/jobs', '/api/v1/jobs', '/metrics', '/team-cards.csv', '/hosts/nobody', '/nowhere']) {
    expect((await openSite.request(path, { headers })).headers.get('Cache-Control'), path).toBe('no-store');
    expect((await app.request(path)).headers.get('Cache-Control'), path).toBe('no-store');
  }
  expect((await openSite.request('/jobs')).headers.get('Cache-Control')).toBeNull();
});

test("the sign-in page names this install's token file", async () => {
  const adminTokenFile = join(dataDir, 'admin-token');
  const site = appWith({ installation: { ...DEFAULT_INSTALLATION, adminTokenFile } });
  expect(await (await site.request('/login')).text()).toContain(`cat ${adminTokenFile}`);
});

test('a link to the sign-in page cannot make it send a form', async () => {
  expect(await (await app.request('/login?resend=/check')).text()).toContain('<form method="post" action="/login"');
});
