// Names that an earlier release exported.

export type {
  /** @deprecated Use `VerdictEvidence`. */
  VerdictEvidence as Evidence,
} from './fit/judged.ts';
export type {
  /** @deprecated Use `FleetCard`. */
  FleetCard as Machine,
} from './fit/machines.ts';
export type {
  /** @deprecated Use `Gauge`. */
  Gauge as UsageGauge,
} from './metrics/gauge.ts';
export type {
  /** @deprecated Use `PeerComparison`. */
  PeerComparison as Standing,
} from './query/device.ts';
export type {
  /** @deprecated Use `PeriodQuery`. */
  PeriodQuery as Period,
} from './query/filter.ts';
export {
  /** @deprecated Use `cohortLookupOf`. */
  cohortLookupOf as placerOf,
} from './query/models.ts';
export type {
  /** @deprecated Use `WatchedJob`. */
  WatchedJob as Job,
} from './usage/jobs.ts';
