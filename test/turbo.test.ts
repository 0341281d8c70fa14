// A cached pass is only as good as its key: whatever a workspace's tests load or name must be an input of its task.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { beforeAll, expect, test } from 'vitest';

interface Task {
  taskId: string;
  directory: string;
  command: string;
  inputs: Record<string, string>;
  dependencies: string[];
}

const WORKSPACES = globSync('{apps,packages}/*/package.json').map(dirname);
const RUNS_THE_COMMAND = /\b(runTare|startTare|tareCommand|TARE_BIN)\b|\.tare\(/;

let tasks: Task[];
beforeAll(() => {
  const env = { ...process.env, TURBO_TELEMETRY_DISABLED: '1' };
  const options = { env, encoding: 'utf8', maxBuffer: 2 ** 26 } as const;
  ({ tasks } = JSON.parse(
    execFileSync('node_modules/.bin/turbo', ['run', 'test', 'typecheck', '--dry=json'], options),
  ));
});

const taskOf = (workspace: string, name: string) =>
  tasks.find(({ directory, taskId }) => directory === workspace && taskId.endsWith(`#${name}`));

/** The files whose change runs this task again. */
function inputsOf(task: Task) {
  const reached = new Set([task]);
  for (const { dependencies } of reached) {
    for (const id of dependencies) reached.add(tasks.find(({ taskId }) => taskId === id));
  }
  const files = [...reached].flatMap(({ directory, inputs }) =>
    Object.keys(inputs).map((file) => join(directory, file)),
  );
  return new Set(['package.json', ...files]);
}

async function modulesLoadedBy(entryPoints: string[]) {
  const { metafile } = await build({
    entryPoints,
    bundle: true,
    write: false,
    metafile: true,
    outdir: 'unused',
    format: 'esm',
    splitting: true,
    logLevel: 'error',
    plugins: [
      {
        name: 'workspaces only',
        setup: (bundler) =>
          bundler.onResolve({ filter: /^[^.]/ }, ({ path, kind }) =>
            kind === 'entry-point' || path.startsWith('@tare/') ? null : { external: true },
          ),
      },
    ],
  });
  return Object.keys(metafile.inputs);
}

/** The files and folders outside the workspace that a test's strings begin with, as in '../../../../docs/examples'. */
function pathsNamedBy(testFile: string) {
  const strings = readFileSync(testFile, 'utf8').matchAll(
    /['`]((?:\.\.\/)+|(?=(?:docs|infra|test)\/|README))([\w./-]+)/g,
  );
  return [...strings]
    .map(([, up, path]) => relative('.', up ? resolve(dirname(testFile), up, path) : path))
    .filter((path) => existsSync(path) && !path.includes('/dist'));
}

test.for(WORKSPACES)(
  '%s has its own tasks, and its tests run again when anything that they use changes',
  async (workspace) => {
    expect([taskOf(workspace, 'typecheck').command, taskOf(workspace, 'test').command]).not.toContain('<NONEXISTENT>');
    const testFiles = globSync(`${workspace}/src/**/*.test.{ts,tsx}`);
    const runsTheCommand = testFiles.some((file) => RUNS_THE_COMMAND.test(readFileSync(file, 'utf8')));
    const used = [
      ...(await modulesLoadedBy([...testFiles, 'test/support/each-file.ts'])),
      ...globSync(testFiles.flatMap(pathsNamedBy)),
      ...(runsTheCommand ? ['apps/cli/src/tare.ts'] : []),
    ];
    const inputs = inputsOf(taskOf(workspace, 'test'));
    const uncovered = used.filter((file) => !inputs.has(file));
    expect(uncovered, `add their workspace's build, or the files, to ${workspace}/turbo.json`).toEqual([]);
  },
);

test('a change of the site runs no test of the analysis again, and a change of a test no build', () => {
  const inputs = (workspace: string, name: string) => [...inputsOf(taskOf(workspace, name))];
  expect(inputs('packages/analysis', 'test')).toContain('packages/schema/src/units.ts');
  expect(inputs('packages/analysis', 'test').filter((file) => file.startsWith('apps/'))).toEqual([]);
  expect(inputs('apps/cli', 'build').filter((file) => file.includes('.test.'))).toEqual([]);
});

test('a migration is not generated without a name', () => {
  const generate = () => execFileSync('npm', ['run', 'generate', '-w', 'packages/store'], { stdio: 'pipe' });
  expect(generate).toThrow('Say what the migration does');
});
