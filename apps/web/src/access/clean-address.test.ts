import { expect, test } from 'vitest';
import { storeOf } from '../../../../test/support/store.ts';
import { createApp } from '../mod.ts';

const app = createApp({ store: storeOf(), adminToken: 'a-token-for-tests-only' });
const PAGES = '/problems /compare /fleet /usage /jobs /history /drift /fit /buy /catalog /catalog/nvidia-l4 /imports';

test.each(PAGES.split(' '))('%s passes over a trailing slash and tracking parameters', async (path) => {
  const response = await app.request(`${path}/?utm_source=mail&UTM_medium=x&fbclid=1&gclid=2&msclkid=3`);
  expect(response.headers.get('Location')).toBe(path);
  expect((await app.request(path)).status).toBe(200);
});

test("a page's own parameters stay, and a mistyped one is still refused", async () => {
  const response = await app.request('/buy?workload=a+b&utm_campaign=x&workload=c');
  expect(response.headers.get('Location')).toBe('/buy?workload=a+b&workload=c');
  expect((await app.request('/?utm_source=mail')).headers.get('Location')).toBe('/');
  expect((await app.request('/catalog?serach=L4')).status).toBe(400);
  expect((await app.request('http://localhost//other.test/')).headers.get('Location')).toBe('/');
});

test('the API stays strict', async () => {
  expect((await app.request('/api/v1/reports?utm_source=mail')).status).toBe(400);
  for (const path of ['/api/v1/reports/', '/metrics/']) expect((await app.request(path)).status).toBe(404);
});
