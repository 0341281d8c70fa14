// Mending the record, as an admin does it: from the terminal, through the API and on the site.
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { openStore, storePath } from '@tare/store';
import Database from 'better-sqlite3';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { expectAccessible, launchBrowser, openPage, signIn } from './support/browser.ts';
import { cardReport, uuidOf } from './support/reports.ts';
import { ADMIN_TOKEN, startTestSite } from './support/site.ts';
import { addSent, beat } from './support/store.ts';
import { runTare, scratchDir, startTare } from './support/tare.ts';

const BEFORE = [0, 1].map((card) => cardReport({ card, host: `lab-${card}` }));
const AFTER = cardReport({ host: 'lab-0', day: 1, driver: '570.1', reservedMiB: 792 });

function fileOf(reports: object[]) {
  const path = join(scratchDir(), 'cards.json');
  writeFileSync(path, JSON.stringify(reports));
  return path;
}

async function startLab(remote = false) {
  const dataDir = scratchDir();
  const site = await startTestSite([], { store: openStore(dataDir) });
  onTestFinished(site.close);
  const here = (...args: string[]) => runTare([...args, '--data', dataDir]);
  const tare = remote
    ? (...args: string[]) => runTare([...args, '--server', site.url], { TARE_TOKEN: ADMIN_TOKEN })
    : here;
  const json = async (...args: string[]) => JSON.parse((await tare(...args, '--json')).stdout);
  return { ...site, dataDir, here, tare, json };
}

describe.each([false, true])('with --server: %s', (remote) => {
  test('a host is labelled, retired and brought back, and the gate follows', async () => {
    const { store, tare, json } = await startLab(remote);
    addSent(store, [...BEFORE, AFTER]);
    expect(await json('label', 'lab-1', 'room=B12', 'owner=Ada L.')).toEqual({
      host: 'lab-1',
      labels: { owner: 'Ada L.', room: 'B12' },
    });
    expect((await json('devices', '--label', 'room=B12', '--label', 'owner=ada l.')).items).toMatchObject([
      { id: uuidOf(1) },
    ]);
    expect(await tare('label', 'lab-1', 'room')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('KEY=VALUE'),
    });
    expect((await tare('drift')).status).toBe(1);
    expect((await tare('retire', '--host', 'lab-0')).stdout).toContain('Retired lab-0 with 1 card');
    expect((await tare('drift', '--require', '1')).status).toBe(0);
    expect(await tare('drift', '--require', '2')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('1 device judged'),
    });
    expect((await tare('drift', '--kind', 'change', '--require', '1')).status).toBe(1);
    expect(await json('retire', '--host', 'lab-0', '--undo')).toMatchObject({ retired: false, changed: true });
    expect((await tare('retire', '--device', 'GPU-none')).status).toBe(2);
  });

  test('an import is undone whole, but for what another import holds', async () => {
    const { here, tare, json } = await startLab(remote);
    await here('import', fileOf(BEFORE));
    const before = await json('compare');
    expect((await here('import', fileOf([BEFORE[0], AFTER]))).stdout).toContain('tare imports remove 2');
    expect((await json('imports')).items).toMatchObject([
      { id: 2, reports: 2, devices: 1 },
      { id: 1, reports: 2, devices: 2 },
    ]);
    expect(await json('imports', 'remove', '2')).toEqual({ id: 2, removedReports: 1 });
    expect(await json('compare')).toEqual(before);
    expect(await tare('imports', 'remove', '2')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no import 2'),
    });
  });
});

test('a card is one card with and without --anonymize', async () => {
  const { here, json } = await startLab();
  for (const order of [['--anonymize'], []]) await here('import', fileOf([BEFORE[0]]), ...order);
  await here('import', fileOf([BEFORE[1]]));
  expect((await here('import', fileOf([BEFORE[1]]), '--anonymize')).stdout).toContain('0 added');
  await here('import', fileOf([cardReport({ card: 1, day: 4 })]), '--anonymize');
  expect((await json('devices')).total).toBe(2);
});

