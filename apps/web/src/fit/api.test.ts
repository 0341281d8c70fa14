import { GiB } from '@tare/schema';
import { afterAll, expect, test } from 'vitest';
import { ADMIN_TOKEN, startTestSite } from '../../../../test/support/site.ts';
import { cardReport } from '../../../../test/support/workloads.ts';
import { purchaseSchema } from '../buy/schemas.ts';
import { fitAnswerSchema } from './schemas.ts';

const site = await startTestSite([cardReport(8 * GiB)]);
afterAll(site.close);

const ADMIN = { Authorization: `Bearer ${ADMIN_TOKEN}` };
const call = (path, init = {}) => fetch(`${site.url}${path}`, init);
const json = async (path, init = {}) => (await call(path, init)).json();

test('a job in the query, in YAML and in JSON gets one answer, in the documented shape', async () => {
  const answer = await json('/api/v1/fit?grid=512^3&array=4 x float64&array=2 x complex128&processes=2');
  const yaml = 'grid: 512^3\narrays: [4 x float64, 2 x complex128]\nprocesses: 2';
  expect(await json('/api/v1/fit', { method: 'POST', body: yaml })).toEqual(answer);
  const asJson = {
    method: 'POST',
    body: JSON.stringify(answer.workload),
    headers: { 'Content-Type': 'application/json' },
  };
  expect(await json('/api/v1/fit', asJson)).toEqual(answer);
  expect(answer.cards[0]).toMatchObject({ name: 'Test card', verdict: 'no', limit: 'capacity' });
  expect({ ...fitAnswerSchema.parse(answer), workload: answer.workload }).toEqual(answer);
});

test.each([
  ['/api/v1/fit?aray=1GiB', undefined, 'aray: there is no such parameter'],
  ['/api/v1/fit?array=1GiB&processes=0', undefined, 'processes: "0" is not a count'],
  ['/api/v1/fit', 'arrays: [1GiB]\nproceses: 2', 'line 2, proceses: unknown key. Did you mean "processes"?'],
  ['/api/v1/fit', 'model: { config: config.json }', 'no file is read'],
  ['/api/v1/purchase?sort=colour', undefined, 'sort: "colour" is not one of'],
  ['/api/v1/purchase?workload=absent', undefined, 'no saved workload is named "absent"'],
])('%s %s gets a 400 that names the mistake', async (path, body, message) => {
  const response = await call(path, body && { method: 'POST', body });
  expect([response.status, (await response.json()).error]).toEqual([400, expect.stringContaining(message)]);
});

test('a form with a mistake comes back as it was typed, as text', async () => {
  const response = await call(`/fit?grid=${encodeURIComponent('"><b>')}&array=float64`);
  const page = await response.text();
  expect(response.status).toBe(400);
  expect(page).toContain('value="&quot;&gt;&lt;b&gt;"');
  expect(page).toMatch(/<small id="note-grid" class="mistake" role="alert">[^<]*is not a count/);
  expect(page).not.toContain('<b>');
});

test.each([
  ['array=9GiB', 'no, 1,024 MiB short'],
  ['parameters=70B', 'no, up to '],
])('the chart for %s gives a shortfall as exact only where it is', async (job, note) => {
  expect(await (await call(`/fit?${job}&card=Test card`)).text()).toContain(note);
});

test('only the admin saves, prices and removes', async () => {
  const name = 'a/b & 100%';
  const body = JSON.stringify({ name, arrays: ['1GiB'] });
  const address = `/api/v1/workloads/${encodeURIComponent(name)}`;
  for (const path of ['/api/v1/workloads', '/workloads', '/workloads/remove', '/buy']) {
    expect((await call(path, { method: 'POST', body })).status).toBe(401);
  }
  const saved = await json('/api/v1/workloads', { method: 'POST', body, headers: ADMIN });
  expect([await json(address), await json('/api/v1/workloads')]).toEqual([saved, { items: [saved] }]);
  const purchase = await json('/api/v1/purchase');
  expect(purchaseSchema.parse(purchase).cards).toEqual(purchase.cards);
  expect((await call(address, { method: 'DELETE' })).status).toBe(401);
  expect((await call(address, { method: 'DELETE', headers: ADMIN })).status).toBe(200);
  expect((await call(address)).status).toBe(404);
});

test('the routes are in the OpenAPI document', async () => {
  const { paths } = await json('/api/v1/openapi.json');
  expect(Object.keys(paths['/api/v1/fit'])).toEqual(['get', 'post']);
  expect(paths).toHaveProperty(['/api/v1/purchase', 'get']);
});
