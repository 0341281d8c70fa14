import { readFileSync } from 'node:fs';
import { GiB } from '@tare/schema';
import { afterAll, expect, test } from 'vitest';
import { expectAccessible, launchBrowser, openPage } from '../../../../test/support/browser.ts';
import { untilNextPage } from '../../../../test/support/pages.ts';
import { ADMIN_TOKEN, startTestSite } from '../../../../test/support/site.ts';
import { cardReport } from '../../../../test/support/workloads.ts';

const site = await startTestSite([
  cardReport(23 * GiB, { device: { id: 'a', name: 'NVIDIA GeForce RTX 4090' } }),
  cardReport(7 * GiB, { device: { id: 'b', name: '<img src=x> "small"' } }),
]);
const browser = await launchBrowser();
afterAll(() => Promise.all([browser.close(), site.close()]));

/** A form with a mistake comes with status 400, which the console logs as an error. */
const pageWithMistakes = () => browser.newPage({ baseURL: site.url });

test('from an empty form to a printed purchase report', async () => {
  const page = await openPage(browser, site.url);
  const press = (name) => untilNextPage(page, () => page.getByRole('button', { name, exact: true }).click());
  await page.goto('/fit');
  await page.getByRole('textbox', { name: 'Name', exact: true }).fill('<phase> field');
  await page.getByLabel('Grid').first().fill('512x512x512');
  await page.getByLabel('Arrays').fill('4 x float64\n2 x complex128');
  await page.getByLabel('FFT', { exact: true }).selectOption('complex128');
  await press('Check the fit');

  const fleet = page.getByRole('table', { name: 'Your fleet: verdicts' }).getByRole('row');
  expect(await fleet.filter({ hasText: '<img src=x> "small"' }).innerText()).toMatch(/no\s+capacity/);
  expect(await fleet.filter({ hasText: 'RTX 4090' }).innerText()).toMatch(/fits.*measured/s);
  expect(await page.locator('#answer').innerText()).toContain('8,589,934,592 bytes');
  await expectAccessible(page);

  await untilNextPage(page, () => page.getByRole('link', { name: 'Sign in to save it' }).click());
  await page.getByLabel('Token', { exact: true }).fill(ADMIN_TOKEN);
  await press('Sign in');
  await press('Save');
  await untilNextPage(page, () => page.getByRole('link', { name: 'See which cards to buy' }).click());
  await page.getByLabel('Card', { exact: true }).fill('NVIDIA GeForce RTX 4090');
  await page.getByLabel('Price for one card (USD)').fill('$115');
  await press('Set the price');
  await page.getByText('your quote', { exact: true }).waitFor();
  await page.getByLabel('Rank by').selectOption('price-per-gib');
  await press('Apply');
  await page.waitForURL(/sort=price-per-gib/);
  await expectAccessible(page);

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'CSV' }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toMatch(/^\d+,NVIDIA GeForce RTX 4090,115,quote,5,/m);

  // The address alone gives the report, to someone who has not signed in.
  const reader = await openPage(browser, site.url);
  await reader.goto(page.url());
  await reader.evaluate('window.print = () => { document.body.dataset.printed = "yes" }');
  await reader.getByRole('button', { name: 'Print' }).click();
  expect(await reader.locator('body').getAttribute('data-printed')).toBe('yes');
  await reader.emulateMedia({ media: 'print' });
  await reader.setViewportSize({ width: 718, height: 1000 });
  const printed = await reader.locator('main').innerText();
  expect(printed).toMatch(/<phase> field\s+grid 512 × 512 × 512, 4 × float64, 2 × complex128, complex128 FFT/);
  expect(printed).toMatch(
    /\d\s+NVIDIA GeForce RTX 4090 little FP64\s+\$115\s+your quote\s+\$5\s.*23,552 MiB measured\s+your own card/s,
  );
  expect(printed).not.toMatch(/Apply|Sign in|Enter a price/);
  expect(await reader.evaluate('document.documentElement.scrollWidth - innerWidth')).toBe(0);
  expect((await reader.pdf({ format: 'A4' })).toString('latin1')).toMatch(/^%PDF.*\/Count [1-3]\b/s);
});

