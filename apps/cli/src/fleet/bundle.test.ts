import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runTare, scratchDir } from '../../../../test/support/tare.ts';

/** As conda's, Homebrew's and a distribution's own Node do. A bundle of such a Node fails before it is compressed. */
const nodeNeedsLibraries = /"node_shared\w*":"?true/.test(JSON.stringify(process.config.variables));

test.runIf(process.platform === 'linux')('a bundle that fails leaves the earlier one, and nothing else', async () => {
  const [bin, folder] = [scratchDir(), scratchDir()];
  writeFileSync(join(bin, 'xz'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  const file = join(folder, 'tare.tar.xz');
  writeFileSync(file, 'earlier');
  const { stderr } = await runTare(['bundle', '--out', file], { PATH: `${bin}:${process.env.PATH}` });
  expect(stderr).toContain(nodeNeedsLibraries ? 'needs libraries of its own' : `cannot write ${file}`);
  expect([readdirSync(folder), readFileSync(file, 'utf8')]).toEqual([['tare.tar.xz'], 'earlier']);
});
