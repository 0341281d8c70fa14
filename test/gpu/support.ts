import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { localMachine } from '@tare/gpu';
import type { Report } from '@tare/schema';
import { DeviceMemory, launchOn } from '../../packages/probes/src/bench/memory.ts';
import { runTare } from '../support/tare.ts';

const { cards } = JSON.parse((await runTare(['doctor', '--json'])).stdout);

/** The options of a test that needs one NVIDIA card. CUDA_VISIBLE_DEVICES picks one of several. */
export const needsGpu = {
  skip: cards.length === 1 && cards[0].device.vendor === 'nvidia' ? false : 'needs exactly one visible NVIDIA card',
};

export async function probe(...flags: string[]): Promise<Report[]> {
  const { status, stdout, stderr } = await runTare(['probe', '--json', ...flags]);
  assert.equal(status, 0, stderr + stdout);
  return JSON.parse(stdout);
}

let wholeRunReports: Report[] | undefined;

/** A whole run's reports, which a file's tests share: those in TARE_GPU_REPORTS, which saves that run, or new ones. */
export async function wholeRun(): Promise<Report[]> {
  const file = process.env.TARE_GPU_REPORTS;
  wholeRunReports ??= file ? JSON.parse(readFileSync(file, 'utf8')) : await probe();
  return wholeRunReports;
}

export const codesOf = ({ findings }: Report) => findings.map(({ code }) => code);

/** Someone else's job: a CUDA process of its own that has loaded the driver, and comes to the card on `open`. */
export async function prepareJob() {
  const machine = localMachine();
  const session = machine.start('cuda');
  await session.list();
  return { open: async () => new DeviceMemory(await session.open(0)), end: () => machine.close() };
}

/** Holds memory and checks it with kernels until told to stop. Resolves with how often it found it intact. */
export async function work(memory: DeviceMemory, bytes: number) {
  const written = await memory.claim(bytes);
  assert.ok(written, 'the job got its memory');
  let isWorking = true;
  const checks = (async () => {
    let count = 0;
    for (; isWorking; count++) {
      const outcomes = await memory.run(written.map((stretch) => launchOn('verify', stretch)));
      assert.ok(outcomes.every(({ mismatch }) => !mismatch));
    }
    return count;
  })();
  return () => {
    isWorking = false;
    return checks;
  };
}
