import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import type { Page } from 'playwright-core';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { purchaseSchema } from '../apps/web/src/buy/schemas.ts';
import { expectAccessible, launchBrowser, openPage, signIn } from './support/browser.ts';
import { runTare, scratchDir, startTare } from './support/tare.ts';

const SHORTLIST = ['2 × H200 NVL', '4 × RTX PRO 6000', '4 × L40S', 'MI300X'];
const SERVER_EDITION = 'NVIDIA RTX PRO 6000 Blackwell Server';
/** A4 less the margins, in CSS pixels. */
const PAPER = { width: 718, height: 1030 };

const browser = await launchBrowser();
afterAll(() => browser.close());

async function serve(...args: string[]): Promise<{ url: string; adminTokenFile: string }> {
  const tare = startTare([...args, '--port', '0', '--json']);
  onTestFinished(async () => {
    tare.child.kill('SIGINT');
    await tare.done;
  });
  return vi.waitFor(() => JSON.parse(tare.output.stdout), { timeout: 110_000, interval: 200 });
}

async function press(page: Page, name: string) {
  await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name, exact: true }).click()]);
}

const rowOf = (page: Page, option: string) =>
  page.getByRole('table', { name: 'Options' }).getByRole('row').filter({ hasText: option }).innerText();

/** The text on paper, once it is sure that the case leads on the first page and that nothing is cut off. */
async function print(page: Page, mostPages: number): Promise<string> {
  await page.emulateMedia({ media: 'print' });
  await page.setViewportSize(PAPER);
  const opening = await page.getByRole('region', { name: 'Recommendation' }).boundingBox();
  expect((await page.evaluate<number>('scrollY')) + opening.y + opening.height).toBeLessThan(PAPER.height);
  expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBe(0);
  const [, pages] = /\/Count (\d+)/.exec((await page.pdf({ format: 'A4' })).toString('latin1'));
  expect(Number(pages)).toBeLessThanOrEqual(mostPages);
  const text = await page.locator('main').innerText();
  expect(text).not.toMatch(/Apply|Sign in|Enter a quote|Add a job|Remove/);
  return text;
}

