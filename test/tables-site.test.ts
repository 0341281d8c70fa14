// Lists and tables as a reader meets them: on a phone, in a small window, with long names and by keyboard.

import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectAccessible, launchBrowser, openPage } from './support/browser.ts';
import { rowsOf, textOf } from './support/pages.ts';
import { cardReport } from './support/reports.ts';
import { ADMIN_TOKEN, startTestSite } from './support/site.ts';
import { addSent, beat, storeOf } from './support/store.ts';

const PHONE = { width: 390, height: 700 };
const LONG_HOST = `gpu-${'node'.repeat(14)}`;
const LONG_DRIVER = `OpenCL_3.0_${'build.20260101.'.repeat(7)}`;
// They differ in the middle alone.
const TWIN_IDS = ['0000:3b:00.0', '0000:5e:00.0'].map((address) => `GPU-of-the-same-batch-and-host-at-${address}`);

const twins = TWIN_IDS.map((id) => cardReport({ id, host: 'twins', findings: ['spill'] }));
const longNamed = cardReport({ card: 5, host: LONG_HOST, driver: LONG_DRIVER });
const drivers = ['535.1', '550.54', '570.86', '580.1'].map((driver, card) => cardReport({ card, driver }));
const busy = cardReport({ card: 9, host: 'shared', busy: true, otherMiB: 30_000 });
const simulated = [20, 21, 22, 23, 24, 25, 26, 27].map((card) => cardReport({ card, source: 'simulated' }));

let browser: Browser;
let site: Awaited<ReturnType<typeof startTestSite>>;
let fresh: typeof site;
beforeAll(async () => {
  const cpu = cardReport({ id: 'software-1', name: 'cpu-skylake', vendor: 'pocl', api: 'opencl', host: 'hub' });
  const store = storeOf([], [cardReport()]);
  cpu.device.kind = 'software';
  // No monitor covers a CPU.
  cpu.memory.otherProcessBytes = null;
  addSent(store, [cpu]);
  beat(store, 'hub', []);
  [browser, site, fresh] = await Promise.all([
    launchBrowser(),
    startTestSite([...twins, longNamed, ...drivers, busy, ...simulated]),
    startTestSite([], { store }),
  ]);
});
afterAll(() => Promise.all([browser.close(), site.close(), fresh.close()]));

/** The text of each cell and menu entry that reaches past the window, or that has a part cut off. */
function cutOff(page: Page): Promise<string[]> {
  return page.locator('table:not(.pinned) td, table:not(.pinned) td *, nav a').evaluateAll((elements) =>
    elements
      .filter((element) => element.checkVisibility())
      .filter((element) => {
        const scroller = element.closest('.table-scroll, nav') as Element;
        const isClipped = getComputedStyle(element).overflowX === 'hidden' && element.scrollWidth > element.clientWidth;
        const limit = Math.min(innerWidth, scroller.getBoundingClientRect().right);
        return isClipped || element.getBoundingClientRect().right > limit + 1;
      })
      .map((element) => element.textContent),
  );
}

test.for([390, 1000])('at %i px no column or menu entry is out of view, whatever the names', async (width) => {
  const page = await openPage(browser, site.url, { viewport: { width, height: 700 } });
  const lists = ['/fleet', '/devices', '/reports', `/hosts/${LONG_HOST}`, `/reports/${longNamed.id}`];
  for (const path of [...lists, '/compare', '/compare?by=driver', '/compare?by=vendor', '/fit?array=60GiB']) {
    const response = await page.goto(path);
    expect(response.status(), path).toBe(200);
    expect(await page.locator('td').count(), path).toBeGreaterThan(0);
    expect(await cutOff(page), path).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth'), path).toBe(width);
  }
});

test('a long name wraps, and the table keeps its columns in a small window', async () => {
  const page = await openPage(browser, site.url, { viewport: { width: 1000, height: 700 } });
  for (const [path, head] of [
    ['/reports', 'Basis'],
    ['/compare', 'Basis and age'],
  ]) {
    await page.goto(path);
    const [first, last] = [page.getByRole('columnheader').first(), page.getByRole('columnheader', { name: head })];
    const [firstBox, lastBox] = [await first.boundingBox(), await last.boundingBox()];
    expect(lastBox.y, path).toBe(firstBox.y);
    expect(lastBox.x, path).toBeGreaterThan(800);
  }
});

