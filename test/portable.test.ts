import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { NODE_BUNDLE } from '../scripts/esbuild-options.mjs';

// Nothing else in a run without a GPU loads these, so a renamed import would only show on the card.
test('the GPU tests and the benchmarks find all that they import', async () => {
  const entryPoints = globSync(['test/gpu/*.gpu.ts', 'test/bench/*.ts']);
  const { outputFiles, warnings } = await build({
    ...NODE_BUNDLE,
    entryPoints,
    outdir: 'test/dist',
    write: false,
    entryNames: '[dir]/[name]',
  });
  expect([outputFiles.length, warnings]).toEqual([entryPoints.length, []]);
});
