import { apiLabel, type Basis, formatNumber } from '@tare/schema';
import type { Cohort } from './cohorts.ts';

const AGE_UNITS = [
  ['year', 365 * 86_400_000],
  ['month', 30 * 86_400_000],
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

const relativeTime = new Intl.RelativeTimeFormat('en');

export function formatAge(ageMs: number): string {
  // Two of a unit, so that 59 days do not read as one month.
  const [unit, unitMs] = AGE_UNITS.find(([, ms]) => Math.abs(ageMs) >= 2 * ms) ?? [];
  return unit && unitMs ? relativeTime.format(-Math.trunc(ageMs / unitMs), unit) : 'just now';
}

export function countOf(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function describeEcc(ecc: boolean | null): string | null {
  return ecc === null ? null : `ECC ${ecc ? 'on' : 'off'}`;
}

/** What sets a cohort apart from the others of its model. Linux goes without saying. */
export function describeCohort({
  api,
  driver,
  os,
  ecc,
  display,
}: Pick<Cohort, 'api' | 'driver' | 'os' | 'ecc' | 'display'>): string {
  const parts = [api && apiLabel(api), driver, os !== 'linux' && os, describeEcc(ecc), display && 'with display'];
  return parts.filter(Boolean).join(' · ');
}

const collator = new Intl.Collator('en', { numeric: true });

/** Orders driver 535.9 before 535.104, and puts unknowns last whichever way the rest goes. */
export function compareValues(a: string | number | null, b: string | number | null, direction: 1 | -1 = 1): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  return direction * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(`${a}`, `${b}`));
}

/** A figure's name as SQL, CSV and Prometheus spell it, as in `usable_bytes`. */
export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** What a figure rests on, in one word. The results that ship with Tare are told apart from the user's own. */
export function basisWordOf({ source, basis }: { source: string | null; basis: Basis }): Basis | 'reference' {
  return source === 'reference' ? source : basis;
}
