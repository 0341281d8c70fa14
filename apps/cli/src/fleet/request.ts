import { checkProbeOptions } from '@tare/probes';
import { parseAgentName } from '@tare/schema';
import { cancelRequest, requestProbe } from '@tare/store';
import type { Command } from 'commander';
import { globalOptions } from '../options.ts';
import { printJson, printLine } from '../output.ts';
import { withExistingStore } from './existing-store.ts';
import { commandLine } from './invocation.ts';

export async function request(typedNames: string[], command: Command): Promise<void> {
  const { dataDir, json } = globalOptions(command);
  const names = typedNames.map(parseAgentName);
  const { only, cancel } = command.opts<{ only?: string[]; cancel?: boolean }>();
  if (cancel) {
    const cancelled = await withExistingStore(dataDir, (store) =>
      store.transaction(() => names.filter((name) => cancelRequest(store, name))),
    );
    if (json) printJson({ cancelled });
    else
      printLine(cancelled.length > 0 ? `Cancelled the request to ${cancelled.join(', ')}.` : 'No request was waiting.');
    return;
  }
  checkProbeOptions({ only });
  await withExistingStore(dataDir, (store) =>
    store.transaction(() => {
      for (const name of names) requestProbe(store, name, only);
    }),
  );
  const hosts = commandLine(dataDir, 'hosts');
  if (json) printJson({ requested: names });
  else printLine(`Asked ${names.join(', ')} to measure each card once it is idle. \`${hosts}\` shows the progress.`);
}
