import {
  allocatorAdvice,
  describeTrial,
  MAX_TRIALS,
  notesOnSearch,
  searchSmallest,
  TRIAL_LIMITS,
  whyUnsettled,
} from '@tare/analysis';
import { type CardState, IntrusionError, Skip, withBallast } from '@tare/probes';
import { formatBytes, InputError, OperationError, type Workload, workloadFromFields } from '@tare/schema';
import type { GlobalOptions } from '../../options.ts';
import { printJson, printNote } from '../../output.ts';
import { checkWritable, nameOf, newFileName, writeWorkload } from '../workload-file.ts';
import { cardToShrink, cardToStandFor } from './cards.ts';
import { runTrial, type TrialSetup } from './trial.ts';

export interface TryFlags extends GlobalOptions {
  as?: string;
  memory?: number;
  smallest?: boolean;
  out?: string;
  name?: string;
  device?: string;
  force?: boolean;
  server?: string;
}

async function onShrunkCard<Result>(
  words: string[],
  { device }: CardState,
  flags: TryFlags,
  work: (setup: TrialSetup) => Promise<Result>,
): Promise<Result> {
  const deviceId = device.id;
  const force = Boolean(flags.force);
  try {
    return await withBallast({ deviceId, force }, (ballast, startingJob) =>
      work({ words, deviceId, ballast, startingJob, quiet: flags.json, force }),
    );
  } catch (error) {
    if (error instanceof IntrusionError)
      throw new OperationError(`${error.message} came to ${device.name}, so the trial was called off`);
    throw error instanceof Skip ? new OperationError(`${device.name} cannot be used: ${error.message}`) : error;
  }
}

async function tryOnce(words: string[], flags: TryFlags): Promise<void> {
  const standsFor = flags.as === undefined ? null : await cardToStandFor(flags.as, flags);
  const targetBytes = standsFor?.usableBytes ?? flags.memory ?? 0;
  const card = await cardToShrink(flags);
  const like = standsFor ? `, the least that ${standsFor.name} gives (${standsFor.basis})` : '';
  const { trial, job, contextBytes } = await onShrunkCard(words, card, flags, async (setup) => {
    const { contextBytes } = setup.ballast;
    printNote(
      `Shrinking ${card.device.name} to ${formatBytes(targetBytes)} usable${like}, and ${formatBytes(contextBytes)} for the job's context.`,
    );
    return { ...(await runTrial(setup, targetBytes)), contextBytes };
  });
  const notes = [describeTrial(trial), allocatorAdvice(trial, process.env), TRIAL_LIMITS].filter(
    (note) => note !== null,
  );
  printNote(notes.join('\n'));
  if (flags.json)
    printJson({ deviceId: card.device.id, name: card.device.name, as: standsFor, contextBytes, ...trial, notes });
  job.passOnStatus();
  if (trial.outcome === 'disturbed') process.exitCode ||= 1;
}

async function trySmallest(words: string[], flags: TryFlags): Promise<void> {
  checkWritable(flags.out ?? newFileName());
  const { name } = workloadFromFields({ name: flags.name ?? nameOf(words), array: ['1MiB'] });
  const card = await cardToShrink(flags);
  printNote(
    `This runs the job several times, up to ${MAX_TRIALS}, on ${card.device.name}. Each run must be safe to repeat, and should be short.`,
  );
  const search = await onShrunkCard(words, card, flags, (setup) => {
    let number = 0;
    const run: Parameters<typeof searchSmallest>[0] = async (usableBytes) => {
      printNote(`Run ${++number}, in ${formatBytes(usableBytes)}…`);
      const { trial } = await runTrial(setup, usableBytes);
      printNote(describeTrial(trial));
      return trial;
    };
    return searchSmallest(run, setup.ballast.mostUsableBytes, setup.ballast.contextBytes);
  });

  const result = { deviceId: card.device.id, name: card.device.name, ...search };
  const reason = whyUnsettled(search);
  if (reason) {
    if (flags.json) printJson({ ...result, file: null, workload: null });
    throw new OperationError(`no workload was written: ${reason}`);
  }
  const arrays = [{ name: 'the least that it ran in', size: search.leastBytes ?? 0, count: 1, split: true }];
  const workload: Workload = { name, arrays, localBytesPerThread: 0, processes: 1 };
  const notes = notesOnSearch(search, card.device.name, process.env);
  printNote(notes.join('\n'));
  const file = writeWorkload(flags.out ?? newFileName(), workload, notes);
  if (flags.json) printJson({ ...result, file, workload });
}

export async function runTry(words: string[], flags: TryFlags): Promise<void> {
  const modes = [flags.as, flags.memory, flags.smallest].filter((mode) => mode !== undefined);
  if (modes.length !== 1 || flags.as?.trim() === '')
    throw new InputError('give one of --as CARD, --memory SIZE and --smallest');
  if (flags.smallest) return trySmallest(words, flags);
  const stray = (['out', 'name'] as const).find((flag) => flags[flag] !== undefined);
  if (stray) throw new InputError(`--${stray} goes with --smallest`);
  return tryOnce(words, flags);
}