test("a pasted config.json takes the precision and context already typed, at a phone's width", async () => {
  const page = await openPage(browser, site.url, { viewport: { width: 390, height: 800 }, colorScheme: 'dark' });
  const config = { model_type: 'gpt2', n_embd: 768, n_layer: 12, n_head: 12, vocab_size: 50257 };
  await page.goto('/fit');
  await page.getByLabel('Precision', { exact: true }).selectOption('8 bits, integer');
  await page.getByLabel('Context length').fill('1k');
  await page.getByLabel('Workload file').fill(JSON.stringify(config));
  await untilNextPage(page, () => page.getByRole('button', { name: 'Check the fit' }).click());
  await page.getByText('0.12B parameters in int8, 1 × 1,024 tokens').waitFor();
  await expectAccessible(page);

  await page.getByLabel('Batch').fill('4');
  await untilNextPage(page, () => page.getByRole('button', { name: 'Check the fit' }).click());
  await page.getByText('0.12B parameters in int8, 4 × 1,024 tokens').waitFor();
  expect(await page.getByLabel('Model', { exact: true }).innerText()).toContain('From your file: gpt2');
});

test('a named model is three choices, and the answer names the smallest card and the count of smaller ones', async () => {
  const page = await openPage(browser, site.url);
  await page.goto('/fit');
  expect(await page.getByLabel('LoRA rank').isVisible()).toBe(false);
  await page.getByLabel('Model', { exact: true }).selectOption('Llama 3.3 70B');
  await page.getByLabel('Precision', { exact: true }).selectOption('4 bits');
  await page.getByLabel('Context length').fill('32k');
  await untilNextPage(page, () => page.keyboard.press('Enter'));
  const rowOf = (table, name) =>
    page
      .getByRole('table', { name: `${table}: verdicts` })
      .getByRole('row')
      .filter({ hasText: name })
      .innerText();
  expect(await rowOf('Your fleet', 'RTX 4090')).toMatch(/no\s+capacity.*MiB\s+\d\b/s);
  expect(await page.locator('.stats').innerText()).toMatch(/Smallest that holds it\s+\w+/);
  expect(await page.getByRole('table', { name: 'Terms' }).innerText()).toMatch(/attention cache\s+10,240 MiB/);

  await untilNextPage(page, () => page.getByRole('link', { name: /^Show all \d+/ }).click());
  await page.getByRole('link', { name: 'Show fewer' }).waitFor();
  expect(await page.evaluate('document.body.scrollHeight')).toBeLessThan(4000);
  await expectAccessible(page);
});

test('a mistake stands beside its field, which has the focus', async () => {
  const page = await pageWithMistakes();
  await page.goto('/fit');
  await page.getByLabel('Parameters').fill('70 billion');
  await page.getByLabel('Context length').fill('long');
  await untilNextPage(page, () => page.keyboard.press('Enter'));
  const field = page.locator('.field', { has: page.getByLabel('Context length') });
  expect(await field.getByRole('alert').innerText()).toContain('"long" is not a count');
  await expect.poll(() => page.evaluate('document.activeElement.name')).toBe('contextLength');
  expect(await page.getByLabel('Parameters').inputValue()).toBe('70 billion');
});

test('a saved workload reopens in the form, and Save stores what is typed, under the name that is typed', async () => {
  const page = await pageWithMistakes();
  const saved = async () => {
    const { items } = await (await fetch(`${site.url}/api/v1/workloads`)).json();
    return items.flatMap(({ name, workload: { model } }) => (model ? `${name}: ${model.task} ${model.loraRank}` : []));
  };
  const save = async (name, button = 'Save') => {
    await page.getByRole('textbox', { name: 'Name', exact: true }).fill(name);
    await untilNextPage(page, () => page.getByRole('button', { name: button, exact: true }).click());
  };
  await page.goto('/login?next=/fit');
  await page.getByLabel('Token', { exact: true }).fill(ADMIN_TOKEN);
  await page.getByRole('button', { name: 'Sign in', exact: true }).click();
  await page.getByLabel('Model', { exact: true }).selectOption('Qwen3 8B');
  await page.getByLabel('Task').selectOption('lora');
  await page.getByLabel('LoRA rank').fill('8');
  await save('tune');

  await page.goto('/fit?saved=tune');
  expect(await page.getByLabel('Model', { exact: true }).inputValue()).toBe('Qwen3 8B');
  await page.getByLabel('LoRA rank').fill('32');
  await save('tune');
  expect(await saved()).toEqual(['tune: lora 32']);
  await save('renamed');
  expect(await saved()).toEqual(['renamed: lora 32']);

  await page.getByLabel('Task').selectOption('serve');
  await save('served', 'Save as a copy');
  await save('renamed');
  expect(await page.getByRole('alert').innerText()).toContain('another workload is saved as "renamed"');
  expect(await saved()).toEqual(['renamed: lora 32', 'served: serve undefined']);
});
