export type { Gauge } from './gauge.ts';
export * from './prometheus.ts';
export * from './usage-gauges.ts';
