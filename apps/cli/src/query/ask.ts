import { MAX_PAGE_ITEMS, type Page, parseQuery, type QueryDeclaration } from '@tare/answers';
import { openStore } from '@tare/store';
import type { Command } from 'commander';
import { withExistingStore } from '../fleet/existing-store.ts';
import { globalOptions } from '../options.ts';
import { printData, printJson, printNote, printTable } from '../output.ts';
import { askServer } from '../server.ts';
import { parametersOf } from './flags.ts';

/** Each takes the answer of its own query. */
export type Printer = (answer: never) => void;

/** These two have always printed their items alone as JSON. */
const BARE_LISTS = ['hosts', 'rejects'];

export function noteNothingMatches(): void {
  printNote(
    'No clean report matches. Measure with `tare up` or bring reports with `tare import`;\n' +
      '`--source reference` shows the results that ship with Tare, and `--source simulated` simulated cards.',
  );
}

export function printColumns(answer: Page<object>): void {
  const isPlain = ([, value]: [string, unknown]): boolean => typeof value !== 'object' || value === null;
  const rows = answer.items.map((item) => Object.entries(item).filter(isPlain));
  const cells = rows.map((row) => row.map(([, value]) => `${value ?? '-'}`));
  printTable(cells, { head: rows[0]?.map(([name]) => name) });
}

async function askAllPages(
  server: string,
  { name, joinPages }: QueryDeclaration,
  parameters: object,
): Promise<Page<unknown>> {
  const path = `/api/v1/${name}`;
  const query = { ...parameters, limit: MAX_PAGE_ITEMS };
  const whole = await askServer<Page<unknown>>(server, path, { query });
  while (whole.next !== null) {
    const page = await askServer<Page<unknown>>(server, path, { query: { ...query, cursor: whole.next } });
    whole.items.push(...page.items);
    whole.next = page.next;
    joinPages?.(whole, page);
  }
  return whole;
}

/** A question about cards has the reference results to answer from, also where there is no store yet. */
async function askHere(dataDir: string, { parameters, run }: QueryDeclaration, query: object): Promise<Page<unknown>> {
  const whole = { ...query, limit: Infinity };
  if (!('source' in parameters.shape))
    return withExistingStore(dataDir, (store) => run(store, whole, { isAdmin: true }));
  const store = openStore(dataDir);
  try {
    return run(store, whole, { isAdmin: true });
  } finally {
    store.close();
  }
}

/** Prints the whole answer, from the store here or from a site, in the format that was asked for. */
export async function askAndPrint(command: Command, query: QueryDeclaration, print: Printer): Promise<Page<unknown>> {
  const { dataDir, json } = globalOptions(command);
  const { server, format } = command.opts<Record<string, string>>();
  const typed = parametersOf(command, query.parameters);
  const parsed = parseQuery(query.parameters, typed);
  const answer = await (server ? askAllPages(server, query, typed) : askHere(dataDir, query, parsed));
  if (json || format === 'json') printJson(BARE_LISTS.includes(query.name) ? answer.items : answer);
  else if (format === 'csv' && query.csv) printData(query.csv(answer));
  else print(answer as never);
  return answer;
}
