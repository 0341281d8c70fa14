// Packs this Node, the product and this platform's native modules into a tarball for hosts without Node or a network.
import { accessSync, chmodSync, constants, cpSync, existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { globSync } from 'tinyglobby';
import { fail, ROOT, readJson, run, say } from './shell.mjs';

const PLATFORM = `${process.platform}-${process.arch}`;
const USAGE = 'Usage: npm run bundle -- [--out FILE.tar.gz | --out FILE.tar.xz]';

/** What each of the root's dependencies loads at run time: none of its sources, and no other platform's binary. */
const NATIVE_FILES = [
  'better-sqlite3/{package.json,LICENSE,lib/**,build/Release/better_sqlite3.node}',
  'bindings/{package.json,LICENSE.md,bindings.js}',
  'file-uri-to-path/{package.json,LICENSE,index.js}',
  'koffi/{package.json,LICENSE.txt,index.*js,src/koffi/**/*.{js,cjs}}',
  `@koromix/koffi-${PLATFORM}/**`,
  'tinypool/{package.json,LICENSE,dist/**/*.js}',
  `webgpu/{package.json,LICENSE.md,index.js,dist/${PLATFORM}/**}`,
].map((pattern) => `node_modules/${pattern}`);

/** @type {() => {file: string, compressor: string}} */
const readTarget = () => {
  let out;
  try {
    out = parseArgs({ options: { out: { type: 'string' } } }).values.out;
  } catch {
    return fail(USAGE);
  }
  // npm runs scripts in the root, and keeps the folder where the command was typed in INIT_CWD.
  const file = resolve(
    process.env.INIT_CWD ?? '',
    out ?? `tare-${readJson('package.json').version}-${PLATFORM}.tar.gz`,
  );
  try {
    accessSync(dirname(file), constants.W_OK);
  } catch {
    return fail(`${dirname(file)} is not a folder that you can write to.`);
  }
  if (file.endsWith('.tar.gz')) return { file, compressor: 'gzip' };
  return file.endsWith('.tar.xz') ? { file, compressor: 'xz -3 --threads=0' } : fail(USAGE);
};

/** @type {() => void} */
const checkNodeTravels = () => {
  if (process.platform !== 'linux') fail('The offline bundle is for Linux hosts, and is made on one.');
  const shared = Object.entries(process.config.variables).some(
    ([name, value]) => name.startsWith('node_shared') && String(value) === 'true',
  );
  if (shared)
    fail(`${process.execPath} needs shared libraries of its own. Make the bundle with a Node from nodejs.org.`);
};

/** @type {(folder: string) => void} */
const layOut = (folder) => {
  const patterns = ['package.json', 'README.md', ...readJson('package.json').files, ...NATIVE_FILES];
  for (const file of globSync(patterns, { cwd: ROOT })) cpSync(join(ROOT, file), join(folder, file));
  cpSync(process.execPath, join(folder, 'node'));
  const nodeLicence = ['../../LICENSE', '../../share/doc/nodejs/LICENSE']
    .map((path) => resolve(process.execPath, path))
    .find(existsSync);
  if (!nodeLicence) fail(`${process.execPath} has no LICENSE to pass on. Make the bundle with a Node from nodejs.org.`);
  cpSync(nodeLicence, join(folder, 'node.LICENSE'));
  cpSync(join(ROOT, 'scripts/launcher.sh'), join(folder, 'tare'));
  chmodSync(join(folder, 'tare'), 0o755);
};

const { file, compressor } = readTarget();
checkNodeTravels();

const stage = mkdtempSync(join(tmpdir(), 'tare-bundle-'));
process.on('exit', () => rmSync(stage, { recursive: true, force: true }));
layOut(join(stage, 'tare'));

const loadNatives =
  "require('koffi'); require('better-sqlite3')(':memory:'); require.resolve('webgpu'); import('tinypool')";
if (!run([join(stage, 'tare/node'), '--eval', loadNatives], { cwd: join(stage, 'tare') })) {
  fail('The native modules do not load from the bundle: NATIVE_FILES in scripts/bundle.mjs lacks a file.');
}
const tar = ['tar', '--create', '--owner=0', '--group=0', '--mode=go=rX', '--use-compress-program', compressor];
if (!run([...tar, '--file', file, 'tare'], { cwd: stage })) fail(`Could not write ${file}.`);
say(`Wrote ${file} (${(statSync(file).size / 2 ** 20).toFixed(1)} MiB). Unpack it with tar -xf, and run tare/tare.`);
