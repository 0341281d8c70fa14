import { formatNumber, InputError } from '@tare/schema';
import { type DumpedDevice, MAX_DEVICES, type Warn } from '../dump.ts';
import { depthAfter, JSON_START, MAX_NESTING } from '../text.ts';
import { timestampOf } from '../timestamp.ts';
import { firstWords, isAlarm, isDateLine, isRemark, plainLine, readPrompt, withoutTerminalCodes } from './lines.ts';

/** A format of a vendor's tool other than JSON. `banner` and `sign` are tried on plain lines. */
export interface TextFormat {
  name: string;
  /** The first line of each run of the tool. */
  banner?: RegExp;
  /** A line that only this format has, by which output is known that was copied without its banner. */
  sign: RegExp | ((line: string, raw: string) => boolean);
  /** Its sign can stand below a device's first lines. */
  isSignLate?: boolean;
  /** For rows that nothing marks as its own: the prompt of any other command ends them. */
  command?: RegExp;
  /** All its sections of a text. Gives no device where the tool was run without the option that prints sizes. */
  read(sections: Section[], warn: Warn): DumpedDevice[];
}

/** What one run of one tool printed. */
export interface Section {
  format: TextFormat | 'json';
  /** As the prompt above it, or the label before its lines, names it. */
  machine: string | null;
  printedAt: string | null;
  /** Counted from 1. */
  firstLine: number;
  /** As they were saved, but with prompts, remarks and rules left empty. */
  rawLines: string[];
  /** Plain, and none empty. */
  lines: string[];
}

/** Cuts a text into the output of each tool in it. */
export function splitIntoSections(text: string, formats: TextFormat[], warn: Warn): Section[] {
  const allLines = withoutTerminalCodes(text).split(/\r\n?|\n/);
  const sections = [...linesByLabel(allLines, formats)].flatMap(([label, lines]) =>
    cutLines(lines, label, formats, warn),
  );
  checkRunCount(sections.length);
  return sections;
}

function checkRunCount(count: number): void {
  if (count > MAX_DEVICES) throw new InputError(`more than ${formatNumber(MAX_DEVICES)} runs of a tool`);
}

const LABELLED = /^ {0,8}([\w.-]{1,128}): (.*)$/s;

/** pdsh, clush and `srun --label` put a machine's name before each line, and mix the machines' lines. */
function linesByLabel(lines: string[], formats: TextFormat[]): Map<string | null, string[]> {
  const groups = new Map<string | null, string[]>([[null, []]]);
  for (const line of lines) {
    const [, label, rest = ''] = LABELLED.exec(line) ?? [];
    const plain = label === undefined ? '' : plainLine(rest);
    if (label && formats.some(({ banner }) => banner?.test(plain))) groups.set(label, []);
  }
  if (groups.size === 1) return new Map([[null, lines]]);
  for (const line of lines) {
    const [, label = null, rest = ''] = LABELLED.exec(line) ?? [];
    if (label !== null && groups.has(label)) groups.get(label)?.push(rest);
    else groups.get(null)?.push(line);
  }
  return groups;
}

function cutLines(rawLines: string[], label: string | null, formats: TextFormat[], warn: Warn): Section[] {
  const sections: Section[] = [];
  let open: Section | null = null;
  let machine = label;
  let dateLine = '';
  let jsonDepth = 0;
  for (const [index, raw] of rawLines.entries()) {
    const line = raw === '' ? '' : plainLine(raw);
    const prompt = line === '' ? null : readPrompt(raw);
    if (prompt) machine = label ?? prompt.machine ?? machine;
    if (prompt?.command && open?.format !== 'json' && open?.format.command?.test(prompt.command) === false) open = null;
    if (isDateLine(line)) dateLine = line;
    // In JSON, a quoted remark is a value.
    const words = jsonDepth > 0 && line.startsWith('"') ? '' : firstWords(line);
    if (isAlarm(words)) warn(`nvidia-smi said "${words}". Check that card, and that the list is whole.`);
    if (prompt || isSkipped(line) || isRemark(words)) {
      open?.rawLines.push('');
      continue;
    }
    const format: Section['format'] | undefined =
      jsonDepth > 0
        ? undefined
        : startsJson(rawLines, index)
          ? 'json'
          : formatOpenedBy([line, raw], open, machine, formats);
    if (format) {
      const start: number = format !== 'json' && format.isSignLate && sections.length === 0 ? 0 : index;
      const printedAt = timestampOf(dateLine);
      open = { format, machine, printedAt, firstLine: start + 1, rawLines: rawLines.slice(start, index), lines: [] };
      checkRunCount(sections.push(open));
      dateLine = '';
    }
    // The rule above the next tool's banner is no row of this one's.
    open?.rawLines.push(/^[-+=|]{3}[-+=| ]*$/.test(line) ? '' : raw);
    open?.lines.push(line);
    if (open?.format !== 'json') continue;
    jsonDepth = depthAfter(raw, jsonDepth, MAX_NESTING);
    if (jsonDepth <= 0) [open, jsonDepth] = [null, 0];
  }
  return sections;
}

function isSkipped(line: string): boolean {
  return line === '' || isDateLine(line) || isRemark(line);
}

function startsJson(lines: string[], index: number): boolean {
  if (!/^[ \t]*[{[]/.test(lines[index] ?? '')) return false;
  let next = index + 1;
  while (next < lines.length && isSkipped(plainLine(lines[next] ?? ''))) next++;
  return `${lines[index]}\n${lines[next] ?? ''}`.search(JSON_START) === 0;
}

function formatOpenedBy(
  [line, raw]: [string, string],
  open: Section | null,
  machine: string | null,
  formats: TextFormat[],
): TextFormat | undefined {
  const goesOn = (format: TextFormat): boolean => format === open?.format && machine === open.machine;
  const hasSign = ({ sign }: TextFormat): boolean => (sign instanceof RegExp ? sign.test(line) : sign(line, raw));
  return formats.find((format) => format.banner?.test(line) || (!goesOn(format) && hasSign(format)));
}

/** The sections as one text, each at its own line, so that a complaint names the line of the file. */
export function textOfSections(sections: Section[]): string {
  let nextLine = 1;
  return sections
    .map(({ firstLine, rawLines }) => {
      const gap = '\n'.repeat(Math.max(0, firstLine - nextLine));
      nextLine = firstLine + rawLines.length;
      return gap + rawLines.join('\n');
    })
    .join('\n');
}
