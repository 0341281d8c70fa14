// `npm test`: installs what the tests need, lints, checks types and runs every test. Arguments go to Vitest alone.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fetchSqliteInBackground, installPackages, installSqlite } from './dependencies.mjs';
import { buildProduct, fail, npm, npmToStdout, ROOT, say } from './shell.mjs';
import { installSystemPackages, pathsOf, TEST_NEEDS } from './system-packages.mjs';

const REPORTS = '{{apps,packages}/*,test}/.vitest/report.json';
const GATHERED_REPORTS = join(ROOT, '.vitest');
/** Through this the tasks share the work of transforming the source. It starts empty, so that nothing in it is stale. */
const TRANSFORMED_MODULES = join(ROOT, 'node_modules/.experimental-vitest-cache');

/**
 * Goes into the key of each cached test run, so that a pass with other programs and libraries does not count.
 * @type {() => string}
 */
const systemDigest = () => {
  const digest = createHash('sha256').update(process.version);
  digest.update(spawnSync('dpkg-query', ['--show']).stdout ?? '');
  for (const program of ['ptxas', 'promtool', 'nats-server'].flatMap(pathsOf)) {
    digest.update(spawnSync(program, ['--version']).stdout ?? '');
  }
  return digest.digest('hex');
};

/**
 * Each task leaves a report, or has it restored from turbo's cache, and Vitest prints them all as one run.
 * @type {() => Promise<boolean>}
 */
const runAllTests = async () => {
  // A fresh clone does not have this package when the script starts.
  const { globSync } = await import('tinyglobby');
  const findReports = () => globSync(REPORTS, { cwd: ROOT });
  for (const report of findReports()) rmSync(join(ROOT, report));
  for (const folder of [GATHERED_REPORTS, TRANSFORMED_MODULES]) rmSync(folder, { recursive: true, force: true });

  process.env.TARE_TEST_SYSTEM = systemDigest();
  const turboOptions = ['--continue=dependencies-successful', '--concurrency=3', '--output-logs=new-only'];
  const vitestOptions = ['--reporter=blob', '--experimental.fsModuleCache'];
  const tasksPassed = npm('run', 'turbo', '--', 'test', 'test:e2e', ...turboOptions, '--', ...vitestOptions);

  for (const report of findReports()) cpSync(join(ROOT, report), join(GATHERED_REPORTS, report.replaceAll('/', '-')));
  const reportsPassed = npmToStdout('exec', '--', 'vitest', 'run', '--merge-reports', GATHERED_REPORTS);
  return tasksPassed && reportsPassed;
};

const vitestArgs = process.argv.slice(2);

installPackages();
// SQLite's compile keeps one core busy for a minute or two, and nothing before the tests needs it.
const sqliteFetched = fetchSqliteInBackground();
installSystemPackages(TEST_NEEDS);
say('Building.');
buildProduct();
const sourceIsSound = npm('run', 'lint') && npm('run', 'typecheck');
await sqliteFetched;
if (!sourceIsSound) fail('Mend the errors above, and the tests will run.');
installSqlite({ mayInstallCompiler: true });

const passed = vitestArgs.length > 0 ? npmToStdout('exec', '--', 'vitest', 'run', ...vitestArgs) : await runAllTests();
if (!passed) fail('The tests failed.');
