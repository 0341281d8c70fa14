// Names that an earlier release exported.

export {
  /** @deprecated Use `breakdownTotalBytes`. */
  breakdownTotalBytes as sizeOf,
} from './compare/breakdown.ts';
export {
  /** @deprecated Use `assignCohort`. */
  assignCohort as place,
  /** @deprecated Use `CohortAssignment`. */
  type CohortAssignment as Placement,
  /** @deprecated Use `CohortLookup`. */
  type CohortLookup as Placer,
} from './compare/cohorts.ts';
export {
  /** @deprecated Use `ChangeOutcome`. */
  type ChangeOutcome as Outcome,
  /** @deprecated Use `stillShowsLoss`. */
  stillShowsLoss as stillSuffers,
} from './drift/changes.ts';
export {
  /** @deprecated Use `DRIFT_METRICS`. */
  DRIFT_METRICS as WATCHED,
  /** @deprecated Use `figureOnIdleCard`. */
  figureOnIdleCard as ownFigure,
  /** @deprecated Use `withoutRedundantEffects`. */
  withoutRedundantEffects as withoutEchoes,
} from './drift/effects.ts';
export {
  /** @deprecated Use `findOutliers`. */
  findOutliers as oddDevices,
  /** @deprecated Use `Outlier`. */
  type Outlier as OddDevice,
} from './drift/peers.ts';
export {
  /** @deprecated Use `CardMemory`. */
  type CardMemory as Room,
  /** @deprecated Use `cardMemoryFromEstimate`. */
  cardMemoryFromEstimate as roomFromEstimate,
  /** @deprecated Use `cardMemoryFromReport`. */
  cardMemoryFromReport as roomFromReport,
} from './fit/card-memory.ts';
export {
  /** @deprecated Use `servingCapacity`. */
  servingCapacity as servingRoom,
} from './fit/fit-card.ts';
export type {
  /** @deprecated Use `FigureException`. */
  FigureException as Exception,
  /** @deprecated Use `FigureExceptions`. */
  FigureExceptions as Exceptions,
} from './record/figure-set.ts';
export {
  /** @deprecated Use `CardLocation`. */
  type CardLocation as Whereabouts,
  /** @deprecated Use `locationKeyOf`. */
  locationKeyOf as placeKeyOf,
} from './record/identity.ts';
export type {
  /** @deprecated Use `CardModel`. */
  CardModel as Model,
} from './record/reading.ts';
export type {
  /** @deprecated Use `SetupPeriod`. */
  SetupPeriod as Period,
} from './record/timeline.ts';
export {
  /** @deprecated Use `mainResult`. */
  mainResult as preferredReport,
} from './report/main-api.ts';
