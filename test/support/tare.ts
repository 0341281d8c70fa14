import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The command under test: this checkout's build, or the script that TARE_BIN names. */
export const TARE_BIN = process.env.TARE_BIN ?? fileURLToPath(new URL('../../apps/cli/dist/tare.js', import.meta.url));

const scratchRoot = mkdtempSync(join(tmpdir(), 'tare-test-'));
process.on('exit', () => rmSync(scratchRoot, { recursive: true, force: true }));

export function scratchDir() {
  return mkdtempSync(join(scratchRoot, 'd'));
}

/** Where `tare` keeps its state in a test that names no folder. */
const defaultDataDir = join(scratchRoot, 'data');

export function clearDefaultData() {
  rmSync(defaultDataDir, { recursive: true, force: true });
}

/** Starts `tare`. `output` fills as it runs, and `done` gives the exit status with all that it printed. */
export function startTare(args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(process.execPath, [TARE_BIN, ...args], {
    env: { ...process.env, TARE_DATA: defaultDataDir, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  const done = once(child, 'close').then(([status, signal]) => ({ status, signal, ...output }));
  return { child, output, done };
}

export function runTare(args: string[], env: NodeJS.ProcessEnv = {}) {
  return startTare(args, env).done;
}
