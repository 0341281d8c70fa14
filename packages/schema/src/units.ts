import { InputError } from './errors.ts';

export const KiB = 2 ** 10;
export const MiB = 2 ** 20;
export const GiB = 2 ** 30;
export const TiB = 2 ** 40;

const SIZE = /^(\d+(?:\.\d+)?|\.\d+)\s*(?:([kmgt])(i?)b|b|bytes?)?$/i;

/** Reads `512MiB`, `1.5 GB`, `2gib` or a bare count of bytes. GB is 10^9 and GiB is 2^30. */
export function parseSize(text: string): number {
  const typed = text.trim();
  const [, digits, prefix, binary] = SIZE.exec(typed) ?? [];
  if (digits === undefined) throw new InputError(`"${text}" is not a size: ${sizeAdvice(typed)}`);
  const unitBytes = prefix ? (binary ? 1024 : 1000) ** ('kmgt'.indexOf(prefix.toLowerCase()) + 1) : 1;
  if (unitBytes === 1 && !Number.isInteger(Number(digits))) {
    throw new InputError(`"${text}" is not a whole number of bytes: add a unit, as in ${digits}GiB`);
  }
  const bytes = Math.round(Number(digits) * unitBytes);
  if (!Number.isSafeInteger(bytes)) throw new InputError(`"${text}" is too large: sizes end at 8,191 TiB`);
  return bytes;
}

function sizeAdvice(typed: string): string {
  if (/\d,\d/.test(typed)) return 'a comma can mean thousands or decimals, so write 1500MiB or 1.5GiB';
  const prefix = /^[\d.]+\s*([kmgt])i?$/i.exec(typed)?.[1]?.toUpperCase();
  return prefix ? `say ${prefix}iB (powers of 1,024) or ${prefix}B (powers of 1,000)` : 'write 512MiB, 1.5 GB or 2GiB';
}

export function roundUp(value: number, step: number): number {
  return Math.ceil(value / step) * step;
}

export function roundDown(value: number, step: number): number {
  return Math.floor(value / step) * step;
}

const formats = new Map<number, Intl.NumberFormat>();

/** Groups thousands the same way in every locale, so that pasted figures compare. */
export function formatNumber(value: number, maxDecimals = 0): string {
  const format = formats.get(maxDecimals) ?? new Intl.NumberFormat('en-US', { maximumFractionDigits: maxDecimals });
  formats.set(maxDecimals, format);
  return format.format(value).replace(/^-0$/, '0');
}

/** Card memory is shown in MiB, the unit of the vendors' tools, since GiB would round away what differs. */
export function formatBytes(bytes: number | null): string {
  if (bytes === null) return 'unknown';
  const size = Math.abs(bytes);
  if (size > 0 && size < KiB) return `${formatNumber(bytes)} B`;
  if (size > 0 && size < MiB) return `${formatNumber(bytes / KiB, 1)} KiB`;
  return `${formatNumber(bytes / MiB, size < 10 * MiB ? 1 : 0)} MiB`;
}

export function formatRange({ lowBytes, highBytes }: Record<'lowBytes' | 'highBytes', number>): string {
  const low = formatBytes(lowBytes);
  const high = formatBytes(highBytes);
  if (highBytes === Infinity) return `at least ${low}`;
  if (low === high) return high;
  return `${low.endsWith('MiB') && high.endsWith('MiB') ? low.replace(' MiB', '') : low} to ${high}`;
}

export function formatBandwidth(bytesPerSecond: number | null): string {
  if (bytesPerSecond === null) return 'unknown';
  return `${formatNumber(bytesPerSecond / 1e9, bytesPerSecond < 1e11 ? 1 : 0)} GB/s`;
}

export function formatTeraflops(flopsPerSecond: number | null): string {
  if (flopsPerSecond === null) return 'unknown';
  const teraflops = flopsPerSecond / 1e12;
  return `${formatNumber(teraflops, teraflops < 10 ? 2 : teraflops < 100 ? 1 : 0)} TFLOP/s`;
}

export function formatFlops(flopsPerSecond: number | null): string {
  if (flopsPerSecond === null) return 'unknown';
  if (flopsPerSecond >= 1e12) return formatTeraflops(flopsPerSecond);
  return `${formatNumber(flopsPerSecond / 1e9, flopsPerSecond < 1e11 ? 1 : 0)} GFLOP/s`;
}

export function formatLatency(seconds: number | null): string {
  if (seconds === null) return 'unknown';
  return seconds < 1e-6 ? `${formatNumber(seconds * 1e9)} ns` : `${formatNumber(seconds * 1e6, 1)} µs`;
}

export function formatShare(share: number | null): string {
  return share === null ? 'unknown' : `${(share * 100).toFixed(1)}%`;
}