test('on a phone each figure of a row has its head, and the list can still be sorted', async () => {
  const page = await openPage(browser, site.url, { viewport: PHONE });
  await page.goto('/devices?source=measured');
  await page.getByRole('link', { name: 'Usable', exact: true }).click();
  await page.waitForURL(/sort=-usableBytes/);
  const usable = page
    .getByRole('row', { name: /spills/i })
    .first()
    .getByRole('cell', { name: /^80,552 MiB/ });
  expect(await usable.evaluate((cell) => getComputedStyle(cell, '::before').content)).toContain('Usable');
  await expectAccessible(page);
});

test('a matrix keeps its columns, and says that it scrolls only where it does', async () => {
  const page = await openPage(browser, site.url, { viewport: PHONE });
  await page.goto('/compare');
  const matrix = page.getByRole('region', { name: 'Usable memory by model and driver' });
  const cue = () => matrix.evaluate((holder) => getComputedStyle(holder, '::before').content);
  expect(await cue()).toContain('Scroll sideways');
  await page.setViewportSize({ width: 1280, height: 700 });
  await expect.poll(cue).toBe('none');
});

test('like cards of one host can be told apart, in lists and in labels', async () => {
  const page = await openPage(browser, site.url, { viewport: PHONE });
  for (const [path, caption] of [
    ['/reports?host=twins', 'Reports'],
    ['/devices?host=twins', 'Devices'],
    ['/fit?array=1GiB&all=true', 'Machines'],
  ]) {
    await page.goto(path);
    const rows = await rowsOf(page, caption);
    const twinRows = rows.filter((row) => row.includes('twins'));
    expect(twinRows.map((row) => TWIN_IDS.find((id) => row.includes(id))).sort()).toEqual(TWIN_IDS);
  }
  await page.goto(`/compare?${TWIN_IDS.map((id) => `pick=${id}`).join('&')}`);
  const labels = page.getByRole('figure', { name: "The picked cards' memory" }).locator('.bar-name .muted');
  expect(await labels.allInnerTexts()).toEqual([
    expect.stringContaining('…b:00.0'),
    expect.stringContaining('…e:00.0'),
  ]);
  expect(await labels.first().evaluate((label) => label.scrollWidth - label.clientWidth)).toBe(0);
});

test("on a phone a bar chart cuts no card's name, and its axis's labels do not touch", async () => {
  const page = await openPage(browser, site.url, { viewport: PHONE });
  await page.goto('/fit?array=85GiB');
  const names = page.locator('.bar-name > :first-child');
  expect(await names.allInnerTexts()).toContain('NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation');
  expect(await names.evaluateAll((all) => all.filter((name) => name.scrollWidth > name.clientWidth).length)).toBe(0);

  for (const width of [320, 390, 430]) {
    await page.setViewportSize({ ...PHONE, width });
    await page.goto(`/reports/${longNamed.id}`);
    const ticks = page.locator('.bars').first().locator('svg text');
    const boxes = await ticks.evaluateAll((all) => all.map((tick) => tick.getBoundingClientRect().toJSON()));
    const gapsPx = boxes.slice(1).map(({ left }, index) => left - boxes[index].right);
    expect(gapsPx.length).toBeGreaterThan(0);
    expect(Math.min(...gapsPx)).toBeGreaterThan(5);
  }
});

test('a run on a busy card is headlined "at least" wherever it shows', async () => {
  const page = await openPage(browser, site.url);
  await page.goto('/reports?host=shared');
  expect(await rowsOf(page, 'Reports')).toEqual([expect.stringContaining('at least 50,552 MiB')]);
  await page.goto('/devices?host=shared');
  expect(await rowsOf(page, 'Devices')).toEqual([expect.stringContaining('at least 50,552 MiB')]);
  await page.getByRole('link', { name: /H100/ }).click();
  await page.waitForURL(/devices\/./);
  const headline = page.locator('.stat').first();
  expect(await textOf(headline)).toMatch(/at least.*50,552 MiB/);
  await page.goto(`/reports/${busy.id}`);
  expect(await textOf(headline)).toMatch(/at least.*50,552 MiB/);
});

