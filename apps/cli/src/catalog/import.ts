import { once } from 'node:events';
import { existsSync } from 'node:fs';
import {
  type FileToImport,
  type ImportedFile,
  type ImportOptions,
  importFiles,
  importSummary,
  modelLabel,
  readImport,
} from '@tare/answers';
import { buildCatalog, type Catalog } from '@tare/catalog';
import { anonymizeReports } from '@tare/importers';
import { basisOf, formatBytes, formatNumber, type Report } from '@tare/schema';
import { openStore, readCatalog, storePath } from '@tare/store';
import type { GlobalOptions } from '../options.ts';
import { printData, printLine, printNote, printTable } from '../output.ts';
import { readFileToImport, readStandardInput } from './read-file.ts';

const ROWS_SHOWN = 20;

export async function runImport(paths: string[], options: ImportOptions & GlobalOptions): Promise<void> {
  const piped = paths.includes('-') ? await readStandardInput() : null;
  const store = options.dryRun && !existsSync(storePath(options.dataDir)) ? null : openStore(options.dataDir);
  const files = paths.map(
    (name): FileToImport =>
      piped && name === '-'
        ? { name: 'standard input', read: () => piped }
        : { name, read: () => readFileToImport(name) },
  );
  const results = importFiles(store, files, options);
  const catalog = store ? readCatalog(store) : buildCatalog();
  store?.close();

  if (options.json) await printReports(results, catalog, options);
  for (const result of results) {
    if (result.error !== null) printNote(`tare: ${result.name}: ${result.error}`);
    else if (!options.json) printFile(result, catalog, options.dryRun ?? false);
    for (const warning of result.warnings) printNote(`tare: ${result.name}: warning: ${warning}`);
  }
  if (results.some(({ error }) => error !== null)) process.exitCode = 2;
}

/** One JSON array, a report at a time. A file that was too large to hold is read again. */
async function printReports(files: ImportedFile[], catalog: Catalog, { anonymize }: ImportOptions): Promise<void> {
  let separator = '[\n';
  for (const file of files) {
    const isWhole = file.reports.length === file.added + file.duplicates;
    for (const { reports } of isWhole ? [file] : readImport(readFileToImport(file.name), catalog, [])) {
      for (const report of anonymize && !isWhole ? anonymizeReports(reports) : reports) {
        const json = JSON.stringify(report, null, 2).replaceAll('\n', '\n  ');
        if (!printData(`${separator}  ${json}`)) await once(process.stdout, 'drain');
        separator = ',\n';
      }
    }
  }
  printData(separator === '[\n' ? '[]\n' : '\n]\n');
}

function printFile(file: ImportedFile, catalog: Catalog, dryRun: boolean): void {
  const { name, format, reports } = file;
  printLine(
    `${name} (${format}): ${importSummary(file, dryRun)}${file.importId === null ? '' : `. To undo it: tare imports remove ${file.importId}`}`,
  );
  printTable(
    reports.slice(0, ROWS_SHOWN).map((report) => rowOf(report, catalog)),
    { head: ['Device', 'Model', 'Total', 'Reserved', 'Usable', 'Basis'], alignRight: [2, 3, 4], indent: 2 },
  );
  const others = file.added + file.duplicates - Math.min(reports.length, ROWS_SHOWN);
  if (others > 0) printLine(`  and ${formatNumber(others)} more`);
}

function rowOf(report: Report, catalog: Catalog): string[] {
  const { device, memory } = report;
  return [
    device.name ?? 'unnamed',
    modelLabel(catalog, report),
    ...[memory.totalBytes, memory.reservedBytes, memory.usableBytes].map(formatBytes),
    basisOf(report),
  ];
}
