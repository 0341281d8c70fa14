import { readJson } from './shell.mjs';

/** @type {import('esbuild').BuildOptions} */
export const NODE_BUNDLE = {
  entryNames: '[name]',
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The root's dependencies cannot be bundled: the native modules, and tinypool, which starts a script of its own.
  external: Object.keys(readJson('package.json').dependencies),
  // Bundled CommonJS libraries call require().
  banner: {
    js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
  },
  logLevel: 'warning',
};
