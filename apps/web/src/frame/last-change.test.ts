import { setTimeout } from 'node:timers/promises';
import { openDatabase } from '@tare/store';
import { expect, onTestFinished, test } from 'vitest';
import { scratchDir } from '../../../../test/support/tare.ts';
import { createApp } from '../mod.ts';

const adminToken = 'a-token-for-tests-only';

/** A site with a confirmation waiting on /imports, and a second connection that holds the store. */
async function confirmationWhileLocked() {
  const dataDir = scratchDir();
  const [store, other] = [openDatabase(dataDir), openDatabase(dataDir)];
  onTestFinished(store.close);
  onTestFinished(other.close);
  const app = createApp({ store, adminToken });
  const login = await app.request('/login', { method: 'POST', body: new URLSearchParams({ token: adminToken }) });
  const headers = { Cookie: login.headers.get('Set-Cookie').split(';')[0] };
  const quote = (card: string) =>
    app.request('/quotes', {
      method: 'POST',
      headers,
      body: new URLSearchParams({ card, quote: '5', back: '/imports' }),
    });
  const page = async () => (await app.request('/imports', { headers })).text();
  await quote('L40S');
  other.sqlite.exec('begin immediate');
  return { other, quote, page };
}

test('a confirmation is shown while another process writes, and then not again', async () => {
  const { other, page } = await confirmationWhileLocked();
  expect(await page()).toContain('L40S');
  other.sqlite.exec('commit');
  await expect.poll(page).not.toContain('L40S');
});

test("a confirmation that was shown does not take the place of the next form's", async () => {
  const { other, quote, page } = await confirmationWhileLocked();
  await page();
  other.sqlite.exec('commit');
  await quote('MI300X');
  // The first page's mark is tried again on a timer, which is due before this one.
  await setTimeout(50);
  expect(await page()).toContain('MI300X');
});
