import { once } from 'node:events';
import { EXPORT_TOTAL_HEADER, exportQuerySchema, exportReports, parseQuery } from '@tare/answers';
import { formatNumber, InputError, messageOf, OperationError } from '@tare/schema';
import { openStore } from '@tare/store';
import type { Command } from 'commander';
import { globalOptions } from '../options.ts';
import { printData, printNote } from '../output.ts';
import { fetchServer } from '../server.ts';

/** Counts the rows of a text that comes in chunks. In CSV, a line break between quotes belongs to its cell. */
function rowCounter(isCsv: boolean): (chunk: string) => number {
  let isQuoted = false;
  return (chunk) => {
    let rows = 0;
    for (const [mark] of chunk.matchAll(isCsv ? /["\n]/g : /\n/g)) {
      if (mark === '"') isQuoted = !isQuoted;
      else if (!isQuoted) rows++;
    }
    return rows;
  };
}

async function* download(
  server: string,
  query: Record<string, string>,
  onLeftOut: (message: string) => void,
): AsyncGenerator<string> {
  const { body, headers } = await fetchServer(server, '/api/v1/export', { query });
  const isCsv = headers.get('Content-Type')?.startsWith('text/csv') ?? false;
  const countRows = rowCounter(isCsv);
  const headerRows = isCsv ? 1 : 0;
  let missing = Number(headers.get(EXPORT_TOTAL_HEADER)) + headerRows;
  try {
    for await (const chunk of (body?.pipeThrough(new TextDecoderStream()) ?? []) as AsyncIterable<string>) {
      missing -= countRows(chunk);
      yield chunk;
    }
  } catch (error) {
    throw new OperationError(`the export is incomplete, because ${server} broke off: ${messageOf(error)}`);
  }
  if (missing > 0) {
    onLeftOut(
      `${server} left out ${formatNumber(missing)} of the reports, as damaged or just removed: run \`tare check\``,
    );
  }
}

/** Turns JSON lines into one JSON array. A line's end is held back until it is known whether another line follows. */
async function* asArray(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let pending = '[';
  for await (const chunk of chunks) {
    yield pending + chunk.replace(/\n$/, '').replaceAll('\n', ',\n');
    pending = chunk.endsWith('\n') ? ',\n' : '';
  }
  yield pending === '[' ? '[]\n' : ']\n';
}

export async function writeExport(command: Command): Promise<void> {
  const { dataDir, json } = globalOptions(command);
  const { server, anonymize, ...rest } = command.opts<Record<string, string>>();
  const options = { ...rest, anonymize: `${Boolean(anonymize)}` };
  const query = parseQuery(exportQuerySchema, options);
  if (json && query.format === 'csv') throw new InputError('--json and --format csv cannot both be given');
  const onLeftOut = (message: string): void => {
    printNote(`tare: ${message}`);
    process.exitCode = 1;
  };
  const chunks = server
    ? download(server, options, onLeftOut)
    : exportReports(openStore(dataDir), query, ({ message }) => onLeftOut(`left out, because ${message}`));
  for await (const chunk of json ? asArray(chunks) : chunks) {
    if (!printData(chunk)) await once(process.stdout, 'drain');
  }
}
