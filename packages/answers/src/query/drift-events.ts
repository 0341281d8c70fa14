// Finds drift's events. `drift.ts` sorts, pages and words them.
import {
  type BeforeAndAfter,
  type Change,
  type Cohort,
  compareValues,
  type Difference,
  type DriftVerdict,
  devicesShowing,
  differencesBetween,
  driftVerdictOf,
  type Effect,
  failuresAfterChange,
  groupBy,
  intoTransitions,
  latestChanges,
  outcomeOf,
  type Reading,
  stillShowsLoss,
  type Transition,
  unreachedAfterChange,
} from '@tare/analysis';
import { catalogVersion, perStore, type Store, type TimeSpan } from '@tare/store';
import { changesIn } from './changes.ts';
import { isWithin, type Scope, setupsIn } from './filter.ts';
import { idOf } from './models.ts';
import { findOutlierEvents, oneForEachCard } from './outliers.ts';

export const DRIFT_KINDS = ['change', 'peer'] as const;

/** A change is always set against the same card's past, and an odd card against that or its peers. */
export const DRIFT_BASELINES = ['past', 'peers'] as const;

export interface FoundEvent {
  id: string;
  kind: (typeof DRIFT_KINDS)[number];
  against: (typeof DRIFT_BASELINES)[number];
  verdict: DriftVerdict;
  atMs: number;
  cohort: Cohort;
  differences: Difference[];
  effects: Effect[];
  causes: Effect[];
  failedProbes: string[];
  devices: number;
  /** Of those, the ones that show the first effect. */
  movedDevices: number;
  /** What else sets the same odd card apart, as through another API. */
  alsoSeen: { api: Cohort['api']; against: FoundEvent['against']; effects: Effect[] }[];
  /** The odd card, or those that changed. */
  subjects: Reading[];
  /** The changes whose loss still stands. */
  standing: BeforeAndAfter[];
}

const lastOf = (times: number[]): number => times.reduce((a, b) => Math.max(a, b));

function changeEvent({ snapshot }: Scope, transition: Transition): FoundEvent {
  const { key, cohort, differences } = transition;
  const changes = latestChanges(transition);
  const { effects, causes } = outcomeOf(transition, changes);
  const losses = effects.filter(({ worse }) => worse);
  const presentOf = ({ after }: Change): Reading => snapshot.series.get(after.series.id)?.latestClean ?? after;
  const standing =
    losses.length > 0 ? changes.filter((change) => stillShowsLoss(change, presentOf(change), losses)) : [];
  const subjects = changes.map(({ after }) => after);
  return {
    id: idOf(key),
    kind: 'change',
    against: 'past',
    movedDevices: effects[0] ? devicesShowing(effects[0], changes) : 0,
    alsoSeen: [],
    verdict: driftVerdictOf(effects, standing),
    atMs: lastOf(subjects.map(({ measuredAtMs }) => measuredAtMs)),
    cohort,
    differences,
    effects,
    causes,
    failedProbes: [],
    devices: changes.length,
    subjects,
    standing,
  };
}

function changeEvents(scope: Scope, span: TimeSpan): FoundEvent[] {
  const changes = changesIn(scope.series, scope.setupIds, span);
  return intoTransitions(changes, scope.cohortOf).map((transition) => changeEvent(scope, transition));
}

/** A setup under which a probe fails that worked before is a regression, although no figure can show it. */
function failureEvents(scope: Scope, span: TimeSpan): FoundEvent[] {
  const suspects = scope.series.filter(({ findings, latest }) => findings.length > 0 || !latest.clean);
  const failures = [...new Set(suspects.map(({ deviceKey }) => deviceKey))]
    .map((deviceKey) => scope.snapshot.devices.get(deviceKey) ?? [])
    .flatMap((series) => [
      ...series.flatMap(({ findings, periods }) => failuresAfterChange(findings, periods, scope.snapshot.setups)),
      ...unreachedAfterChange(series),
    ])
    .filter(({ setup, sinceMs }) => scope.setupIds.has(setup.id) && isWithin(span, sinceMs))
    .map((failure) => {
      const { cohort } = scope.cohortOf(scope.snapshot.setups.get(failure.setup.id) ?? failure.setup);
      const differences = differencesBetween(failure.before.setup, failure.setup);
      return { ...failure, cohort: { ...cohort, api: failure.setup.api }, differences };
    })
    .filter(({ differences }) => differences.length > 0);
  const groups = groupBy(failures, ({ cohort, differences }) => JSON.stringify(['failure', cohort, differences]));
  return [...groups].map(([key, own]) => {
    const { cohort, differences } = own[0] as (typeof failures)[number];
    const subjects = [...new Map(own.map(({ before }) => [before.series.id, before])).values()];
    return {
      id: idOf(key),
      kind: 'change',
      against: 'past',
      movedDevices: subjects.length,
      alsoSeen: [],
      verdict: 'regression',
      atMs: lastOf(own.map(({ sinceMs }) => sinceMs)),
      failedProbes: [...new Set(own.map(({ probe }) => probe))].sort((a, b) => compareValues(a, b)),
      cohort,
      differences,
      effects: [],
      causes: [],
      devices: subjects.length,
      subjects,
      standing: [],
    };
  });
}

const keptEvents = perStore(() => new Map<string, { version: string; events: FoundEvent[] }>());

/**
 * Nearly every page shows the whole fleet's regressions, and a new report changes only those of its own model. So the
 * events of all time are kept for each model, until the revision of one of its setups rises.
 */
function keptByModel(
  store: Store,
  scope: Scope,
  kind: FoundEvent['kind'],
  find: (scope: Scope) => FoundEvent[],
): FoundEvent[] {
  if (scope.isNarrowed) return find(scope);
  const kept = keptEvents(store);
  const catalog = catalogVersion(store);
  const models = [...groupBy(setupsIn(scope), (setup) => scope.cohortOf(setup).cohort.model)].map(([name, setups]) => {
    const setupIds = setups.map(({ id }) => id);
    const version = `${setupIds} ${setupIds.map((id) => scope.snapshot.setupRevisions.get(id))} ${catalog}`;
    return { name, key: `${kind} ${name}`, setupIds, version };
  });
  const stale = models.filter(({ key, version }) => kept.get(key)?.version !== version);
  if (stale.length > 0) {
    const setupIds = new Set(stale.flatMap((model) => model.setupIds));
    const byModel = groupBy(find({ ...scope, setupIds }), ({ cohort }) => cohort.model);
    for (const { name, key, version } of stale) kept.set(key, { version, events: byModel.get(name) ?? [] });
  }
  return models.flatMap(({ key }) => kept.get(key)?.events ?? []);
}

export function eventsIn(store: Store, scope: Scope, span: TimeSpan): FoundEvent[] {
  const findChanges = (within: Scope): FoundEvent[] => [...changeEvents(within, span), ...failureEvents(within, span)];
  const isAllTime = span.sinceMs === -Infinity && span.untilMs === Infinity;
  const outliers = keptByModel(store, scope, 'peer', findOutlierEvents).filter(({ atMs }) => isWithin(span, atMs));
  return [
    ...(isAllTime ? keptByModel(store, scope, 'change', findChanges) : findChanges(scope)),
    ...oneForEachCard(outliers),
  ];
}
