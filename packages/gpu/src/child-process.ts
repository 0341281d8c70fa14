import { fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { ChildFunctions } from './child.ts';

const CHILD = new URL('../../../packages/gpu/dist/child.js', import.meta.url);
/** A process inside a wedged kernel driver outlives SIGKILL, and must not hold up its parent. */
const EXIT_WAIT_MS = 10_000;

/** A client of NVIDIA's MPS daemon can make it replace another user's server. With no pipe to find, CUDA runs alone. */
const WITHOUT_MPS = { CUDA_MPS_PIPE_DIRECTORY: '/nonexistent' };
/** Node reads these as it boots, which can take longer than all the rest of its start. A child opens no connection. */
const WITHOUT_CERTIFICATES = { NODE_EXTRA_CA_CERTS: undefined };

/** The child is gone, so nothing more can be asked of its device. */
export class ChildEndedError extends Error {}

export interface Child {
  pid: number;
  call: BirpcReturn<ChildFunctions>;
  keepParentAlive(isKept: boolean): void;
  kill(): Promise<void>;
}

export function startChild(environment: NodeJS.ProcessEnv = {}): Child {
  const child = fork(CHILD, {
    env: { ...process.env, ...WITHOUT_MPS, ...WITHOUT_CERTIFICATES, ...environment },
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let lastWords = '';
  child.stderr?.setEncoding('utf8').on('data', (text) => {
    lastWords = (lastWords + text).slice(-300);
  });
  const call = createBirpc<ChildFunctions>(
    {},
    {
      // A failed send means that the child has died, which its exit reports better.
      post: (data) => child.send(data, () => {}),
      on: (listener) => child.on('message', listener),
      timeout: -1,
    },
  );
  const exited = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(`could not start (${error.message})`));
    child.on('exit', (status, signal) => resolve(`crashed with ${signal ?? `exit status ${status}`}`));
  });
  void exited.then((how) =>
    call.$close(new ChildEndedError([`the probe's process ${how}`, lastWords.trim()].filter(Boolean).join(': '))),
  );

  const keepParentAlive = (isKept: boolean): void => {
    for (const handle of [child, child.channel, child.stderr as Socket | null]) {
      if (isKept) handle?.ref();
      else handle?.unref();
    }
  };
  const kill = async (): Promise<void> => {
    child.kill('SIGKILL');
    call.$close(new ChildEndedError("the probe's process was ended"));
    await Promise.race([exited, delay(EXIT_WAIT_MS, null, { ref: false })]);
    keepParentAlive(false);
    child.stderr?.destroy();
  };
  return { pid: child.pid ?? 0, call, keepParentAlive, kill };
}
