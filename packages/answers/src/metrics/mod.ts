export * from './prometheus.ts';
export * from './usage-gauges.ts';