test('a card whose counters show a fault does not look sound in the list of devices', async () => {
  const findings = [
    { code: 'ecc-uncorrectable', message: 'It has had 3 uncorrectable ECC errors.', advice: 'Reset it.', level: 3 },
  ];
  const cards = [{ device: busy.device, holders: [], occupancy: 'busy', findings }];
  beat(site.store, 'shared', [], { cards });
  const html = await (await fetch(`${site.url}/devices?host=shared`)).text();
  expect(html).toContain('Uncorrectable ECC errors');
});

test('keyboard focus never hides under the sticky banner', async () => {
  const page = await openPage(browser, site.url, { viewport: PHONE });
  await page.goto('/devices?source=simulated');
  const banner = page.getByRole('complementary', { name: 'Simulated data' });
  const links = page.getByRole('table').getByRole('link');
  await links.nth(11).focus();
  // The link before it is within the window, and behind the banner.
  await links.nth(10).evaluate((link) => scrollBy(0, link.getBoundingClientRect().top - 5));
  await page.keyboard.press('Shift+Tab');
  const [covered, focused] = [await banner.boundingBox(), await page.locator(':focus').boundingBox()];
  expect(focused.y).toBeGreaterThanOrEqual(covered.y + covered.height);
});

test.for([
  '/fleet?name=nobody',
  '/fleet?label=room=none',
  '/devices?model=nothing',
  '/reports?driver=1.0',
  '/rejects?agent=nobody',
])('%s says that nothing matches, and not that nothing is here', async (path) => {
  const html = await (await fetch(site.url + path)).text();
  expect(html).toMatch(/No [\w ]+ matches these filters/);
  expect(html).not.toMatch(/here yet|has been rejected/);
});

test.for([
  '/?label=junk',
  '/fleet?status=junk',
  '/devices?ecc=junk',
  '/reports?since=junk',
  '/usage?since=junk',
  '/jobs?since=junk',
])('%s stays on its filters', async (path) => {
  const response = await fetch(site.url + path);
  expect(response.status).toBe(400);
  expect(await response.text()).toContain('aria-label="Filters"');
});

test('an overview of nothing but a vendor dump says why it has no totals', async () => {
  const dumped = await startTestSite();
  onTestFinished(dumped.close);
  const headers = { Authorization: `Bearer ${ADMIN_TOKEN}` };
  await fetch(`${dumped.url}/api/v1/import`, {
    method: 'POST',
    headers,
    body: 'name, memory.total\nNVIDIA L40S, 46068 MiB',
  });
  expect(await (await fetch(dumped.url)).text()).toContain('so there are no totals');
  expect(await (await fetch(site.url)).text()).not.toContain('so there are no totals');
});

test("an empty install takes neither the reference cards nor the hub's CPU for the user's cards", async () => {
  const page = await openPage(browser, fresh.url);
  await page.goto('/');
  const overview = await textOf(page.locator('main'));
  expect(overview).toMatch(/No card of yours has been measured yet.*a CPU stood in.*Reference results: not your cards/);
  expect(overview).not.toContain('cpu-skylake');
  expect(await page.locator('.stat').count()).toBe(0);
  await expectAccessible(page);

  await page.goto('/compare?by=driver');
  expect(await textOf(page.locator('main'))).not.toContain('Inventory');
  await page.goto('/fleet');
  expect(await rowsOf(page, 'Hosts')).toEqual([expect.stringContaining('None found –')]);
  await page.goto('/devices');
  await page.getByText('No card has a report here yet.').waitFor();
  await page.getByRole('link', { name: '1 software device' }).click();
  expect(await rowsOf(page, 'Devices')).toEqual([expect.stringContaining('cpu-skylake a CPU, not a card')]);
});
