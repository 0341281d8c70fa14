import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { adminToken, adminTokenFile } from '@tare/coordinator';
import { simulateFleet } from '@tare/demo';
import { pause } from '@tare/schema';
import { openStore } from '@tare/store';
import { startSite } from '@tare/web';
import type { Command } from 'commander';
import { globalOptions } from '../options.ts';
import { printJson, printLine, printNote } from '../output.ts';
import { exposureLines } from './banner.ts';
import { describeInstallation } from './installation.ts';
import { shutdownSignal } from './service.ts';
import { SITE_WORKERS } from './site-workers.ts';

const AGENTS_ACT_EVERY_MS = 2000;

export async function serveDemo(command: Command): Promise<void> {
  const { host, port } = command.opts<{ host: string; port: number }>();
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
