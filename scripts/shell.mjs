// What the scripts share. Some of them run before anything is installed, so this imports only Node.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** @type {(path: string) => any} */
export const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));

/** @type {(text: string) => void} */
export const say = (text) => console.error(`tare: ${text}`);

/** @type {(text: string) => never} */
export const fail = (text) => {
  say(text);
  process.exit(1);
};

/**
 * Runs a command with its output on standard error, which keeps `npm pack --json` readable. True if it succeeded.
 * @type {(command: string[], options?: import('node:child_process').SpawnSyncOptions) => boolean}
 */
export const run = ([program = '', ...args], options = {}) =>
  spawnSync(program, args, { cwd: ROOT, stdio: ['inherit', 2, 2], ...options }).status === 0;

/** @type {(command: string[]) => boolean} */
export const succeeds = (command) => run(command, { stdio: 'ignore' });

// When npm packs this project or installs it from a git URL, it hands down settings meant for that command alone.
for (const setting of ['global', 'location', 'allow_scripts', 'dry_run']) delete process.env[`npm_config_${setting}`];

/**
 * Node's arguments for the npm that started this script. On Windows, `npm` itself is a batch file that cannot be spawned.
 * @type {(...args: string[]) => string[]}
 */
const npmCommand = (...args) => [process.env.npm_execpath ?? fail('Start this script with npm run.'), ...args];

/** @type {(...args: string[]) => boolean} */
export const npm = (...args) => run([process.execPath, ...npmCommand(...args)]);

/** @type {(...args: string[]) => boolean} */
export const npmToStdout = (...args) => run([process.execPath, ...npmCommand(...args)], { stdio: 'inherit' });

/** @type {(...args: string[]) => Promise<unknown>} */
export const npmInBackground = (...args) =>
  once(spawn(process.execPath, npmCommand(...args), { cwd: ROOT, stdio: 'ignore' }), 'exit');

/**
 * Runs npm silently. Gives all that it printed if it failed, and null if it did not.
 * @type {(...args: string[]) => string | null}
 */
export const npmFailure = (...args) => {
  const { status, stdout, stderr } = spawnSync(process.execPath, npmCommand(...args), { cwd: ROOT, encoding: 'utf8' });
  return status === 0 ? null : `${stdout}${stderr}`;
};

/**
 * A build restored from turbo's cache leaves an earlier one's files in dist/, so what gets shipped is built `clean`.
 * @type {(options?: {clean: boolean}) => void}
 */
export const buildProduct = ({ clean } = { clean: false }) => {
  const failure = npmFailure('run', 'build', '--', ...(clean ? ['--force'] : []));
  if (failure !== null) fail(`The build failed.\n${failure}`);
};
