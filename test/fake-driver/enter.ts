import { onTestFinished, vi } from 'vitest';
import type { FakeHost } from './host.ts';

/** Makes this the host of the test's own process, until the test ends. */
export function enterHost({ env }: FakeHost) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}
