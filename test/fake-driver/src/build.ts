import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** By way of the root, which is as far from a bundled benchmark. */
const SOURCES = fileURLToPath(new URL('../../../test/fake-driver/src', import.meta.url));

/** Compiles the libraries of one driver branch, and the job, once for all the tests of a run. Gives their folder. */
export function buildDriver(branch: number) {
  const digest = createHash('sha256');
  for (const name of readdirSync(SOURCES)) digest.update(readFileSync(join(SOURCES, name)));
  const folder = join(tmpdir(), `tare-driver-${branch}-${digest.digest('hex').slice(0, 12)}`);
  if (existsSync(folder)) return folder;

  const draft = mkdtempSync(`${folder}-`);
  const compile = (output: string, ...args: string[]) =>
    execFileSync('cc', ['-Wall', `-DDRIVER=${branch}`, '-o', join(draft, output), ...args], { cwd: SOURCES });
  const library = (name: string, ...files: string[]) =>
    compile(name, '-shared', '-fPIC', `-Wl,-Bsymbolic,-soname,${name}`, 'state.c', ...files);
  library('libnvidia-ml.so.1', 'nvml.c');
  library('libcuda.so.1', 'cuda-devices.c', 'cuda-work.c');
  compile('job', 'job.c', join(draft, 'libcuda.so.1'));
  try {
    renameSync(draft, folder);
  } catch (error) {
    // Another worker may have finished first.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}
