import { existsSync } from 'node:fs';
import { runProbes } from '@tare/probes';
import { APIS, type Api, type DeviceInfo, messageOf } from '@tare/schema';
import { printNote } from '../output.ts';

interface Options {
  api?: Api;
  simulate?: string;
  dataDir: string;
}

async function measure(device: DeviceInfo, apis: readonly Api[], simulateFile?: string): Promise<number | null> {
  for (const api of apis) {
    const { reports } = await runProbes({ apis: [api], only: ['context'], deviceIds: [device.id], simulateFile });
    if (reports[0]) return reports[0].memory.contextBytes;
  }
  return null;
}

async function recall(device: DeviceInfo, apis: readonly Api[], dataDir: string): Promise<number | null> {
  // Loaded only now: a job waits for none of it, and most recordings never need it.
  const { knownContextBytes } = await import('@tare/answers');
  const { storePath } = await import('@tare/store');
  const { withStore } = await import('../with-store.ts');
  if (!existsSync(storePath(dataDir))) return knownContextBytes(null, device, apis);
  return withStore(dataDir, (store) => knownContextBytes(store, device, apis));
}

/** Measured now or, where the card is busy, as known for its model and driver. No failure here may lose a recording. */
export async function bareContextBytes(
  device: DeviceInfo,
  { api, simulate, dataDir }: Options,
): Promise<number | null> {
  const apis = api ? [api] : APIS;
  try {
    return (await measure(device, apis, simulate)) ?? (await recall(device, apis, dataDir));
  } catch (error) {
    printNote(`tare: cannot measure a context: ${messageOf(error)}`);
    return null;
  }
}
