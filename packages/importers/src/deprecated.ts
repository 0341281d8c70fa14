import type { CsvTable } from './table.ts';
import { readPlainText } from './text.ts';

/** @deprecated Use `readPlainText`. */
export const decodeText = readPlainText;
/** @deprecated Use `CsvTable`. */
export type Table = CsvTable;
