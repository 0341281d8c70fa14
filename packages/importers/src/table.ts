import { formatNumber, InputError, messageOf } from '@tare/schema';
import { parse } from 'csv-parse/sync';

export interface CsvRow {
  line: number;
  /** In the order of the table's columns. */
  cells: string[];
}

export interface CsvTable {
  /** In lower case. */
  columns: string[];
  delimiter: string;
  rows: CsvRow[];
}

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down a header may lie, below titles and notes. */
const HEADER_SEARCH_LINES = 50;
/** Every field that nvidia-smi knows makes a header a sixth as long. */
const MAX_HEADER_LENGTH = 50_000;

/** Reads CSV as people save it, from the first line that `isHeader` accepts; null where there is none. */
export function readTable(text: string, isHeader: (columns: string[]) => boolean, maxRows: number): CsvTable | null {
  const lines = text.split(/\r\n?|\n/);
  let searched = 0;
  for (const [index, line] of lines.entries()) {
    if (line === '') continue;
    if (++searched > HEADER_SEARCH_LINES) break;
    const header = headerOf(line);
    if (header && isHeader(header.columns)) return { ...header, rows: readRows(lines, index + 1, header, maxRows) };
  }
  return null;
}

/** A line, read as a table's header. */
export function headerOf(line: string): Omit<CsvTable, 'rows'> | null {
  if (line.length > MAX_HEADER_LENGTH) return null;
  const delimiter = DELIMITERS.reduce((best, next) => (count(line, next) > count(line, best) ? next : best));
  return { columns: line.split(delimiter).map((cell) => cell.replaceAll('"', '').trim().toLowerCase()), delimiter };
}

function count(line: string, delimiter: string): number {
  return line.split(delimiter).length;
}

function readRows(
  lines: string[],
  headerLine: number,
  { columns, delimiter }: Omit<CsvTable, 'rows'>,
  maxRows: number,
): CsvRow[] {
  const width = columns.findLastIndex(Boolean) + 1;
  // Blanked and not cut off, so that the parser counts lines as the file does.
  const body = '\n'.repeat(headerLine) + lines.slice(headerLine).join('\n');
  // Logs and joined files repeat their header.
  const isData = ({ cells }: CsvRow): boolean =>
    cells.some(Boolean) && cells.some((cell, column) => cell.toLowerCase() !== (columns[column] ?? ''));
  const rows = parseRows(body, delimiter, isData, maxRows);
  const ragged = rows.find(({ cells }) => cells.length < width || cells.slice(width).some(Boolean));
  if (!ragged) return rows;
  const isSplit = delimiter === ',' && ragged.cells.length > width;
  const advice = isSplit ? ': a number or text with a comma in it needs quotes around it' : '';
  throw new InputError(`line ${ragged.line} has ${ragged.cells.length} cells, and the header has ${width}${advice}`);
}

/** Undoes the apostrophe that keeps a spreadsheet from running a cell. */
function plainCell(cell: string): string {
  return cell.replace(/^'(?=[=+\-@\t\r])/, '').trim();
}

function parseRows(body: string, delimiter: string, isData: (row: CsvRow) => boolean, maxRows: number): CsvRow[] {
  const rows: CsvRow[] = [];
  try {
    parse(body, {
      delimiter,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      on_record: (cells, { lines }) => {
        const row = { line: lines, cells: cells.map(plainCell) };
        if (isData(row) && rows.push(row) > maxRows) throw new InputError(`more than ${formatNumber(maxRows)} rows`);
        return null;
      },
    });
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`not valid CSV: ${messageOf(error)}`);
  }
  return rows;
}
