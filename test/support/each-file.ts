// Runs before each test file. Files share a process, so this also clears what one could leave for the next.
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { afterAll, vi } from 'vitest';
import { clearDefaultData } from './tare.ts';

// Property tests draw the same cases on every run, unless TARE_TEST_SEED asks for others.
fc.configureGlobal({ seed: Number(process.env.TARE_TEST_SEED ?? 1) });

// Tests name files from the root, whichever workspace started them.
process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

// Each Node that a test starts would read this whole bundle first, and no test reaches a host that it vouches for.
delete process.env.NODE_EXTRA_CA_CERTS;

afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  clearDefaultData();
});
