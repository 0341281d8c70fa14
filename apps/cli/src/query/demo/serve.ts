import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { wholeNumber } from '@tare/answers';
import { adminToken, adminTokenFile } from '@tare/coordinator';
import { pause } from '@tare/schema';
import { openStore } from '@tare/store';
import { startSite } from '@tare/web';
import type { Command } from 'commander';
import { exposureLines } from '../../fleet/banner.ts';
import { describeInstallation } from '../../fleet/installation.ts';
import { shutdownSignal } from '../../fleet/service.ts';
import { SITE_WORKERS } from '../../fleet/site-workers.ts';
import { globalOptions } from '../../options.ts';
import { printJson, printLine, printNote } from '../../output.ts';
import { simulateFleet } from './simulate.ts';

const AGENTS_ACT_EVERY_MS = 2000;

export async function serveDemo(command: Command): Promise<void> {
  const options = command.opts<{ host: string; port: string }>();
  const { host } = options;
  const port = wholeNumber(options.port, 0, 65_535);
  const shutdown = shutdownSignal();
  const dataDir = mkdtempSync(join(tmpdir(), 'tare-demo-'));
  const store = openStore(dataDir);
  try {
    printNote('Running the probes on a year of simulated cards…');
    const runAgents = await simulateFleet(store, shutdown);
    if (shutdown.aborted) return;
    await runAgents();
    const installation = describeInstallation(dataDir, port, { state: 'unknown' });
    const site = await startSite({
      store,
      host,
      port,
      adminToken: adminToken(dataDir),
      installation,
      workers: SITE_WORKERS,
      demo: true,
    });
    if (globalOptions(command).json) {
      printJson({ url: site.url, adminTokenFile: adminTokenFile(dataDir) });
    } else {
      printLine(`The demo is at ${site.url}. Its fleet is simulated, and goes when you press Ctrl-C.`);
      for (const line of exposureLines(site.url, { host })) printLine(line);
      printLine(`To change things there, sign in with the token in ${adminTokenFile(dataDir)}`);
    }
    try {
      while (!shutdown.aborted) {
        await runAgents();
        await pause(AGENTS_ACT_EVERY_MS, shutdown);
      }
    } finally {
      await site.close();
    }
  } finally {
    store.close();
    rmSync(dataDir, { recursive: true, force: true });
  }
}
