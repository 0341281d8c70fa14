export { aliasOf, anonymizeReports, isAlias } from './anonymize.ts';
export * from './deprecated.ts';
export { isCutName } from './dump.ts';
export { whyTooEarly } from './future.ts';
export { readLargeExport } from './large-export.ts';
export { type ReadFile, readReports } from './read.ts';
export { type CsvTable, readTable } from './table.ts';
export { checkEncoding, checkSize, MAX_DUMP_BYTES, MAX_FILE_BYTES, readPlainText, within } from './text.ts';
