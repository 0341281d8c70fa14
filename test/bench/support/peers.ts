import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { MiB } from '@tare/schema';

const CUBLAS_SCRIPT = fileURLToPath(new URL('../../../test/bench/support/cublas.py', import.meta.url));

async function outputOf(program: string, ...args: string[]) {
  return (await promisify(execFile)(program, args, { timeout: 180_000 })).stdout;
}

function figureIn(output: string, pattern: RegExp) {
  const figure = Number(output.match(pattern)?.[1]);
  if (!(figure > 0)) throw new Error(`no figure matches ${pattern} in:\n${output}`);
  return figure;
}

/** The best of 19 iterations, in bytes a second, on three arrays of 2 GiB. */
export async function babelStream(program: string) {
  const output = await outputOf(program, '-s', '268435456', '-n', '20', '--csv');
  const best = (name: string) => figureIn(output, new RegExp(`^${name},(?:[^,]*,){3}([^,]*)`, 'm')) * 1e6;
  return { copy: best('Copy'), triad: best('Triad') };
}

/** One write-and-verify pass. It prints MiB as "MB". */
export async function cudaMemtest(program: string) {
  const startMs = performance.now();
  const output = await outputOf(program, '--disable_all', '--enable_test', '1', '--num_passes', '1');
  return {
    seconds: (performance.now() - startMs) / 1000,
    allocatedBytes: figureIn(output, /Allocated (\d+) MB/) * MiB,
  };
}

/** Means by the device's timer, each for the best of clpeak's five vector widths. */
export async function clpeak(program: string, platform: string) {
  const tests = ['--global-bandwidth', '--compute-sp', '--compute-dp'];
  const output = await outputOf(program, '-p', platform, '-d', '0', '--use-event-timer', ...tests);
  const best = (title: string) => {
    const lines = output
      .split(/\n\s*\n/)
      .find((section) => section.includes(title))
      ?.match(/(float|double)\d* *:.*/g) ?? [''];
    return Math.max(...lines.map((line) => figureIn(line, /: *([\d.]+)/))) * 1e9;
  };
  const device = output.match(/Device: (.*)/)?.[1];
  return { device, read: best('Global memory'), fp32: best('Single-precision'), fp64: best('Double-precision') };
}

/** FLOP/s by precision: medians by the device's timer, on normal random data. The Python must have PyTorch. */
export async function cublas(python: string): Promise<Record<string, number>> {
  return JSON.parse(await outputOf(python, CUBLAS_SCRIPT));
}
