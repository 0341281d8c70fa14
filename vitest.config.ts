import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';

const ROOT = import.meta.dirname;

// A run holds the tests of the folder that it was started in: one workspace, test/, or the whole repository.
const files = globSync('**/*.test.{ts,tsx}', { ignore: '**/node_modules/**', absolute: true });
const isWorkspace = /^(apps|packages)/.test(relative(ROOT, process.cwd()));

export default defineConfig({
  root: ROOT,
  test: {
    include: files.map((file) => relative(ROOT, file)),
    globalSetup: ['test/support/scratch.ts'],
    setupFiles: ['test/support/each-file.ts'],
    // Loading the product anew takes longer than most files' tests, so files share it unless one replaces a module.
    isolate: files.some((file) => /\bvi\.(mock|doMock)\(/.test(readFileSync(file, 'utf8'))),
    // turbo runs several workspaces at once. The tests in test/ often wait on other processes.
    maxWorkers: isWorkspace ? 1 : 4,
    outputFile: { blob: join(process.cwd(), '.vitest/report.json') },
    // Generous, because a time-out here only ends a hang: speed is measured by the benchmarks.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
