import { formatBytes } from '@tare/schema';
import type { Setup } from '../record/mod.ts';

const SETTINGS = {
  driver: 'driver',
  kernelModule: 'kernel module',
  firmware: 'firmware',
  ecc: 'ECC',
  migEnabled: 'MIG',
  display: 'display',
  os: 'system',
  kernel: 'kernel',
} satisfies Partial<Record<keyof Setup, string>>;

export interface Difference {
  /** One of the settings above, `totalBytes`, or in a history `suiteVersion` for the method of the figure's probe. */
  setting: string;
  from: string | null;
  to: string | null;
}

function wordFor(value: string | number | boolean | null): string | null {
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  return value === null ? null : `${value}`;
}

export function differencesBetween(from: Setup, to: Setup): Difference[] {
  const differences = (Object.keys(SETTINGS) as (keyof typeof SETTINGS)[])
    .filter((setting) => from[setting] !== to[setting])
    .map((setting) => ({ setting, from: wordFor(from[setting]), to: wordFor(to[setting]) }));
  // A new total is the effect of a changed setting. With none, as when memory is retired, it is the news itself.
  if (differences.length > 0 || from.totalBytes === to.totalBytes) return differences;
  return [{ setting: 'totalBytes', from: formatBytes(from.totalBytes), to: formatBytes(to.totalBytes) }];
}

export function describeDifferences(differences: Difference[]): string {
  const labels: Record<string, string> = { ...SETTINGS, totalBytes: 'total', suiteVersion: "probe's method" };
  return differences
    .map(({ setting, from, to }) => `${labels[setting]} ${from ?? 'unknown'} → ${to ?? 'unknown'}`)
    .join(', ');
}
