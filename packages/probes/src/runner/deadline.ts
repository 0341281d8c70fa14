import pTimeout from 'p-timeout';

export const DEFAULT_TIMEOUT_SECONDS = 120;

export class DeadlineError extends Error {}

/** Stops waiting for work at the deadline or a signal. The caller then ends the process that does it. */
export function withDeadline<Result>(
  work: Promise<Result>,
  seconds = DEFAULT_TIMEOUT_SECONDS,
  signal?: AbortSignal,
): Promise<Result> {
  const message = new DeadlineError(`timed out after ${seconds} s, and was killed`);
  return pTimeout(work, { milliseconds: seconds * 1000, message, signal });
}
