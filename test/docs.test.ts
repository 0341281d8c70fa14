import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { runTare, scratchDir } from './support/tare.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const find = (...patterns: string[]) => globSync(patterns, { cwd: ROOT });
const proseOf = (page: string) => read(page).replace(/^```.*?^```/gms, '');
const matchesIn = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, match]) => match as string);

/** As GitHub names them. */
function anchorsOf(page: string) {
  return matchesIn(proseOf(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{Nd} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function resolves(page: string, link: string) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

const relativeLinksOf = (page: string) =>
  matchesIn(proseOf(page), /\]\(([^)\s]+)\)/g).filter((link) => !URL.canParse(link));

test('every relative link leads to a file, and to a heading in it', () => {
  const broken = find('README.md', '{docs,test}/**/*.md').flatMap((page) =>
    relativeLinksOf(page)
      .filter((link) => !resolves(page, link))
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the README links every page of the manual', () => {
  expect(relativeLinksOf('README.md')).toEqual(expect.arrayContaining(find('docs/**/*.md')));
});

test('the page of commands names every command', async () => {
  const { stdout } = await runTare(['--help']);
  const commands = matchesIn(stdout, /^ {2}([a-z]+) /gm).filter((command) => command !== 'help');
  expect(commands).toContain('probe');
  expect(commands.filter((command) => !read('docs/cli.md').includes(`\`${command}\``))).toEqual([]);
});

test('the notices name every library that a workspace ships', () => {
  const libraries = find('{apps,packages}/*/package.json')
    .flatMap((file) => Object.keys(JSON.parse(read(file)).dependencies ?? {}))
    .filter((name) => !name.startsWith('@tare/'));
  expect(libraries.filter((name) => !read('docs/notices.md').includes(`\`${name}\``))).toEqual([]);
});

test('the worked purchase ends as its page says', async () => {
  const env = { TARE_DATA: scratchDir() };
  for (const job of ['fine-tune', 'serve', 'turbulence']) {
    const { status, stderr } = await runTare(['workloads', 'save', join(ROOT, `docs/examples/${job}.yaml`)], env);
    expect(status, stderr).toBe(0);
  }
  const shortlist = ['H200 NVL', 'H100 PCIe', 'L40S', 'RTX 5090', 'MI300X'].flatMap((card) => ['--card', card]);
  const { stdout } = await runTare(['buy', '--budget', '70k', ...shortlist], env);
  expect(read('docs/examples/README.md').split('\n')).toContain(stdout.match(/^Buy .*/)?.[0]);
});
