import { isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { decodeText, formatBytes, InputError, MiB, messageOf, withoutCodeFences } from '@tare/schema';

export const MAX_FILE_BYTES = 128 * MiB;
/** Only Tare's own exports grow larger than this. */
export const MAX_DUMP_BYTES = 8 * MiB;
export const MAX_NESTING = 32;
/** A pasted prompt, a title or a tool's warning can stand above the data. */
export const JSON_START = /^[ \t]*(\{\s*["}]|\[\s*[[\]{])/m;
/** A binary file has a zero byte this early. Further on, one may be part of a name. */
const SNIFFED_LENGTH = 512;

export function checkSize(sizeBytes: number, limitBytes: number, kind: string): void {
  if (sizeBytes > limitBytes) throw new InputError(`too large: ${kind} may have up to ${formatBytes(limitBytes)}`);
}

/** Refuses an empty or a binary file with a message that says so. */
export function readPlainText(bytes: Uint8Array): string {
  const text = decodeText(bytes);
  if (text.slice(0, SNIFFED_LENGTH).includes('\0')) {
    throw new InputError('not plain text: unpack an archive, save a workbook as CSV, or save it as UTF-8');
  }
  if (text.trim() === '') throw new InputError('the file is empty');
  return withoutCodeFences(text);
}

/** For a file whose words are kept. In a vendor's dump, a process's name in another encoding does no harm. */
export function checkEncoding(bytes: Uint8Array): void {
  if (getBOMEncoding(bytes)?.startsWith('utf-16') || isUtf8(bytes)) return;
  const lines = decodeText(bytes).split('\n');
  const line = lines.findIndex((text) => text.includes('\ufffd')) + 1;
  throw new InputError(
    `line ${line} is in another encoding than UTF-8, such as Windows-1252: save the file as UTF-8 ("CSV UTF-8" in Excel)`,
  );
}

/** The values of a JSON or JSON Lines text. `firstLine` is where the text starts in its file. */
export function parseJsonValues(text: string, firstLine: number, maxNesting: number): unknown[] {
  depthAfter(text, 0, maxNesting);
  const lines = text.split('\n');
  const oneValueALine = /^\s*[{[].*[}\]]\s*$/s.test(lines[0] ?? '');
  if (!oneValueALine) return [parseJson(text, 'not valid JSON')];
  return lines.flatMap((line, index) =>
    line.trim() === '' ? [] : [parseJson(line, `line ${firstLine + index} is not valid JSON`)],
  );
}

function parseJson(text: string, complaint: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${complaint}, or is cut short: ${messageOf(error).replace(/\s+/g, ' ')}`);
  }
}

/** How deep in brackets a piece of JSON ends. Too deep is refused. */
export function depthAfter(json: string, startDepth: number, maxNesting: number): number {
  let depth = startDepth;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (inString && char === '\\') at++;
    else if (char === '"') inString = !inString;
    else if (inString) continue;
    else if (char === '}' || char === ']') depth--;
    else if ((char === '{' || char === '[') && ++depth > maxNesting) {
      throw new InputError(`nested more than ${maxNesting} levels deep`);
    }
  }
  return depth;
}

/** Runs `read`, and says where in the file any complaint of its arose. */
export function within<Result>(place: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${place}: ${error.message}`) : error;
  }
}
