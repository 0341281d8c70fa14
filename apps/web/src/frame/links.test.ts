import { expect, test } from 'vitest';
import { storeOf } from '../../../../test/support/store.ts';
import { createApp } from '../mod.ts';

const app = createApp({ store: storeOf(), adminToken: 'a-token-for-tests-only' });

test.each(['//', '///', '//:'])('the address %s is not found, and is no fault of the site', async (path) => {
  expect((await app.request(`http://localhost${path}`)).status).toBe(404);
});
