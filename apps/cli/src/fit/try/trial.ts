import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { RefusalFinder, type Trial, trialOutcomeOf } from '@tare/analysis';
import { type Ballast, type CardSample, watchCards } from '@tare/probes';
import { type RunningJob, startJob } from '../job.ts';
import { belongsToJob } from '../processes.ts';

export interface TrialSetup {
  words: string[];
  deviceId: string;
  ballast: Ballast;
  startingJob: () => void;
  /** The job's output goes to standard error. */
  quiet: boolean;
  /** Keeps the ballast whoever else comes. */
  force: boolean;
}

const INTERVAL_MS = 20;

/** Names a process that has come to the card and is not the job's. In a container the ids are the host's, and tell nothing. */
function strangerFinder(
  deviceId: string,
  isJobs: (pid: number) => boolean,
): (sample: CardSample) => number | undefined {
  const known = new Set<number>();
  let showsOurIds: boolean | undefined;
  return (sample) => {
    if (sample.deviceId !== deviceId) return undefined;
    const pids = sample.holders.flatMap(({ pid, kind }) =>
      pid === null || kind === 'graphics' || known.has(pid) ? [] : pid,
    );
    const isFirst = showsOurIds === undefined;
    showsOurIds ??= pids.some((pid) => belongsToJob(pid, process.pid, 'TARE_BALLAST'));
    for (const pid of pids) known.add(pid);
    return isFirst || !showsOurIds ? undefined : pids.find((pid) => !isJobs(pid) && existsSync(`/proc/${pid}`));
  };
}

/** Shrinks the card, and runs the job once. */
export async function runTrial(setup: TrialSetup, targetBytes: number): Promise<{ trial: Trial; job: RunningJob }> {
  const { words, deviceId, ballast, quiet, force } = setup;
  const usableBytes = await ballast.leave(targetBytes);
  const freeBytes = usableBytes + ballast.contextBytes;
  const refusals = new RefusalFinder();
  let job: RunningJob | undefined;
  let disturbance: string | null = null;

  const findStranger = strangerFinder(deviceId, (pid) => job?.owns(pid) ?? false);
  const watch = await watchCards(
    (sample) => {
      const pid = findStranger(sample);
      if (pid === undefined || force || disturbance) return;
      disturbance = `process ${pid} came to the card, so the ballast was freed for it`;
      // If this fails, the ballast's process has ended, which frees it too.
      ballast.release().catch(() => {});
    },
    { intervalMs: INTERVAL_MS },
  );
  let leastFreeBytes = freeBytes;
  try {
    setup.startingJob();
    job = await startJob(words, quiet, {
      env: { CUDA_VISIBLE_DEVICES: deviceId },
      onOutput: (stream, text) => refusals.add(stream, text),
    });
    const ended = job.ended.then(() => true);
    do {
      const nowBytes = await ballast.freeBytes().catch(() => null);
      if (nowBytes === null) disturbance ??= "the ballast's process ended before the job did";
      leastFreeBytes = Math.min(leastFreeBytes, nowBytes ?? Infinity);
    } while (!(await Promise.race([ended, delay(INTERVAL_MS, false)])));
  } finally {
    await watch.stop();
  }

  const { exitStatus, wasInterrupted } = job.finish();
  const outcome = trialOutcomeOf({
    exitStatus,
    wasInterrupted,
    wasDisturbed: disturbance !== null,
    wasRefused: refusals.line !== null,
  });
  const sizes = { targetBytes, usableBytes, freeBytes, peakBytes: freeBytes - leastFreeBytes };
  return { trial: { outcome, ...sizes, exitStatus, reason: disturbance ?? refusals.line }, job };
}
