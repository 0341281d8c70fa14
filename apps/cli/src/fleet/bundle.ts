// Packs this copy of Tare, the Node that runs it and this platform's native modules, for hosts without Node or a network.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  accessSync,
  constants,
  cpSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { formatBytes, InputError, OperationError, TARE_VERSION } from '@tare/schema';
import type { Command } from 'commander';
import { globSync } from 'tinyglobby';
import { globalOptions } from '../options.ts';
import { printJson, printLine } from '../output.ts';

const PLATFORM = `${process.platform}-${process.arch}`;

/** What each module that the build leaves out loads at run time: none of its sources, and no other platform's binary. */
const NATIVE_FILES: Record<string, string> = {
  'better-sqlite3': '{package.json,LICENSE,lib/**,build/Release/better_sqlite3.node}',
  bindings: '{package.json,LICENSE.md,bindings.js}',
  'file-uri-to-path': '{package.json,LICENSE,index.js}',
  koffi: '{package.json,LICENSE.txt,index.*js,src/koffi/**/*.{js,cjs}}',
  [`@koromix/koffi-${PLATFORM}`]: '**',
  tinypool: '{package.json,LICENSE,dist/**/*.js}',
  webgpu: `{package.json,LICENSE.md,index.js,dist/${PLATFORM}/**}`,
};

const LAUNCHER = `#!/bin/sh
# Runs Tare on the Node beside it. A link to this file, in /usr/local/bin for one, works too.
here=$(dirname "$(readlink -f "$0")")
exec "$here/node" "$here/apps/cli/dist/tare.js" "$@"
`;

function compressorFor(file: string): string {
  if (file.endsWith('.tar.gz')) return 'gzip';
  if (file.endsWith('.tar.xz')) return 'xz -3 --threads=0';
  throw new InputError('--out takes a name that ends in .tar.gz or .tar.xz');
}

function checkWritable(file: string): void {
  const folder = dirname(file);
  try {
    accessSync(folder, constants.W_OK);
  } catch {
    throw new InputError(`${folder} is not a folder that you can write to`);
  }
  if (existsSync(file) && !statSync(file).isFile()) throw new InputError(`${file} is not a file: name another`);
}

function checkNodeIsPortable(): void {
  if (process.platform !== 'linux') throw new OperationError('the bundle is for Linux hosts, and is made on one');
  const needsLibraries = Object.entries(process.config.variables).some(
    ([name, value]) => name.startsWith('node_shared') && String(value) === 'true',
  );
  if (needsLibraries) {
    throw new OperationError(`${process.execPath} needs libraries of its own: use a Node from nodejs.org`);
  }
}

function copyFiles(patterns: string[], from: string, to: string): void {
  for (const file of globSync(patterns, { cwd: from })) cpSync(join(from, file), join(to, file));
}

function layOut(folder: string): void {
  const root = resolve(realpathSync(process.argv[1] as string), '../../../..');
  const manifest = join(root, 'package.json');
  copyFiles(['package.json', 'README.md', ...JSON.parse(readFileSync(manifest, 'utf8')).files], root, folder);

  // Where Tare is a project's dependency, npm puts the native modules beside it and not inside it.
  const moduleFolders = createRequire(manifest).resolve.paths('koffi') ?? [];
  for (const [name, pattern] of Object.entries(NATIVE_FILES)) {
    const installed = moduleFolders.map((parent) => join(parent, name)).find(existsSync);
    if (!installed) throw new OperationError(`this install lacks the module ${name}`);
    copyFiles([pattern], installed, join(folder, 'node_modules', name));
  }

  cpSync(process.execPath, join(folder, 'node'));
  const nodeLicence = ['../node.LICENSE', '../../LICENSE', '../../share/doc/nodejs/LICENSE']
    .map((path) => resolve(process.execPath, path))
    .find(existsSync);
  if (nodeLicence) cpSync(nodeLicence, join(folder, 'node.LICENSE'));
  writeFileSync(join(folder, 'tare'), LAUNCHER, { mode: 0o755 });
}

function run([program, ...args]: [string, ...string[]], cwd: string, failure: string): void {
  const { status, stderr, error } = spawnSync(program, args, { cwd, encoding: 'utf8' });
  if (status !== 0) throw new OperationError(`${failure}: ${error?.message ?? stderr.trim()}`);
}

export function bundle(command: Command): void {
  const { out = `tare-${TARE_VERSION}-${PLATFORM}.tar.gz` } = command.opts<{ out?: string }>();
  const file = resolve(out);
  const compressor = compressorFor(file);
  checkWritable(file);
  checkNodeIsPortable();

  const stage = mkdtempSync(join(tmpdir(), 'tare-bundle-'));
  // Only a complete bundle takes the name, or an earlier one's place.
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    const folder = join(stage, 'tare');
    layOut(folder);
    const loadNatives =
      "require('koffi'); require('better-sqlite3')(':memory:'); require.resolve('webgpu'); import('tinypool')";
    run([join(folder, 'node'), '--eval', loadNatives], folder, 'the native modules do not load from the bundle');
    const options = ['--owner=0', '--group=0', '--mode=go=rX', '--use-compress-program', compressor];
    run(['tar', '--create', ...options, '--file', draft, 'tare'], stage, `cannot write ${file}`);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
    rmSync(stage, { recursive: true, force: true });
  }

  const sizeBytes = statSync(file).size;
  if (globalOptions(command).json) printJson({ file, sizeBytes });
  else printLine(`Wrote ${file} (${formatBytes(sizeBytes)}). Unpack it with tar -xf, and run tare/tare.`);
}
