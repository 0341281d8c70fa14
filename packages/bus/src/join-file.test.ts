import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@tare/schema';
import { expect, test } from 'vitest';
import { ENCODINGS } from '../../../test/support/encodings.ts';
import { scratchDir } from '../../../test/support/tare.ts';
import { checkNatsUrl, createCredential } from './endpoint.ts';
import { formatJoinFile, readJoinFile } from './join-file.ts';

const joined = { name: 'lab-01', urls: ['tls://hub:7421'], seed: createCredential().seed };
const text = formatJoinFile(joined);

function read(content: string | Buffer) {
  const file = join(scratchDir(), 'join');
  writeFileSync(file, content);
  return readJoinFile(file);
}

test.each(ENCODINGS)('a join file is read in %s, with Windows line ends', (_name, encode) => {
  expect(read(encode(text.replaceAll('\n', '\r\n')))).toEqual(joined);
});

test.each([
  ['cut short', text.slice(0, -4)],
  ['with a damaged secret', text.replace(joined.seed, joined.seed.slice(0, -1))],
  ['with a path for a name', text.replace('lab-01', '../lab')],
  ['of a later version', text.replace('"joinVersion": 1', '"joinVersion": 2')],
])('one that is %s is refused, and its secret is not shown', (_case, content) => {
  expect(() => read(content)).toThrow(InputError);
  expect(() => read(content)).not.toThrow(joined.seed.slice(0, 8));
});

test('an address may leave out its scheme, and may hold no password', () => {
  expect([' hub:4222', 'TLS://[::1]:7421/'].map(checkNatsUrl)).toEqual(['nats://hub:4222', 'tls://[::1]:7421']);
  for (const bad of ['', 'http://hub', 'nats://user:secret@hub']) expect(() => checkNatsUrl(bad)).toThrow(InputError);
});
