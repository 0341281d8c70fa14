import { basename, resolve } from 'node:path';
import { checkNatsUrl } from '@tare/bus';
import { enroll, revoke } from '@tare/coordinator';
import { listHostStatuses, setRetired } from '@tare/store';
import type { Command } from 'commander';
import { globalOptions } from '../options.ts';
import { printJson, printLine, printNote } from '../output.ts';
import { isLoopback } from './addresses.ts';
import { withExistingStore } from './existing-store.ts';
import { commandLine, shellWord } from './invocation.ts';

const NOT_RUNNING = 'No coordinator is running on this folder: the broker learns of it when one starts.';

export async function runEnroll(name: string, command: Command): Promise<void> {
  const { dataDir, json } = globalOptions(command);
  const { out, url, replace = false } = command.opts<{ out: string; url?: string; replace?: boolean }>();
  const enrolment = { name, outFile: resolve(out), urls: url?.split(',').map(checkNatsUrl), replace };
  const { applied, urls, isRetired } = await withExistingStore(dataDir, async (store) => ({
    ...(await enroll(store, dataDir, enrolment)),
    isRetired: listHostStatuses(store, Date.now(), [name])[0]?.status === 'retired',
  }));
  if (json) {
    printJson({ name, joinFile: enrolment.outFile, urls });
  } else {
    printLine(`Enrolled ${name}, to connect to ${urls.join(', ')}. ${out} holds its secret.`);
    printLine(`Copy that file to the machine, and run there: tare agent --join ${shellWord(basename(out))}`);
  }
  if (isRetired) {
    const undo = commandLine(dataDir, `retire --host ${name} --undo`);
    printNote(`${name} is retired, so its cards count for nothing until: ${undo}`);
  }
  if (urls.every(isLoopback)) {
    printNote(
      'Only this machine can reach that address. For another, start Tare with --nats-host 0.0.0.0, ' +
        'and enroll again with --replace.',
    );
  }
  if (!applied) printNote(NOT_RUNNING);
}

export async function runRevoke(name: string, command: Command): Promise<void> {
  const { dataDir, json } = globalOptions(command);
  const { retire: retired = false } = command.opts<{ retire?: boolean }>();
  const { applied } = await withExistingStore(dataDir, async (store) => {
    const change = await revoke(store, dataDir, name);
    if (retired) setRetired(store, 'host', name, true);
    return change;
  });
  if (json) {
    printJson({ name, revoked: true, retired });
  } else {
    printLine(`Revoked ${retired ? 'and retired ' : ''}${name}. Its reports stay in the store.`);
    const retire = commandLine(dataDir, `retire --host ${name}`);
    if (!retired) printLine(`Its cards still count in the totals. If it is gone for good: ${retire}`);
  }
  if (!applied) printNote(NOT_RUNNING);
}
