import { parse } from 'csv-parse/sync';
import type { Locator, Page } from 'playwright-core';

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/** After a click, an element is there before the rest of its page has come, and before the script has drawn its charts. */
async function whenLoaded(locator: Locator) {
  await locator.waitFor({ state: 'attached' });
  await locator.page().waitForLoadState();
}

export async function textOf(locator: Locator) {
  await whenLoaded(locator);
  return oneLine(await locator.innerText());
}

export async function rowsOf(page: Page, caption: string | RegExp) {
  const table = page.getByRole('table', { name: caption, exact: true });
  await whenLoaded(table);
  return (await table.locator('tbody tr').allInnerTexts()).map(oneLine);
}

/** What a chart was told to draw. */
export async function specOf(figure: Locator) {
  return JSON.parse(await figure.locator('[data-chart]').getAttribute('data-chart'));
}

/** The rows behind one of a page's links. */
export async function csvOf(page: Page, name = 'Export CSV') {
  const response = await page.request.get(await page.getByRole('link', { name }).getAttribute('href'));
  return parse(await response.text(), { columns: true });
}

/** Does what leads to another page, and waits until that one has its styles and has run its script. */
export async function untilNextPage(page: Page, act: () => Promise<unknown>) {
  await Promise.all([page.waitForEvent('load'), act()]);
}

export const apply = (page: Page) => untilNextPage(page, () => page.getByRole('button', { name: 'Apply' }).click());
