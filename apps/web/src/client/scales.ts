import {
  formatBandwidth,
  formatBytes,
  formatFlops,
  formatLatency,
  formatNumber,
  formatShare,
  GiB,
  KiB,
  MiB,
} from '@tare/schema';
import type { Unit } from '../frame/chart-spec.ts';

export const FORMATS: Record<Unit, (value: number) => string> = {
  bytes: formatBytes,
  bandwidth: formatBandwidth,
  flops: formatFlops,
  seconds: formatLatency,
  share: formatShare,
  count: (value) => formatNumber(value, 1),
  date: (ms) => new Date(ms).toISOString().slice(0, 16).replace('T', ' ').replace(' 00:00', ''),
};

const AXIS_UNITS: Record<Exclude<Unit, 'bytes'>, [size: number, name: string]> = {
  bandwidth: [1e9, 'GB/s'],
  flops: [1e9, 'GFLOP/s'],
  seconds: [1e-9, 'ns'],
  share: [0.01, '%'],
  count: [1, ''],
  date: [1, ''],
};

/** The unit that an axis counts in, so that its ticks fall on round numbers of it. */
export function axisUnit(unit: Unit, values: number[]): [size: number, name: string] {
  if (unit === 'flops' && Math.max(...values) >= 1e12) return [1e12, 'TFLOP/s'];
  if (unit !== 'bytes') return AXIS_UNITS[unit];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  if (high - low >= 8 * GiB) return [GiB, 'GiB'];
  return high >= MiB ? [MiB, 'MiB'] : [KiB, 'KiB'];
}

/** Ticks of a logarithmic axis span several units. */
export function shortBytes(bytes: number): string {
  return bytes >= GiB ? `${formatNumber(bytes / GiB, 1)} GiB` : formatBytes(bytes);
}

export const CHART_STYLE = { fontFamily: 'inherit', fontSize: '12px', overflow: 'visible' };
export const TIP_STYLE = {
  className: 'tip',
  fill: 'var(--surface)',
  stroke: 'var(--border-strong)',
  fontSize: 12,
  lineHeight: 1.3,
  lineWidth: 26,
};
