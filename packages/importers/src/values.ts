import { GiB, InputError, KiB, type Memory, MiB } from '@tare/schema';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Follows keys in any letter case, since the tools change it between releases. Give them in lower case. */
export function at(value: unknown, ...path: string[]): unknown {
  return path.reduce(
    (parent, key) =>
      isRecord(parent) ? Object.entries(parent).find(([name]) => name.toLowerCase() === key)?.[1] : undefined,
    value,
  );
}

export function asList(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : [value].flat();
}

/** The tools' ways to say that they do not know: `N/A`, `[Not Supported]`, clinfo's `<… error -30>`. */
const UNKNOWN =
  /^(\[.*\]|<.*>|\(?#?n\/?a\)?|-*|null|unknown( error)?|not (supported|found|available)( in wddm driver model)?|insufficient permissions|.*has been deprecated)$/i;

export function knownText(value: unknown): string | null {
  if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean') return null;
  const text = String(value).replaceAll('\u00a0', ' ').trim();
  return UNKNOWN.test(text) ? null : text;
}

export function parseFlag(value: unknown): boolean | null {
  const text = knownText(value) ?? '';
  if (/^(enabled|yes|true|cl_true|1)$/i.test(text)) return true;
  return /^(disabled|no|false|cl_false|0)$/i.test(text) ? false : null;
}

export function parseCount(value: unknown): number | null {
  const count = Number(knownText(value) ?? Number.NaN);
  return Number.isSafeInteger(count) && count >= 0 ? count : null;
}

/** Every one of these tools means powers of 1,024, whether it writes MB or MiB. */
const UNIT_BYTES: Record<string, number> = { '': 1, k: KiB, m: MiB, g: GiB };

/** Reads `81559 MiB`, `0x5f0000000` or a bare number in `defaultUnit`. `label` names the field in a complaint. */
export function parseToolSize(value: unknown, defaultUnit: string, label: string): number | null {
  const text = knownText(value);
  if (text === null) return null;
  const [, digits = '', unit] = /^(0x[\da-f]+|\d(?:[\d.,'’\s]*\d)?)\s*([kmg]i?b|b|bytes)?$/i.exec(text) ?? [];
  const prefix = /^([kmg]?)i?b/i.exec(unit ?? defaultUnit)?.[1]?.toLowerCase();
  const bytes = Math.round(parseAmount(digits, prefix === 'g') * (UNIT_BYTES[prefix ?? 'none'] ?? Number.NaN));
  if (Number.isSafeInteger(bytes)) return bytes;
  throw new InputError(`${label} is "${text.slice(0, 40)}", not a size such as 81559 MiB`);
}

/** For a tool that always writes the unit, so that a number without one was cut short. */
export function parseSizeWithUnit(value: unknown, label: string): number | null {
  return parseToolSize(value, 'no unit', label);
}

/** The cell `1MiB / 16376MiB` of a tool's table. In its place may stand a word for "unknown". */
export function parseMemoryCell(
  cell: string | undefined,
  owner: string,
): Pick<Memory, 'totalBytes' | 'otherProcessBytes'> {
  if (
    /^(N\/A|ERR!|Not Supported|Unknown Error|Insufficient Permissions|GPU is lost|Function Not Found)$/i.test(
      cell ?? '',
    )
  ) {
    return { totalBytes: null, otherProcessBytes: null };
  }
  const [, used, total] = /^(N\/A|ERR!|[\d,.]+ ?[MG]i?B) ?\/ ?(N\/A|ERR!|[\d,.]+ ?[MG]i?B)$/i.exec(cell ?? '') ?? [];
  if (total === undefined) throw new InputError(`${owner} has no memory in its row: is the table cut short?`);
  const size = (text?: string): number | null =>
    text === 'ERR!' ? null : parseSizeWithUnit(text, `the memory of ${owner}`);
  return { totalBytes: size(total), otherProcessBytes: size(used) };
}

/** The tools print whole MiB or bytes, so there a separator before three digits can only group thousands. */
function parseAmount(digits: string, mayBeFraction: boolean): number {
  if (digits === '') return Number.NaN;
  const grouped = /^(\d{1,3}(?:[.,'’\s]\d{3})+)(?:[.,]00?)?$/.exec(digits)?.[1];
  return Number(grouped && !mayBeFraction ? grouped.replace(/\D/g, '') : digits.replace(',', '.'));
}

/** A PCI id in four hex digits, from `0x73DF`, `10deh` or a JSON number. */
export function hexIdOf(value: unknown, digits = 4): string | null {
  const text = knownText(value) ?? '';
  const id = /^[\da-f]+h$/i.test(text) ? Number.parseInt(text, 16) : parseCount(value);
  return id !== null && id < 16 ** digits ? id.toString(16).padStart(digits, '0') : null;
}

export function pciIdOf(vendorId: string | null, deviceId: string | null): string | null {
  return vendorId && deviceId ? `${vendorId}:${deviceId}` : null;
}

/** `0000:01:00.0`, however many digits the tool gives the domain. */
export function pciAddressOf(value: unknown): string | null {
  const [, domain = '0000', rest] =
    /(?:([\da-f]{4}):)?([\da-f]{2}:[\da-f]{2}\.\d)$/i.exec(knownText(value) ?? '') ?? [];
  return rest ? `${domain}:${rest}`.toLowerCase() : null;
}

type Part = number | null | undefined;

/** The same from its four numbers. */
export function pciAddressAt(domain: Part, bus: Part, slot: Part, part: Part): string | null {
  const hex = (value: Part, digits: number): string => value?.toString(16).padStart(digits, '0') ?? '?';
  return pciAddressOf(`${hex(domain, 4)}:${hex(bus, 2)}:${hex(slot, 2)}.${hex(part, 1)}`);
}
