// Brings node_modules up to date, and does nothing when it already is.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fail, npm, npmFailure, npmInBackground, ROOT, readJson, say, succeeds } from './shell.mjs';
import { COMPILER_NEEDS, installSystemPackages } from './system-packages.mjs';

/** npm's own record of what it installed. */
const INSTALLED = 'node_modules/.package-lock.json';

/** @type {() => void} */
const checkNodeVersion = () => {
  const oldest = readJson('package.json').engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
    fail(`This is Node ${process.versions.node}, and Tare needs ${oldest} or later: https://nodejs.org/en/download`);
  }
};

/** @type {() => boolean} */
const matchesLockfile = () => {
  const installed = readJson(INSTALLED).packages;
  // Optional packages are mostly other platforms' binaries, and the entry without a path is the project itself.
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, { optional, version }]) =>
      optional || path === '' || (path in installed && installed[path].version === version),
  );
};

/** @type {() => void} */
export const installPackages = () => {
  checkNodeVersion();
  const fresh = !existsSync(join(ROOT, INSTALLED));
  if (!fresh && matchesLockfile()) return;
  say('Installing the npm packages.');
  // An update keeps the compiled SQLite, which `npm ci` would throw away.
  const command = fresh ? ['ci'] : ['install', '--no-save'];
  if (!npm(...command, '--ignore-scripts', '--include=dev')) fail('npm could not install them.');
};

const FETCH_SQLITE = ['rebuild', 'better-sqlite3', '--ignore-scripts=false'];
const FETCHING_SQLITE =
  'Fetching SQLite for this Node. On Node 20, or without GitHub, it is compiled: about two minutes.';

/** @type {() => boolean} */
const sqliteLoads = () => succeeds([process.execPath, '--eval', "require('better-sqlite3')(':memory:')"]);

/**
 * A failure is left for `installSqlite` to meet again and explain.
 * @type {() => Promise<void>}
 */
export const fetchSqliteInBackground = async () => {
  if (sqliteLoads()) return;
  say(FETCHING_SQLITE);
  await npmInBackground(...FETCH_SQLITE);
};

/**
 * SQLite's module is tied to one major version of Node, so it is fetched again after a change of Node.
 * @type {(options: {mayInstallCompiler: boolean}) => void}
 */
export const installSqlite = ({ mayInstallCompiler }) => {
  if (sqliteLoads()) return;
  say(FETCHING_SQLITE);
  const failure = npmFailure(...FETCH_SQLITE);
  if (failure === null) return;

  const missing = COMPILER_NEEDS.filter((need) => !need.present()).map((need) => need.name);
  if (missing.length === 0) fail(`SQLite could not be downloaded or compiled.\n${failure}`);
  if (!mayInstallCompiler) {
    fail(
      'SQLite could not be downloaded, and compiling it takes a C++ compiler, make and Python 3. ' +
        `On Debian or Ubuntu, run this and try again: sudo apt-get install ${missing.join(' ')}`,
    );
  }
  installSystemPackages(COMPILER_NEEDS);
  installSqlite({ mayInstallCompiler: false });
};
