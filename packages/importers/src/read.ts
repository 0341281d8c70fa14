import type { Report } from '@tare/schema';
import { dumpReports } from './dump.ts';
import { isTareCsvHeader, readTareCsv } from './formats/tare-csv.ts';
import { isTareJson, readTareJson, TARE_FILE_NESTING } from './formats/tare-json.ts';
import { readDumps } from './read-dump.ts';
import { readTable } from './table.ts';
import {
  checkEncoding,
  checkSize,
  JSON_START,
  MAX_DUMP_BYTES,
  MAX_FILE_BYTES,
  parseJsonValues,
  readPlainText,
} from './text.ts';

export interface ReadFile {
  /** Several tools' output has their formats with " + " between them. */
  format: string;
  reports: Report[];
  /** What was left out or counted once, and what the tool itself warned of. */
  warnings?: string[];
}

/** Finds a file's format from its content. `savedAt` dates the reports of a dump that holds no time. */
export function readReports(bytes: Uint8Array, savedAt: Date): ReadFile {
  checkSize(bytes.length, MAX_FILE_BYTES, 'a file');
  const text = readPlainText(bytes);
  // What cannot be Tare's own, and is too large for a dump, is refused before any parsing.
  const own = /"schemaVersion"|measured.?at/i.test(text) ? readOwn(text, bytes) : null;
  if (own) return own;
  checkSize(bytes.length, MAX_DUMP_BYTES, "a vendor tool's dump");
  const warnings = new Set<string>();
  const dumps = readDumps(text, (warning) => warnings.add(warning));
  return {
    format: dumps.map(({ format }) => format).join(' + '),
    reports: dumps.flatMap((dump) => dumpReports(dump, savedAt)),
    warnings: [...warnings],
  };
}

function readOwn(text: string, bytes: Uint8Array): ReadFile | null {
  const jsonAt = text.search(JSON_START);
  const preamble = jsonAt < 0 ? text : text.slice(0, jsonAt);
  // A cell of the CSV may look like the start of JSON.
  const exported = /measured.?at/i.test(preamble) ? readTable(text, isTareCsvHeader, Infinity) : null;
  if (exported) {
    checkEncoding(bytes);
    return { format: 'tare-csv', reports: readTareCsv(exported) };
  }
  const values = jsonAt < 0 ? [] : parseJsonValues(text.slice(jsonAt), preamble.split('\n').length, TARE_FILE_NESTING);
  if (!isTareJson(values)) return null;
  checkEncoding(bytes);
  return { format: 'tare', reports: readTareJson(values) };
}
