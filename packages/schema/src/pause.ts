import delay from 'delay';

/** Waits, and returns early with no error when `signal` aborts. Node's own timers cannot be bundled for the browser. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await delay(ms, { signal }).catch(() => {});
}
