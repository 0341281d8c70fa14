// Sessions and forms, as a browser shows them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { enterQuote, listQuotes } from '@tare/answers';
import { MiB } from '@tare/schema';
import { listWorkloads, openStore, readWorkload } from '@tare/store';
import type { Page } from 'playwright-core';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { expectAccessible, launchBrowser, signIn } from './support/browser.ts';
import { formLab, saveGrid } from './support/form-lab.ts';
import { ADMIN_TOKEN, startTestSite } from './support/site.ts';
import { scratchDir, TARE_BIN } from './support/tare.ts';

const dataDir = scratchDir();
const site = await startTestSite([], { store: formLab(dataDir) });
const browser = await launchBrowser();
afterAll(() => Promise.all([browser.close(), site.close()]));

/** `openPage` would count a refused form's status as an error. */
async function newPage(baseURL = site.url) {
  const context = await browser.newContext({ baseURL, viewport: { width: 390, height: 800 } });
  onTestFinished(() => context.close());
  return context.newPage();
}

async function adminPage(path: string) {
  const page = await newPage();
  await signIn(page);
  await page.goto(path);
  return page;
}

async function press(page: Page, name: string) {
  await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name, exact: true }).click()]);
}

async function signOutInAnotherTab(page: Page) {
  const tab = await page.context().newPage();
  await tab.goto('/check');
  await press(tab, 'Sign out');
  await tab.close();
}

async function enterToken(page: Page, button: string, token = ADMIN_TOKEN) {
  await page.getByLabel('Token', { exact: true }).fill(token);
  await press(page, button);
}

const quoteOf = (name: string) => listQuotes(site.store).find((card) => card.name === `NVIDIA ${name}`);
const savedNames = () => listWorkloads(site.store).map(({ name }) => name);

test('after Sign out, Back shows nothing of a private site', async () => {
  const privateSite = await startTestSite([], { store: openStore(dataDir), privateReads: true });
  onTestFinished(privateSite.close);
  const page = await newPage(privateSite.url);
  await signIn(page);
  await page.goto('/hosts/lab-0');
  await press(page, 'Sign out');
  await page.goBack();
  expect(await page.locator('h1').innerText()).toBe('Sign in');
  await enterToken(page, 'Sign in');
  expect(await page.locator('h1').innerText()).toBe('lab-0');
});

test("a page that the browser kept in memory drops its users' names once its session is signed out", async () => {
  const page = await adminPage('/jobs/1');
  await page.getByText('ada', { exact: true }).waitFor();
  await signOutInAnotherTab(page);
  // Playwright turns the back-forward cache off, so this stands in for the page's return from it.
  await page.evaluate('dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }))');
  await page.getByRole('link', { name: 'Sign in to see' }).waitFor();
});

test('a mistyped price stays on the purchase page, and outlives the session and a wrong token', async () => {
  const page = await adminPage('/buy?budget=60k');
  const price = page.getByLabel('Price for one card');
  await page.getByLabel('Card', { exact: true }).fill('L40S');
  await price.fill('7.900');
  await page.getByLabel('Note', { exact: true }).fill('<b>"Acme" & Söhne');
  await press(page, 'Set the price');
  expect(page.url()).toBe(`${site.url}/buy?budget=60k`);
  expect([await price.inputValue(), await price.getAttribute('aria-invalid')]).toEqual(['7.900', 'true']);
  await expect.poll(() => page.evaluate('document.activeElement.name')).toBe('quote');
  await expectAccessible(page);

  await price.fill('7900');
  await signOutInAnotherTab(page);
  await press(page, 'Set the price');
  await expectAccessible(page);
  await enterToken(page, 'Sign in and send the form', 'wrong');
  expect(quoteOf('L40S')).toBeUndefined();
  await enterToken(page, 'Sign in and send the form');
  expect(page.url()).toBe(`${site.url}/buy?budget=60k#quote`);
  expect(await page.getByRole('status').innerText()).toContain('L40S is $7,900 (<b>"Acme" & Söhne).');
  expect(await page.evaluate('document.activeElement.role')).toBe('status');
  await expectAccessible(page);
});

test('what is typed on Fit is there after a sign-in, and a taken name loses none of it', async () => {
  const page = await newPage();
  const name = page.getByRole('textbox', { name: 'Name', exact: true });
  await page.goto('/fit');
  await page.getByLabel('Arrays').fill('3 x 1GiB\n300MiB');
  await page.getByLabel('ECC').selectOption('off');
  await name.fill('first');
  await page.getByRole('link', { name: 'Sign in', exact: true }).click();
  await enterToken(page, 'Sign in');
  await signOutInAnotherTab(page);
  await press(page, 'Save');
  await enterToken(page, 'Sign in and send the form');
  expect(await page.getByRole('alert').innerText()).toContain('another workload is saved as "first"');
  expect(await page.getByLabel('Arrays').inputValue()).toBe('3 x 1GiB\n300MiB');
  expect(await page.getByLabel('ECC').inputValue()).toBe('off');
  expect(await page.content()).not.toContain(ADMIN_TOKEN);
  await name.fill('third');
  await press(page, 'Save');
  expect(await page.getByRole('status').innerText()).toContain('Saved “third”');

  const newer = saveGrid(site.store, 'third');
  await press(page, 'Save');
  expect(await page.getByRole('alert').innerText()).toContain('changed while this form was open');
  expect(readWorkload(site.store, 'third')).toEqual(newer);
});

