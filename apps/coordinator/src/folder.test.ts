import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ENCODINGS } from '../../../test/support/encodings.ts';
import { scratchDir } from '../../../test/support/tare.ts';
import { adminToken, adminTokenFile } from './folder.ts';

test.each(ENCODINGS)("an admin's own token is read in %s", (_name, encode) => {
  const dataDir = scratchDir();
  writeFileSync(adminTokenFile(dataDir), encode('a-token-of-my-own-choice\r\n'));
  expect(adminToken(dataDir)).toBe('a-token-of-my-own-choice');
});
