import Table from 'cli-table3';

const CONTROL_CHARACTERS = /[\p{Cc}\p{Bidi_Control}]/gu;

/** Names come from drivers, files and other hosts: no control character of theirs may reach the terminal. */
export function printable(text: string): string {
  return text.replace(CONTROL_CHARACTERS, ' ');
}

export function printLine(line = ''): void {
  process.stdout.write(`${printable(line)}\n`);
}

/** Progress, warnings and errors go to standard error, which keeps `--json` output clean. */
export function printNote(text: string): void {
  process.stderr.write(`${text.split('\n').map(printable).join('\n')}\n`);
}

/** CSV, or JSON lines. A file or a pipe gets the text exactly. Returns false if the caller should wait for `drain`. */
export function printData(text: string): boolean {
  return process.stdout.write(process.stdout.isTTY ? text.split(/\r?\n/).map(printable).join('\n') : text);
}

/** JSON.stringify escapes only the first 32 of the characters that a terminal obeys. */
function escapeControlCharacter(character: string): string {
  return character === '\n' ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`.replace(CONTROL_CHARACTERS, escapeControlCharacter));
}

export interface TableLayout {
  head?: string[];
  /** The columns that hold figures. */
  alignRight?: number[];
  indent?: number;
}

const BORDERS = ['top', 'bottom'].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const NO_BORDERS = Object.fromEntries(
  [...BORDERS, 'left', 'left-mid', 'mid', 'mid-mid', 'right', 'right-mid'].map((name) => [name, '']),
);

export function printTable(rows: string[][], { head, alignRight = [], indent = 0 }: TableLayout = {}): void {
  if (rows.length === 0) return;
  const table = new Table({
    chars: { ...NO_BORDERS, middle: '  ' },
    colAligns: rows[0]?.map((_, column) => (alignRight.includes(column) ? 'right' : 'left')) ?? [],
    style: { border: [], 'padding-left': 0, 'padding-right': 0 },
  });
  for (const row of head ? [head, ...rows] : rows) table.push(row.map(printable));
  for (const line of table.toString().split('\n')) printLine(' '.repeat(indent) + line.trimEnd());
}