describe('damage', () => {
  async function damagedLab() {
    const lab = await startLab();
    addSent(lab.store, [...BEFORE, AFTER]);
    lab.store.sqlite
      .prepare("update report_bodies set body = x'00ff00' where seq = (select seq from reports where id = ?)")
      .run(AFTER.id);
    return lab;
  }

  test('to one report costs only that report', async () => {
    const { tare, json, url } = await damagedLab();
    const exported = await tare('export');
    expect(exported).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(new RegExp(`^tare: left out, because report ${AFTER.id} is damaged.*\\n$`)),
    });
    expect(exported.stdout.trim().split('\n')).toHaveLength(2);
    expect((await json('fit', '--array', '80300MiB')).cards.slice(0, 2)).toMatchObject([
      { verdict: 'no' },
      { origin: 'fleet' },
    ]);
    const [{ key }] = (await json('devices')).items;
    for (const path of ['/', '/reports', '/drift', '/hosts/lab-0', `/devices/${key}`, '/api/v1/export']) {
      expect((await fetch(url + path)).status, path).toBe(200);
    }
    expect(await (await fetch(`${url}/api/v1/reports`)).json()).toMatchObject({ items: { length: 2 }, damaged: 1 });
    expect((await (await fetch(`${url}/api/v1/reports/${AFTER.id}`)).json()).error).toContain('tare check');
  });

  test('is found by check and backup, and a repair lets the report come again', async () => {
    const { tare, json, dataDir } = await damagedLab();
    const backup = join(dataDir, 'copy.db');
    writeFileSync(backup, 'an earlier backup');
    expect(await tare('backup', backup)).toMatchObject({ status: 1, stderr: expect.stringContaining(AFTER.id) });
    expect([readFileSync(backup, 'utf8'), existsSync(`${backup}.damaged`)]).toEqual(['an earlier backup', true]);
    expect(await tare('check')).toMatchObject({ status: 1, stdout: expect.stringContaining(AFTER.id) });
    expect(await json('check', '--repair')).toMatchObject({ ok: false, items: [], setAside: 1, reports: 8 });
    expect((await tare('import', fileOf([AFTER]))).stdout).toContain('1 added');
    expect((await tare('check')).status).toBe(0);
    expect((await tare('backup', backup)).status).toBe(0);
  });

  /** The same for every case, so the first asks for them. */
  let soundAnswers: unknown[];

  test.each([
    'update reports set usable_bytes = 7',
    "update setups set driver = 'x'",
    'delete from series',
    "update series set findings = '{', host = 'x'",
    "update periods set last_figures = '{'",
    'delete from days',
    "delete from reports where host = 'lab-1'",
  ])('to what is derived is found and repaired: %s', async (damage) => {
    const { store, tare, json } = await startLab();
    addSent(store, [...BEFORE, AFTER]);
    const answers = () => Promise.all([json('compare'), json('history'), json('drift')]);
    soundAnswers ??= await answers();
    store.sqlite.exec(damage);
    expect((await tare('compare')).stderr).not.toMatch(/\n\s+at /);
    expect((await tare('check')).status).toBe(1);
    expect(await tare('check', '--repair')).toMatchObject({ status: 0, stdout: expect.stringContaining('Repaired') });
    expect(await answers()).toEqual(soundAnswers);
  });
});

test('an upgrade from 0.1.0 that is killed loses nothing, and keeps the documented SQL', async () => {
  const dataDir = scratchDir();
  cpSync(new URL('fixtures/0.1.0/tare.db', import.meta.url), storePath(dataDir));
  const db = new Database(storePath(dataDir));
  onTestFinished(() => void db.close());
  const COUNT = 6000;
  const addRow =
    db.prepare(`insert into reports (id, agent, origin, source, series_id, setup_id, measured_at_ms, received_at_ms, clean, flags)
    values (?, '(import)', 'import', 'measured', 1, 1, 0, ?, 1, '[]')`);
  const addBody = db.prepare('insert into report_bodies values (?, ?)');
  db.transaction(() => {
    for (let index = 0; index < COUNT; index++) {
      const report = cardReport({ card: index % 20, day: index / 20, driver: index < COUNT / 2 ? '550.1' : '570.1' });
      const seq = addRow.run(report.id, index < 100 ? 0 : 5000).lastInsertRowid;
      addBody.run(seq, brotliCompressSync(JSON.stringify(report), { params: { 1: 1 } }));
    }
  })();

  const { child, done } = startTare(['compare', '--data', dataDir]);
  const cursor = () => db.prepare('select rebuild_cursor from derivation where rebuild_stage = 1').pluck().get();
  await vi.waitFor(() => expect(cursor()).toBeGreaterThan(0), { timeout: 100_000, interval: 2 });
  child.kill('SIGKILL');
  expect((await done).signal).toBe('SIGKILL');

  const json = async (...args: string[]) => JSON.parse((await runTare([...args, '--json', '--data', dataDir])).stdout);
  expect((await json('compare')).items).toMatchObject([{ driver: '570.1', devices: 20 }]);
  expect(await json('check')).toMatchObject({ ok: true, reports: COUNT + 2 + 6 });
  expect((await json('imports')).items).toMatchObject([{ reports: COUNT - 100 }, { reports: 100 }]);
  const [example] = /(?<=```sql\n)[^`]+/.exec(readFileSync(new URL('../docs/api.md', import.meta.url), 'utf8'));
  expect(db.prepare(example).all()).toMatchObject([{ cards: 20, least_usable_mib: 80_552 }]);
  const changed =
    'select count(*) from changes join reports on seq = after_seq where before_seq < after_seq and source = ?';
  expect(db.prepare(changed).pluck().get('measured')).toBe(20);
});

describe('on the site', () => {
  let browser: Awaited<ReturnType<typeof launchBrowser>>;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  test('an admin labels a host, retires a missing card, undoes an import and checks the store', async () => {
    const { store, url, here } = await startLab();
    addSent(store, BEFORE);
    beat(store, 'lab-0', []);
    await here('import', fileOf([cardReport({ card: 7, host: 'loaner' })]));
    const page = await openPage(browser, url);
    const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
    await signIn(page);

    await page.getByRole('link', { name: 'Card missing' }).click();
    await press('Retire');
    await page.getByText('This card is retired').waitFor();
    await expectAccessible(page);

    await page.goto('/hosts/lab-1');
    await page.getByLabel('One on each line').fill('room=<B12>\n\nteam = vision');
    await press('Save labels');
    await page.getByRole('link', { name: 'room=<B12>' }).click();
    await page.getByRole('link', { name: 'Devices' }).click();
    expect(await page.locator('tbody tr').count()).toBe(1);

    await page.goto('/import');
    await page.getByRole('link', { name: 'Undo…' }).click();
    await expectAccessible(page);
    await press('Undo the import');
    await page.getByText('Nothing has been imported').waitFor();

    await page.goto('/check');
    await press('Check');
    await page.getByText('The store is sound').waitFor();
  });
});