test('a pasted file that is too long for Fit is held back in its box', async () => {
  const page = await newPage();
  await page.goto('/fit');
  const box = page.getByLabel('Workload file');
  // Each of these takes nine bytes in the request.
  await box.fill('€'.repeat(120_000));
  expect(await box.evaluate((field: HTMLTextAreaElement) => field.validationMessage)).toContain('too long');
  await box.fill('{}');
  expect(await box.evaluate((field: HTMLTextAreaElement) => field.validationMessage)).toBe('');
});

test('a job is saved under a taken name only when the admin asks to replace it', async () => {
  saveGrid(site.store, 'taken');
  const page = await adminPage('/jobs/1');
  await page.getByLabel('Name', { exact: true }).fill('taken');
  await press(page, 'Save');
  expect(await page.getByLabel('Name', { exact: true }).getAttribute('aria-invalid')).toBe('true');
  await page.getByLabel('Replace one of the same name').check();
  await press(page, 'Save');
  expect(readWorkload(site.store, 'taken').workload.arrays[0].name).toBe('recorded peak');
});

test('a double click removes one workload, Undo brings it back, and a link to it works meanwhile', async () => {
  const before = savedNames();
  const link = '/buy?workload=first&workload=second';
  const page = await adminPage(link);
  await page.getByRole('button', { name: 'Remove first' }).dblclick();
  await page.getByText('Removed “first”').waitFor();
  await page.waitForLoadState();
  // The second click of a slow double click meets the next row's button on the new page.
  await page.getByRole('button', { name: 'Remove second' }).dispatchEvent('click', { detail: 2 });

  const reviewer = await newPage();
  await reviewer.goto(`${link.replace('?', '/?')}&utm_source=mail`);
  await reviewer.getByText('“first” is no longer saved').waitFor();
  expect(await reviewer.getByRole('link', { name: 'JSON' }).getAttribute('href')).not.toMatch(/first|utm/);

  await press(page, 'Undo');
  expect([savedNames(), page.url()]).toEqual([before, site.url + link]);
});

test('a page that was left open removes no newer quote', async () => {
  const page = await adminPage('/team-cards');
  enterQuote(site.store, 'L4', '1900');
  await press(page, 'Remove the quote for NVIDIA L4');
  expect(await page.getByRole('alert').innerText()).toContain('now has one of $1,900');
  expect(quoteOf('L4').quote.amount).toBe(1900);
});

test('pasted text outlives a file that is too large, and the end of the session', async () => {
  const page = await adminPage('/import');
  await page.getByLabel('Paste what').fill('name, memory.total\nNVIDIA L40S, 46068 MiB');
  await page.getByLabel('Drop files').evaluate((input: HTMLInputElement, sizeBytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(sizeBytes)], 'large.json'));
    input.files = transfer.files;
    input.dispatchEvent(new Event('input', { bubbles: true }));
  }, 33 * MiB);
  await page.getByRole('button', { name: 'Import', exact: true }).click();
  expect(await page.getByRole('alert').innerText()).toContain('tare import FILE');

  await page.getByLabel('Drop files').setInputFiles([]);
  await signOutInAnotherTab(page);
  await press(page, 'Import');
  await enterToken(page, 'Sign in and send the form');
  await page.getByText('1 added').waitFor();
});

test('a form that no worker answers is kept, and can be sent again', async () => {
  const workerPath = join(scratchDir(), 'worker.mjs');
  writeFileSync(
    workerPath,
    `import answer from '${new URL('site-worker.js', pathToFileURL(TARE_BIN))}';
    const seen = new Set();
    export default (task) => {
      const isFirstPost = task.method === 'POST' && !seen.has(task.url);
      seen.add(task.url);
      if (isFirstPost) throw new Error('out of order');
      return answer(task);
    };`,
  );
  const log = { info() {}, warn() {}, error() {} };
  const failing = await startTestSite([], { workers: { workerFile: pathToFileURL(workerPath) }, log });
  onTestFinished(failing.close);
  const page = await newPage(failing.url);
  await page.goto('/login?next=/team-cards');
  await enterToken(page, 'Sign in');
  expect(await page.content()).not.toContain(ADMIN_TOKEN);
  await enterToken(page, 'Send the form again');

  await page.getByLabel('Card', { exact: true }).fill('H200 NVL');
  await page.getByLabel('Price for one card').fill('31500');
  await page.locator('#quote').getByLabel('Note').fill('"Acme" <b> & größe');
  await press(page, 'Set the price');
  expect(listQuotes(failing.store)).toEqual([]);
  await expectAccessible(page);
  await press(page, 'Send the form again');
  expect(await page.getByRole('row', { name: /H200 NVL/ }).innerText()).toMatch(/31,500.*"Acme" <b> & größe/s);
});
