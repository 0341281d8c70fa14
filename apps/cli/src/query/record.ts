// The commands that mend the record: retire, label, imports remove and check.
import { countOf, formatMinute } from '@tare/analysis';
import {
  type Check,
  check,
  importIdOf,
  labelHost,
  type Page,
  parseLabel,
  type Retired,
  retire,
  undoImport,
} from '@tare/answers';
import { InputError } from '@tare/schema';
import { type Store, type StoredImport, showProgress } from '@tare/store';
import type { Command } from 'commander';
import { withExistingStore } from '../fleet/existing-store.ts';
import { globalOptions } from '../options.ts';
import { printJson, printLine, printTable } from '../output.ts';
import { askServer, type ServerRequest, serverOption } from '../server.ts';

/** Does it here or on the site that --server names, and prints the outcome. */
export async function actAndPrint<Answer>(
  command: Command,
  remote: [path: string, request: ServerRequest],
  local: (store: Store) => Answer | Promise<Answer>,
  print: (answer: Answer) => void,
): Promise<Answer> {
  const { dataDir, json } = globalOptions(command);
  const { server } = command.optsWithGlobals<{ server?: string }>();
  const answer = await (server ? askServer<Answer>(server, ...remote) : withExistingStore(dataDir, local));
  if (json) printJson(answer);
  else print(answer);
  return answer;
}

export function printImports({ items }: Page<StoredImport>): void {
  if (items.length === 0) printLine('Nothing has been imported.');
  const rows = items.map(({ id, importedAt, name, format, reports, devices }) => [
    `${id}`,
    formatMinute(importedAt),
    name ?? '(before Tare kept the name)',
    format ?? '',
    `${reports}`,
    `${devices}`,
  ]);
  printTable(rows, { head: ['Id', 'Imported', 'File', 'Format', 'Reports', 'Devices'], alignRight: [0, 4, 5] });
}

function printRetired({ host, retired, changed, items }: Retired): void {
  const subject = host === null ? `${items[0]?.id}` : `${host} with ${countOf(items.length, 'card')}`;
  if (!changed) printLine(`Nothing changed: ${subject} ${retired ? 'is retired already' : 'was not retired'}.`);
  else if (retired) printLine(`Retired ${subject}. History keeps its reports, and --undo brings it back.`);
  else printLine(`Brought back ${subject}.`);
}

function printDamage({ items }: Pick<Check, 'items'>): void {
  for (const { message } of items) printLine(`Damaged: ${message}.`);
  if (items.some(({ kind }) => kind === 'file'))
    printLine('If `tare check --repair` cannot mend the file, restore a backup.');
  else if (items.length > 0)
    printLine('`tare check --repair` derives again what it can, and sets aside what cannot be read.');
}

function printCheck(answer: Check): void {
  const { items, repaired, reports, setAside } = answer;
  for (const { kind, message } of repaired) printLine(`${kind === 'report' ? 'Set aside' : 'Repaired'}: ${message}.`);
  printDamage(answer);
  if (items.length === 0) printLine(`The store is sound, with ${countOf(reports, 'report')}.`);
  if (setAside === 0) return;
  printLine(
    `Set aside as damaged: ${countOf(setAside, 'report')}. Importing an export of a backup brings such reports back.`,
  );
}

export function addRecordCommands(program: Command): void {
  program
    .command('retire')
    .description('take a host or a card out of the present, and keep its past')
    .option('--host <name>', 'this host, with its cards')
    .option('--device <id>', "one card, by its id or the key in its page's address")
    .option('--undo', 'bring it back')
    .addOption(serverOption())
    .action(async ({ host, device, undo }, command) => {
      if ((host === undefined) === (device === undefined)) throw new InputError('give either --host or --device');
      const body = { host, device, undo };
      await actAndPrint(command, ['/api/v1/retire', { body }], (store) => retire(store, body), printRetired);
    });

  program
    .command('label')
    .description('label a host, so that --label can filter by it')
    .argument('<host>')
    .argument('[labels...]', 'each as KEY=VALUE, or as KEY= to take it away')
    .addOption(serverOption())
    .action(async (host: string, texts: string[], _, command) => {
      const labels = texts.map(parseLabel);
      await actAndPrint(
        command,
        ['/api/v1/label', { body: { host, labels: Object.fromEntries(labels) } }],
        (store) => labelHost(store, host, labels),
        (answer) => {
          const pairs = Object.entries(answer.labels).map((pair) => pair.join('='));
          printLine(`${answer.host}: ${pairs.join(', ') || 'no labels'}`);
        },
      );
    });

  program.commands
    .find((command) => command.name() === 'imports')
    ?.command('remove')
    .description('undo an import, whole')
    .argument('<id>', 'as `tare imports` lists it')
    .action(async (id: string, _, command) => {
      await actAndPrint(
        command,
        [`/api/v1/imports/${importIdOf(id)}`, { method: 'DELETE' }],
        (store) => undoImport(store, id),
        ({ removedReports }) => printLine(`Undid import ${id}, and removed ${countOf(removedReports, 'report')}.`),
      );
    });

  program
    .command('check')
    .description('look for damage in the store; exits 1 if there is any')
    .option('--repair', 'derive again what can be derived, and set aside the reports that cannot be read')
    .addOption(serverOption())
    .action(async ({ repair }, command) => {
      const work = (store: Store): Promise<Check> => check(store, { repair }, showProgress('Checking'));
      const { ok } = await actAndPrint(command, ['/api/v1/check', { body: { repair } }], work, printCheck);
      if (!ok) process.exitCode = 1;
    });
}