test('from an empty install to a printed case for a shortlist, with a 70B model served and fine-tuned', {
  timeout: 240_000,
}, async () => {
  const dataDir = scratchDir();
  const { url, adminTokenFile } = await serve('up', '--no-agent', '--nats-port', '0', '--data', dataDir);
  const page = await openPage(browser, url);
  await signIn(page, readFileSync(adminTokenFile, 'utf8').trim());
  await page.getByRole('navigation').getByRole('link', { name: 'Buy' }).click();
  await page.getByRole('link', { name: 'set your currency' }).click();
  await page.getByLabel('Rate to the dollar').fill('1 EUR = 1.08 USD');
  await press(page, 'Set the currency');

  await page.getByRole('navigation').getByRole('link', { name: 'Buy' }).click();
  await page.getByLabel('Language model').selectOption('Llama 3.3 70B');
  await page.getByLabel('Sequences at once').selectOption('8');
  await press(page, 'Add the job');
  await page.getByLabel('Task').selectOption('Fine-tune it with LoRA');
  await press(page, 'Add the job');
  await page.getByLabel('Shortlist').fill(SHORTLIST.join('\n'));
  await page.getByLabel('Budget in EUR').fill('60,000');
  await press(page, 'Apply');
  expect(await rowOf(page, 'H200 NVL')).toMatch(/Over the budget by €3,889.*€63,889.*street price/s);

  for (const [card, price] of [
    ['H200 NVL', '€29000'],
    [SERVER_EDITION, '7,500'],
    ['RTX 4090', '1900'],
  ]) {
    await page.getByLabel('Card', { exact: true }).fill(card);
    await page.getByLabel('Price for one card').fill(price);
    await press(page, 'Set the price');
  }
  await page.getByLabel('Rank by').selectOption('bandwidth');
  await press(page, 'Apply');
  await expectAccessible(page);

  const csvPath = await page.getByRole('link', { name: 'CSV' }).getAttribute('href');
  const csv = await (await fetch(url + csvPath)).text();
  const flags = [...SHORTLIST.flatMap((option) => ['--card', option]), '--budget', '60k', '--sort', 'bandwidth'];
  expect((await runTare(['buy', ...flags, '--format', 'csv', '--data', dataDir])).stdout).toBe(csv);
  expect(parse(csv, { columns: true })[0]).toMatchObject({ card_count: '2', total_price: '58000', currency: 'EUR' });

  // The reviewer has the address, and no token.
  const reviewer = await openPage(browser, url, { viewport: { width: 390, height: 800 } });
  await reviewer.goto(await page.getByRole('link', { name: 'Permalink' }).getAttribute('href'));
  await expectAccessible(reviewer);
  const printed = await print(reviewer, 3);
  expect(printed).toMatch(
    /^Purchase report\s+As of .*\s+Buy 2 × NVIDIA H200 NVL, for €58,000 \(your quote\)\.\s+What for\s[\s\S]*?\sWhy\s+It holds “Llama 3\.3 70B, LoRA” over 2 cards/,
  );
  expect(printed).toMatch(/It leaves €2,000 of.*Still uncertain.*judge memory alone.*1 EUR = 1\.08 USD.*Sources/s);
  expect(await rowOf(reviewer, SERVER_EDITION)).toMatch(/€30,000\s+€7,500 each\s+your quote.*fits.*fits/s);
  expect(await rowOf(reviewer, '4 × NVIDIA L40S')).toContain('Too small for “Llama 3.3 70B, LoRA”');
  expect(await rowOf(reviewer, 'MI300X')).toMatch(/sold in servers.*street price.*fits.*fits/s);
  expect(await rowOf(reviewer, 'RTX 4090')).toContain('your quote');

  const mistaken = await browser.newPage({ baseURL: url });
  await mistaken.goto('/buy');
  await mistaken.getByLabel('Shortlist').fill('2 x H200 NVL\n4 x L41S');
  await mistaken.getByLabel('Budget').fill('60k');
  await press(mistaken, 'Apply');
  expect(await mistaken.getByRole('alert').innerText()).toContain('no card is named like "L41S"');
  expect(await mistaken.getByLabel('Shortlist').inputValue()).toBe('2 x H200 NVL\n4 x L41S');
  expect(await mistaken.getByLabel('Budget').inputValue()).toBe('60k');
});

test("in the demo, from the lab's usage to a printed case", { timeout: 240_000 }, async () => {
  const { url } = await serve('demo');
  const page = await openPage(browser, url);
  await page.goto('/usage');
  await page.getByRole('link', { name: 'What to buy for these jobs' }).click();
  await page.getByLabel('Budget').fill('60k');
  await press(page, 'Apply');
  await expectAccessible(page);

  const json = await (await fetch(url + (await page.getByRole('link', { name: 'JSON' }).getAttribute('href')))).text();
  const { usage, cards, recommendation } = JSON.parse(json);
  expect(purchaseSchema.parse(JSON.parse(json))).toEqual(JSON.parse(json));
  const countOf = async (fixedShare: boolean) =>
    (await (await fetch(`${url}/api/v1/jobs?fixedShare=${fixedShare}&limit=1`)).json()).total;
  expect([usage.judged.jobs, usage.fixedShare.jobs]).toEqual([await countOf(false), await countOf(true)]);
  expect(usage.fixedShare.jobs).toBeGreaterThan(0);
  expect(cards.filter(({ totals }) => totals.price.amount > 60_000)).toEqual([]);

  const printed = await print(page, 4);
  expect(printed).toContain(`From simulated usage: Buy ${recommendation.option}, for $`);
  expect(printed).toMatch(/of the lab's simulated jobs.*had no card free \d+ times.*The usage is simulated/s);
  expect(printed).toMatch(/Counted apart, and in no share: [\d,]+ jobs/);
  expect(printed + json).not.toMatch(/vision-1|student-1|language-1/);
});
