import { loadCardsCsv, loadSummary, removeCardEntry, writeCardsCsv } from '@tare/answers';
import { within } from '@tare/importers';
import { openStore, readCardEntries } from '@tare/store';
import type { GlobalOptions } from '../options.ts';
import { printData, printJson, printLine } from '../output.ts';
import { readInputFile } from './read-file.ts';

export function runLoad(path: string, { dataDir, json }: GlobalOptions): void {
  const loaded = within(path, () => loadCardsCsv(openStore(dataDir), readInputFile(path).bytes));
  if (json) printJson(loaded);
  else for (const line of loadSummary(loaded)) printLine(line);
}

export function runExport({ dataDir, json }: GlobalOptions): void {
  const store = openStore(dataDir);
  if (json) printJson(readCardEntries(store));
  else printData(writeCardsCsv(store));
}

export function runRemoveCard(text: string, { dataDir, json }: GlobalOptions): void {
  const { id, name, origin } = removeCardEntry(openStore(dataDir), text);
  if (json) printJson({ removed: id });
  else printLine(origin === 'team' ? `Removed ${name}.` : `${name} is as it ships again.`);
}
