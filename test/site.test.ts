import { readFileSync } from 'node:fs';
import { heartbeatSchema } from '@tare/schema';
import { addAgent, addReject, listRequests, recordHeartbeat } from '@tare/store';
import { parse } from 'csv-parse/sync';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { expectAccessible, launchBrowser, openPage, signIn } from './support/browser.ts';
import { textOf } from './support/pages.ts';
import { cardReport, noise, uuidOf } from './support/reports.ts';
import { startTestSite } from './support/site.ts';
import { storeOf } from './support/store.ts';
import { startTare } from './support/tare.ts';

const MARKUP = '</script><img src=x onerror=alert(1)>"\'\n=1+1';
const speed = noise(0.01);
const T4 = { name: 'Tesla T4', totalMiB: 15_360, reservedMiB: 181, contextMiB: 100, speed: 0.1, host: 'small' };
const markedUp = cardReport({ card: 20, name: MARKUP, host: MARKUP, driver: `${MARKUP}2`, day: 9, reservedMiB: 900 });
const simulated = cardReport({ card: 30, name: 'Paper GPU', source: 'simulated', host: 'paper' });
const reports = [
  ...[0, 1, 2, 3, 4, 5].map((card) => cardReport({ card, speed })),
  ...[0, 1, 2, 3].map((card) => cardReport({ card, speed, day: 30, driver: '570.86', reservedMiB: 792 })),
  cardReport({ card: 2, speed: 0.8, day: 40, driver: '570.86', reservedMiB: 792 }),
  cardReport({ card: 10, ...T4 }),
  cardReport({ card: 20, name: MARKUP, host: MARKUP, driver: MARKUP }),
  markedUp,
  simulated,
];

let browser: Browser;
let site: Awaited<ReturnType<typeof startTestSite>>;
beforeAll(async () => {
  [browser, site] = await Promise.all([launchBrowser(), startTestSite(reports)]);
  for (const [name, silentHours] of Object.entries({ 'lab-0': 0, 'lab-1': 5, small: 50 })) {
    const atMs = Date.now() - silentHours * 3_600_000;
    const card = { device: reports[0].device, holders: [{ pid: 7, name: MARKUP, bytes: 5e9 }], occupancy: 'busy' };
    const heartbeat = {
      version: '1',
      sentAt: new Date(atMs).toISOString(),
      intervalSeconds: 600,
      host: {},
      cards: [card],
    };
    addAgent(site.store, { name, publicKey: name, local: false });
    recordHeartbeat(
      site.store,
      name,
      heartbeatSchema.parse({ ...heartbeat, activity: MARKUP, spooledReports: 0 }),
      atMs,
    );
  }
  addReject(site.store, 'lab-0', 'not valid JSON', Buffer.from(MARKUP));
});
afterAll(() => Promise.all([browser.close(), site.close()]));

test('compare two cards, by keyboard, in a view that its address brings back', async () => {
  const page = await openPage(browser, site.url);
  await page.goto('/compare');
  for (const name of [/H100.*570\.86/, /Tesla T4/]) await page.getByRole('checkbox', { name }).press('Space');
  await page.getByRole('button', { name: 'Compare the ticked' }).press('Enter');
  await page.waitForURL(/pick=.*pick=/);
  await page.reload();
  const usable = page.getByRole('table', { name: 'Side by side' }).getByRole('row', { name: /^Usable/ });
  expect(await textOf(usable)).toMatch(/80,240 MiB.*−81\.2% 15,079 MiB/);
  await expectAccessible(page);
});

test('find the driver that cost memory', async () => {
  const page = await openPage(browser, site.url, { colorScheme: 'dark' });
  await page.goto('/');
  await expectAccessible(page);
  await page
    .getByRole('listitem')
    .filter({ hasText: /H100.*Usable −312 MiB/ })
    .getByRole('link')
    .click();
  const event = page.getByRole('row', { name: /driver 550\.54 → 570\.86/ });
  expect(await textOf(event)).toMatch(/regression.*4 cards.*Usable −312 MiB Reserved \+312 MiB/);
  await expectAccessible(page);
  await event.getByRole('link', { name: /H100/ }).click();
  expect(await textOf(page.getByRole('table', { name: 'Changes' }))).toContain(
    'driver 550.54 → 570.86 4 cards 2026-01-31',
  );
  await expectAccessible(page);

  await page.goto('/compare?model=H100');
  const matrix = page.getByRole('table', { name: 'Usable memory by model and driver' });
  expect(await textOf(matrix)).toMatch(/550\.54 570\.86.*80,552 MiB 2 cards −312 MiB 80,240 MiB 4 cards/);
  await page.getByLabel('As of').fill('2026-01-15');
  await page.getByRole('button', { name: 'Apply' }).click();
  await page.waitForURL(/asOf=2026-01-15/);
  expect(await textOf(matrix)).toMatch(/80,552 MiB 6 cards$/);
});

test('find the odd card in a cohort, and ask for another probe, on a phone', async () => {
  const page = await openPage(browser, site.url, { viewport: { width: 375, height: 700 } });
  await signIn(page);
  await expectAccessible(page);
  await page
    .getByRole('listitem')
    .filter({ hasText: /on lab-0: Triad.*against 3 peers/ })
    .getByRole('link')
    .click();
  await page.getByText(uuidOf(2)).first().waitFor();
  const triad = page.getByRole('table', { name: /This card against others/ }).getByRole('row', { name: /^Triad/ });
  expect(await textOf(triad)).toMatch(/2,480 GB\/s.*−(19|20)\.\d%/);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Probe now' }).click();
  await page.getByText('Probe requested').waitFor();
  expect(listRequests(site.store)).toMatchObject([{ agent: 'lab-0' }]);
  await expectAccessible(page);
});

