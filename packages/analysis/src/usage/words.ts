import { formatNumber } from '@tare/schema';

/** In the unit that keeps a short run from reading as nothing. */
export function formatHours(hours: number): string {
  if (hours === 0 || hours >= 1) return `${formatNumber(hours, hours < 100 ? 1 : 0)} h`;
  return hours >= 1 / 60 ? `${formatNumber(hours * 60)} min` : `${formatNumber(hours * 3600)} s`;
}

/** As in `2026-03-31 12:00`, from an ISO time in UTC. */
export function formatMinute(at: string): string {
  return at.slice(0, 16).replace('T', ' ');
}

/** Rounded to a millionth of an hour, which is a few milliseconds. */
export function hoursOf(ms: number): number {
  return Math.round(ms / 3.6) / 1e6;
}
