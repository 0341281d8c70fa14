// The linter refuses a circle of files. This refuses one between folders, by types too, which no linter's rule sees.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const RELATIVE_IMPORT = /(?:from |import\()'(\.[^']+)'/g;

/** An import joins the two entries, each a file or a folder, at which the two paths part. */
function importGraph(sources: Record<string, string>) {
  const graph = new Map<string, Set<string>>();
  for (const [file, text] of Object.entries(sources)) {
    for (const [, path] of text.matchAll(RELATIVE_IMPORT)) {
      const from = file.split('/');
      const to = posix.join(posix.dirname(file), path).split('/');
      const depth = from.findIndex((name, index) => name !== to[index]) + 1;
      const importer = from.slice(0, depth).join('/');
      graph.set(importer, new Set(graph.get(importer)).add(to.slice(0, depth).join('/')));
    }
  }
  return graph;
}

function foldersInCircles(sources: Record<string, string>) {
  const graph = importGraph(sources);
  const reachesItself = (folder: string) => {
    const reached = new Set(graph.get(folder));
    for (const entry of reached) for (const next of graph.get(entry) ?? []) reached.add(next);
    return reached.has(folder);
  };
  return [...graph.keys()].filter((entry) => !(entry in sources) && reachesItself(entry)).sort();
}

test('a circle is found through a third folder, a type and a lazy import', () => {
  const sources = {
    'src/a/one.ts': "import type { B } from '../b/deep/two.ts';",
    'src/b/deep/two.ts': "await import('../../c/three.ts');",
    'src/c/three.ts': "export * from '../a/other.ts';",
    'src/d/four.ts': "import { a } from '../a/one.ts';",
  };
  expect(foldersInCircles(sources)).toEqual(['src/a', 'src/b', 'src/c']);
});

test('no folder imports from one that imports from it', () => {
  const files = globSync('{apps,packages}/*/src/**/*.{ts,tsx}', { cwd: ROOT, ignore: '**/*.test.*' });
  const sources = Object.fromEntries(files.map((file) => [file, readFileSync(ROOT + file, 'utf8')]));
  expect(files).toContain('packages/analysis/src/mod.ts');
  expect(foldersInCircles(sources)).toEqual([]);
});
