import { referenceReports } from '@tare/catalog';
import { GiB } from '@tare/schema';
import { addAgent, listWorkloads, writeLabels } from '@tare/store';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectAccessible, launchBrowser, openPage, signIn } from './support/browser.ts';
import { ADMIN_TOKEN, startTestSite } from './support/site.ts';
import { runTare } from './support/tare.ts';
import { addRecords, CARD_ID, usageCard, usageJob, usageRecord } from './support/usage.ts';

const [USER, HOST] = ['=secret<b>', 'hidden-host'];
const START_MS = Date.now() - 3 * 3_600_000;
const [REPORT] = referenceReports().filter(({ api, device }) => api === 'cuda' && /H100/.test(device.name));

let site: Awaited<ReturnType<typeof startTestSite>>;
let browser: Browser;

beforeAll(async () => {
  const probed = {
    ...REPORT,
    source: 'measured',
    device: { ...REPORT.device, id: CARD_ID },
    host: { ...REPORT.host, name: HOST },
  };
  [site, browser] = await Promise.all([startTestSite([probed]), launchBrowser()]);
  addAgent(site.store, { name: HOST, publicKey: 'key', local: false });
  writeLabels(site.store, HOST, [['owner', 'a secret owner']]);
  const cards = [usageCard(), usageCard({ device: { id: 'in-a-container' }, listsProcesses: false })];
  const jobs = [usageJob({ user: USER, process: 'train.bin', scheduler: 'slurm', schedulerJob: '4711' })];
  addRecords(
    site.store,
    [0, 1, 2, 9, 10, 11].map((n) => usageRecord(START_MS, n, { cards, jobs })),
    HOST,
  );
});
afterAll(() => Promise.all([site.close(), browser.close()]));

const get = (path: string, token?: string) =>
  fetch(site.url + path, { redirect: 'manual', headers: token ? { Authorization: `Bearer ${token}` } : {} });
const textOf = async (path: string, token?: string) => (await get(path, token)).text();

test.each(['/usage', '/jobs', '/jobs/1', '/api/v1/jobs', '/api/v1/jobs?format=csv', '/metrics'])(
  "%s has users' names only after a sign-in",
  async (path) => {
    const open = await get(path);
    expect(open.status).toBe(200);
    expect(await open.text()).not.toContain('=secret');
    expect(await textOf(path, 'a-wrong-token')).not.toContain('=secret');
    expect(await textOf(path, ADMIN_TOKEN)).toContain('=secret');
  },
);

test('without a sign-in, a grouping, filter or order by user is refused, whether or not the name exists', async () => {
  const asked = ['jobs?user=nobody', `jobs?user=${encodeURIComponent(USER)}`, 'jobs?sort=-user'];
  for (const path of [...asked, 'usage?by=USER', 'usage?by=user&anonymize=true&format=csv']) {
    expect((await get(`/api/v1/${path}`)).status, path).toBe(401);
    expect((await get(`/api/v1/${path}`, ADMIN_TOKEN)).status, path).toBe(200);
  }
  for (const path of asked) expect((await get(`/${path}`)).status, path).toBe(401);
  expect((await get('/usage?by=user')).headers.get('Location')).toMatch(/^\/login/);
  expect((await fetch(`${site.url}/api/v1/jobs/1/workload`, { method: 'POST' })).status).toBe(401);
});

test('the terminal, the API, CSV and the metrics give the same answers', async () => {
  const api = await (await get('/api/v1/usage')).json();
  const { usableBytes, contextBytes } = REPORT.memory;
  expect(api.items).toMatchObject([{ cardHours: 1, unwatchedHours: 1, limitBytes: expect.any(Number) }]);
  const [card] = (await (await get(`/api/v1/usage?device=${CARD_ID}`)).json()).items;
  expect(card.limitBytes).toBe(usableBytes + contextBytes);
  const [here, there, table] = await Promise.all([
    runTare(['usage', '--json', '--data', site.dataDir]),
    runTare(['usage', '--json', '--server', site.url]),
    runTare(['usage', '--by', 'user', '--data', site.dataDir]),
  ]);
  for (const { stdout } of [here, there]) expect(JSON.parse(stdout).items).toEqual(api.items);
  expect(table.stdout).toMatch(/=secret<b> +1 +30 min .* 40,960 MiB\n.*On 1 card the driver lists no processes/s);
  expect(await textOf('/api/v1/usage?by=user&format=csv', ADMIN_TOKEN)).toContain("\n'=secret<b>,");
  expect(await textOf('/metrics')).toMatch(/^tare_model_usage_seconds\{.*state="busy"\} 3600$/m);
});

test('--anonymize leaves no user, host, program, label or UUID', async () => {
  const commands = [['jobs'], ...['user', 'host', 'card', 'label:owner'].map((by) => ['usage', '--by', by])];
  for (const words of commands) {
    const { stdout } = await runTare([...words, '--anonymize', '--json', '--data', site.dataDir]);
    expect(JSON.parse(stdout).items[0].peakBytes).toBe(40 * GiB);
    expect(stdout).not.toMatch(/secret|hidden-host|train\.bin|"4711"|11111111/);
  }
});

test('from the Usage page to a timeline, a job, and the cards that it fits', async () => {
  const page = await openPage(browser, site.url);
  await signIn(page);
  await page.goto('/usage');
  await expectAccessible(page);
  await page.getByRole('region', { name: 'Usage by model' }).getByRole('link', { name: /H100/ }).click();
  await page.getByRole('row', { name: CARD_ID }).getByRole('link').click();
  await page.getByRole('heading', { name: 'Memory in use' }).waitFor();
  await expectAccessible(page);
  const { lines } = JSON.parse(await page.locator('[data-chart]').first().getAttribute('data-chart'));
  expect(lines.filter(({ name }) => name === 'Peak')).toHaveLength(2);
  await page.getByRole('link', { name: 'train.bin' }).click();
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('link', { name: 'See which cards it fits' }).waitFor();
  await expectAccessible(page);
  expect(listWorkloads(site.store)).toMatchObject([
    { name: 'train.bin 1', workload: { arrays: [{ size: 40 * GiB - REPORT.memory.contextBytes }] } },
  ]);
});

test('an empty install says how to get usage, and a mistake is named', async () => {
  const empty = await startTestSite();
  onTestFinished(empty.close);
  for (const path of ['/usage', '/jobs'])
    expect(await (await fetch(empty.url + path)).text()).toContain('<a href="/fleet">add a machine</a>');
  expect((await runTare(['usage', '--data', empty.dataDir])).stdout).toContain('`tare agent`');
  expect(await textOf('/api/v1/usage?by=team')).toContain('label:KEY');
  expect((await get('/jobs/77')).status).toBe(404);
});
