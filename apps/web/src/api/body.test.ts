import { openStore } from '@tare/store';
import { expect, test } from 'vitest';
import { ENCODINGS } from '../../../../test/support/encodings.ts';
import { scratchDir } from '../../../../test/support/tare.ts';
import { createApp } from '../app.ts';

const adminToken = 'a-token-for-this-test';
const app = createApp({ store: openStore(scratchDir()), adminToken });

async function post(path: string, body: Uint8Array<ArrayBuffer> | string) {
  const headers = { Authorization: `Bearer ${adminToken}`, 'Content-Type': 'application/json' };
  const response = await app.request(`/api/v1/${path}`, { method: 'POST', headers, body });
  return { status: response.status, answer: await response.json() };
}

test.each(ENCODINGS)('a body in %s is read as its text', async (_name, encode) => {
  const workload = 'name: größe\narrays:\n  - name: grid\n    size: 2 GiB\n';
  expect((await post('workloads?replace=true', encode(workload))).answer).toMatchObject({ name: 'größe' });
  expect((await post('fit', encode(workload))).status).toBe(200);
  expect((await post('retire', encode('{"host": "größe"}'))).answer.error).toContain('größe');
});

test('a body over the limit is refused, even from the admin', async () => {
  expect(await post('retire', ' '.repeat(2 ** 20 + 1))).toEqual({
    status: 413,
    answer: { error: expect.stringContaining('larger than 1') },
  });
});
