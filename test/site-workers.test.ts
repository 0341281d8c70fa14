import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { openDatabase } from '@tare/store';
import type { WorkerOptions } from '@tare/web';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ADMIN_TOKEN, startTestSite } from './support/site.ts';
import { scratchDir, TARE_BIN } from './support/tare.ts';

const ADMIN = { Authorization: `Bearer ${ADMIN_TOKEN}` };
const JOB = 'name: größe\narrays: [{ size: 2GiB }]\n';

async function serve(workers: WorkerOptions) {
  const errors: string[] = [];
  const log = { info() {}, warn() {}, error: (_fields: object, message: string) => errors.push(message) };
  const site = await startTestSite([], { workers, log });
  onTestFinished(site.close);
  const ask = (path: string, init?: RequestInit) => fetch(site.url + path, init);
  return { ...site, ask, errors };
}

test('the built worker answers as the site itself does, and a change that waits for the store holds up nobody', async () => {
  const { ask, store, dataDir } = await serve({ workerFile: new URL('site-worker.js', pathToFileURL(TARE_BIN)) });
  const plain = await startTestSite();
  onTestFinished(plain.close);
  const other = openDatabase(dataDir);
  onTestFinished(other.close);

  // On this thread the change would wait for ever, since only this thread can let go of the lock.
  other.sqlite.exec('begin immediate');
  const saving = ask('/api/v1/workloads', { method: 'POST', headers: ADMIN, body: JOB });
  for (const [path, init] of [
    ['/api/v1/fit', { method: 'POST', body: Buffer.from(`\ufeff${JOB}`, 'utf16le') }],
    ['/api/v1/fit', { method: 'POST', body: 'arays: []' }],
    ['/api/v1/workloads', { method: 'POST', body: JOB }],
    ['/api/v1/usage?format=csv', {}],
    ['/api/v1/hosts', {}],
    ['/fit', { method: 'HEAD' }],
  ] as const) {
    const [response, expected] = [await ask(path, init), await fetch(plain.url + path, init)];
    expect([response.status, await response.text()]).toEqual([expected.status, await expected.text()]);
    for (const name of ['Content-Type', 'Content-Security-Policy', 'Content-Disposition']) {
      expect(response.headers.get(name)).toBe(expected.headers.get(name));
    }
  }
  expect(store.sqlite.prepare('select name from workloads').all()).toEqual([]);
  other.sqlite.exec('commit');

  expect((await saving).status).toBe(200);
  expect(await (await ask('/api/v1/workloads')).json()).toMatchObject({ items: [{ name: 'größe' }] });

  const body = new URLSearchParams({ token: ADMIN_TOKEN });
  const cookie = (await ask('/login', { method: 'POST', body, redirect: 'manual' })).headers.get('Set-Cookie') ?? '';
  const removal = await ask('/api/v1/workloads/größe', { method: 'DELETE', headers: { Cookie: cookie } });
  expect(removal.status).toBe(200);
});

describe('with a worker that misbehaves on demand', () => {
  const file = join(scratchDir(), 'worker.mjs');
  const gate = join(scratchDir(), 'gate');
  writeFileSync(
    file,
    `import { existsSync } from 'node:fs';
    export default ({ url }) => {
      if (url.endsWith('crash')) process.kill(process.pid, 'SIGKILL');
      while (url.endsWith('hang') && existsSync(${JSON.stringify(gate)})) {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      }
      return { status: 204, headers: [], body: null, logEntries: [{ level: 'error', fields: {}, message: url }] };
    };`,
  );
  const workerFile = pathToFileURL(file);
  const refusalOf = async (response: Response) => [response.status, (await response.json()).error];

  test('a full queue is refused at once, while other pages and changes go on', async () => {
    const { ask } = await serve({ workerFile, maxWaiting: 1 });
    writeFileSync(gate, '');
    const asked = Array.from({ length: 4 }, () => ask('/api/v1/fit?hang'));
    expect(await refusalOf(await Promise.race(asked))).toEqual([503, expect.stringContaining('busy')]);
    expect((await ask('/api/v1/hosts')).status).toBe(200);
    expect((await ask('/api/v1/retire', { method: 'POST', headers: ADMIN })).status).toBe(204);
    rmSync(gate);
    expect((await Promise.all(asked)).map(({ status }) => status).sort()).toEqual([204, 204, 204, 503]);
  });

  test('a read ends at its deadline', async () => {
    const { ask } = await serve({ workerFile, deadlineMs: 200 });
    writeFileSync(gate, '');
    expect(await refusalOf(await ask('/api/v1/usage?hang'))).toEqual([503, expect.stringContaining('within 0.2 s')]);
  });

  test('a worker that dies costs one request, and is replaced', async () => {
    const { ask, errors, url } = await serve({ workerFile });
    expect(await refusalOf(await ask('/api/v1/fit?crash'))).toEqual([503, expect.stringContaining('cut off')]);
    expect((await ask('/api/v1/fit')).status).toBe(204);
    expect(errors).toEqual([expect.stringContaining('a worker of the site failed'), `${url}/api/v1/fit`]);
  });

  test('a worker that cannot be loaded gives a refusal and a log line', async () => {
    const { ask, errors } = await serve({ workerFile: new URL('missing.mjs', workerFile) });
    for (const _attempt of [1, 2]) expect((await ask('/api/v1/fit')).status).toBe(503);
    expect(errors).toHaveLength(2);
  });
});
