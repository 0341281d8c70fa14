import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchDir } from '../../../../test/support/tare.ts';
import { ARITHMETIC_PRECISIONS } from '../kernels.ts';
import { EMPTY_PTX, kernelPtx, localMemoryPtx } from './kernels.ts';

function assemble(ptx: string) {
  const file = join(scratchDir(), 'kernel.ptx');
  writeFileSync(file, ptx);
  return spawnSync('ptxas', ['--verbose', '--gpu-name=sm_80', file, '-o', `${file}.cubin`], { encoding: 'utf8' });
}

// .ci/run installs it. Tare itself needs no toolkit, so `npm test` does without.
describe.skipIf(spawnSync('ptxas', ['--version']).status !== 0)('with ptxas installed', () => {
  const streams = (['fill', 'verify', 'copy', 'triad'] as const).flatMap((kernel) => [
    [kernel, 1],
    [kernel, 4],
  ]);
  const others = [...ARITHMETIC_PRECISIONS, 'link', 'chase'].map((kernel) => [kernel, 1]);

  test.each([...streams, ...others])(
    '%s with %i elements a thread assembles, and stays in registers',
    (kernel, unroll) => {
      const { status, stderr } = assemble(kernelPtx(kernel, unroll));
      expect(stderr).toContain(' 0 bytes stack frame');
      expect(status).toBe(0);
    },
  );

  test('the empty kernel assembles', () => {
    expect(assemble(EMPTY_PTX).status).toBe(0);
  });

  test.each([1024, 65_536])('a local array of %i bytes stays in local memory', (bytes) => {
    expect(assemble(localMemoryPtx(bytes)).stderr).toContain(` ${bytes} bytes stack frame`);
  });
});