test('export a filtered view', async () => {
  const page = await openPage(browser, site.url);
  await page.goto('/compare');
  await page.getByLabel('Driver', { exact: true }).selectOption('570.86');
  await page.getByRole('button', { name: 'Apply' }).click();
  await page.waitForURL('/compare?by=model&driver=570.86');
  const download = async (name: string) => {
    const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name }).click()]);
    return readFileSync(await file.path(), 'utf8');
  };
  expect(parse(await download('Export CSV'), { columns: true })).toMatchObject([
    { driver: '570.86', devices: '4', usableBytes: `${80_240 * 2 ** 20}` },
  ]);
  const lines = (await download('Export reports')).trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual(reports.filter(({ device }) => device.driver === '570.86'));
});

test('the fleet shows each host as online, stale or gone, and the rejects', async () => {
  const page = await openPage(browser, site.url);
  await page.goto('/fleet');
  expect(await textOf(page.getByRole('table', { name: 'Hosts' }))).toMatch(
    /small Host silent gone.*lab-1 Host silent stale.*lab-0 [\w ]*online/,
  );
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Rejects' }).click();
  await page.getByRole('row', { name: /lab-0 not valid JSON/ }).waitFor();
});

test('names stay text in every page and chart', async () => {
  const page = await openPage(browser, site.url);
  const { items } = await (await fetch(`${site.url}/api/v1/devices?device=${uuidOf(20)}`)).json();
  const paths = ['/', '/compare?by=driver', '/drift', '/fleet', '/devices', '/reports', '/rejects', '/hosts/lab-0'];
  const own = [
    `/hosts/${encodeURIComponent(MARKUP)}`,
    `/devices/${items[0].key}`,
    `/reports/${markedUp.id}`,
    '/history?model=onerror',
  ];
  for (const path of [...paths, ...own]) {
    await page.goto(path);
    expect(await page.locator('main').textContent(), path).toContain(MARKUP);
    expect(await page.locator('main img').count(), path).toBe(0);
  }
  await page.locator('[data-chart] circle').last().hover({ force: true });
  await page.locator('[data-chart] text', { hasText: '<img src=x' }).first().waitFor();
});

test('a simulated card stays out unless asked for, and marks each page that shows it', async () => {
  const { items } = await (await fetch(`${site.url}/api/v1/devices?source=simulated`)).json();
  const shown = [
    '/fleet',
    '/devices',
    '/reports',
    '/hosts/paper',
    `/devices/${items[0].key}`,
    `/reports/${simulated.id}`,
  ];
  const views = ['/', '/compare', '/history', '/drift'];
  const marks = async (path: string) => {
    const html = await (await fetch(site.url + path)).text();
    return [path, html.includes('Paper GPU'), html.includes('Simulated data.')];
  };
  for (const path of [...shown, ...views.map((view) => `${view}?source=simulated`)])
    expect(await marks(path)).toEqual([path, true, true]);
  for (const path of views) expect(await marks(path)).toEqual([path, false, false]);
});

test('an empty store shows the reference results, and how to add a machine', async () => {
  const empty = await startTestSite([], { store: storeOf([], [cardReport()]) });
  onTestFinished(empty.close);
  const page = await openPage(browser, empty.url);
  await page.goto('/');
  expect(await textOf(page.locator('main'))).toMatch(
    /No card of yours.*tare enroll.*not your cards.*H100.*78\.7 of 80 GiB/,
  );
  await page.getByRole('link', { name: '2026-01-01 00:00' }).click();
  const waterfall = page.getByRole('figure', { name: /waterfall/ });
  expect(await textOf(waterfall)).toMatch(
    /Advertised 81,920 MiB.*Reserved reported −480 MiB.*Usable measured 80,552 MiB/,
  );
  await expectAccessible(page);
});

test('the demo serves a year of a mixed fleet, marked as simulated on every page', async () => {
  const demo = startTare(['demo', '--port', '0', '--json']);
  onTestFinished(() => void demo.child.kill());
  const { url, adminTokenFile } = await vi.waitFor(() => JSON.parse(demo.output.stdout), {
    timeout: 110_000,
    interval: 200,
  });
  const get = async (path: string) => (await fetch(url + path)).text();
  for (const path of ['/', '/compare', '/fleet', '/history', '/drift', '/fit', '/buy', '/catalog', '/nowhere']) {
    expect(await get(path), path).toContain('Simulated data.');
  }
  expect(await get('/login')).toContain(`cat ${adminTokenFile}`);
  expect(await get('/fleet')).not.toContain('enroll lab-01');
  expect(await get('/compare')).toMatch(/Matrix BF16.*6\d\d TFLOP\/s/s);
  const { groups } = JSON.parse(await get('/api/v1/compare?by=vendor'));
  expect(groups.map(({ name, source }) => `${name} ${source}`)).toEqual([
    'nvidia simulated',
    'amd simulated',
    'intel simulated',
  ]);
  const { points } = JSON.parse(await get('/api/v1/history?host=desk-03')).items[0];
  expect(Date.parse(points.at(-1).at) - Date.parse(points[0].at)).toBeGreaterThan(360 * 86_400_000);
  expect(JSON.parse(await get('/api/v1/drift')).regressions).toEqual({ change: 3, peer: 1 });
  demo.child.kill('SIGINT');
  expect((await demo.done).status).toBe(0);
});
