// Names that an earlier release exported.

export type {
  /** @deprecated Use `StepProgress`. */
  StepProgress as Progress,
} from './derived/rebuild.ts';
export type {
  /** @deprecated Use `ReportSender`. */
  ReportSender as Sender,
} from './derived/runs.ts';
export {
  /** @deprecated Use `FleetSnapshot`. */
  type FleetSnapshot as Present,
  /** @deprecated Use `readSnapshot`. */
  readSnapshot as readPresent,
} from './derived/snapshot.ts';
export type {
  /** @deprecated Use `TimeSpan`. */
  TimeSpan as Span,
} from './facts/selection.ts';
export {
  /** @deprecated Use `HeartbeatCard`. */
  type HeartbeatCard as ListedCard,
  /** @deprecated Use `listHeartbeatCards`. */
  listHeartbeatCards as listListedCards,
} from './problems/listed-cards.ts';
