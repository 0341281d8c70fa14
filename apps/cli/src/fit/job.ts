import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { InputError, messageOf } from '@tare/schema';
import { belongsToJob, isInForeground } from './processes.ts';

/** Schedulers ask for a checkpoint with the last two. */
const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'] as const;
/** The signals that Tare can end by in its turn, with no core dump of its own. */
const REPEATED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'];

const INTERRUPTING_SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'];
/** A worker that outlives the job keeps its output open, and is not waited for. */
const DRAIN_MS = 500;

export interface JobOptions {
  env?: NodeJS.ProcessEnv;
  /** Sees the job's output on its way. Standard output is left alone where it is a terminal. */
  onOutput?: (stream: 'stdout' | 'stderr', text: string) => void;
}

export interface RunningJob {
  owns(pid: number): boolean;
  ended: Promise<void>;
  /** Stops passing signals on to a job that has ended, and says how it ended. */
  finish(): { exitStatus: number; wasInterrupted: boolean };
  /** Gives this process the job's exit status, or ends it by the job's signal. */
  passOnStatus(): void;
}

/** Runs a command on this process's terminal and streams. With `quiet`, its output goes to standard error. */
export async function startJob(
  [command = '', ...args]: string[],
  quiet: boolean,
  { env, onOutput }: JobOptions = {},
): Promise<RunningJob> {
  if (command === '') throw new InputError('the command to run is empty');
  const id = randomUUID();
  const stdout = quiet ? process.stderr : process.stdout;
  const child = spawn(command, args, {
    stdio: [0, onOutput && !stdout.isTTY ? 'pipe' : stdout.fd, onOutput ? 'pipe' : 2],
    env: { ...process.env, ...env, TARE_RECORDING: id },
  });
  child.stdout?.on('data', (bytes) => onOutput?.('stdout', String(bytes))).pipe(stdout, { end: false });
  child.stderr?.on('data', (bytes) => onOutput?.('stderr', String(bytes))).pipe(process.stderr, { end: false });
  let wasInterrupted = false;
  const forward = (signal: NodeJS.Signals): void => {
    wasInterrupted ||= INTERRUPTING_SIGNALS.includes(signal);
    // A second Ctrl-C would interrupt the job's own clean-up.
    const hasItAlready = (signal === 'SIGINT' || signal === 'SIGQUIT') && isInForeground();
    if (!hasItAlready) child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, forward);
  const closed = new Promise((resolve) => child.once('close', resolve));
  const ended = new Promise((resolve) => child.once('exit', resolve)).then(async () => {
    await Promise.race([closed, delay(DRAIN_MS, null, { ref: false })]);
    for (const stream of [child.stdout, child.stderr]) stream?.unpipe().destroy();
  });
  const finish: RunningJob['finish'] = () => {
    const { exitCode, signalCode } = child;
    for (const signal of SIGNALS) process.off(signal, forward);
    return { exitStatus: signalCode ? 128 + constants.signals[signalCode] : (exitCode ?? 1), wasInterrupted };
  };
  await once(child, 'spawn').catch((error: NodeJS.ErrnoException) => {
    throw new InputError(`cannot run ${command}: ${error.code === 'ENOENT' ? 'no such command' : messageOf(error)}`);
  });
  return {
    owns: (pid) => belongsToJob(pid, child.pid as number, `TARE_RECORDING=${id}`),
    ended,
    finish,
    passOnStatus(): void {
      const { signalCode } = child;
      process.exitCode = finish().exitStatus;
      if (signalCode && REPEATED_SIGNALS.includes(signalCode)) process.kill(process.pid, signalCode);
    },
  };
}
