import { compareValues, type Effect, figureOnIdleCard, groupBy, type Reading, toleranceOf } from '@tare/analysis';
import { APIS, apiLabel } from '@tare/schema';
import { readSeries, type Store } from '@tare/store';
import { eventsIn, type FoundEvent } from '../query/drift-events.ts';
import { describeEvent } from '../query/drift-words.ts';
import { type Scope, spanOf } from '../query/filter.ts';
import { idOf } from '../query/models.ts';
import type { FoundProblem, Subject, Wording } from './found.ts';
import { subjectOf } from './of-cards.ts';

const REPORTS_SEARCHED = 400;

function adviceFor({ kind, failedProbes, differences, effects }: FoundEvent): string {
  if (failedProbes.length > 0) return 'Stop the rollout, and run `tare doctor` on one of these hosts.';
  if (kind === 'change')
    return 'Hold the rollout, and go back if jobs need what was lost. If it is worth its price, acknowledge it.';
  if (differences.length > 0) return "Give the card its peers' settings, then probe again.";
  const isOfMemory = effects.find(({ worse }) => worse)?.metric.endsWith('Bytes');
  return isOfMemory
    ? 'Look for retired pages and for a process that holds memory, then probe again.'
    : 'Check its cooling, power and slot, then probe again.';
}

/** The first of the card's latest reports in a row that all show half of the loss. */
function showsSinceMs(
  store: Store,
  { snapshot }: Scope,
  reading: Reading,
  { metric, baseline, difference }: Effect,
): number {
  const series = snapshot.series.get(reading.series.id);
  const past = series ? readSeries(store, snapshot, series, { ...spanOf({}), metric, limit: REPORTS_SEARCHED }) : [];
  const lastSound = past.findLastIndex(
    ({ figures }) => ((figureOnIdleCard(figures, metric) ?? baseline) - baseline) / difference < 0.5,
  );
  return (past[lastSound + 1] ?? reading).measuredAtMs;
}

const readingsOf = ({ standing, subjects }: FoundEvent): Reading[] =>
  standing.length > 0 ? standing.map(({ after }) => after) : subjects;

/** Takes the events of one regression, through each API that shows it. */
function problemOf(store: Store, scope: Scope, key: string, events: FoundEvent[]): FoundProblem {
  const rank = ({ cohort }: FoundEvent): number | null =>
    cohort.api && APIS.includes(cohort.api) ? APIS.indexOf(cohort.api) : null;
  const [main, ...others] = events.sort((a, b) => compareValues(rank(a), rank(b))) as [FoundEvent, ...FoundEvent[]];
  const readings = ([] as Reading[]).concat(...events.map(readingsOf));
  const byDevice = new Map<string, Subject>();
  for (const { series } of readings) byDevice.set(series.deviceKey, subjectOf(series));
  const subjects = [...byDevice.values()];
  const loss = main.effects.find(({ worse }) => worse);
  const odd = main.kind !== 'change' && loss ? { loss, reading: readings[0] as Reading } : null;
  const word = (): Wording => {
    const seenThrough = [...others.map(({ cohort }) => cohort), ...main.alsoSeen];
    const apis = [...new Set(seenThrough.flatMap(({ api }) => (api && api !== main.cohort.api ? apiLabel(api) : [])))];
    return {
      message: `${describeEvent(main)}.${apis.length > 0 ? ` Also through ${apis.join(' and ')}.` : ''}`,
      advice: adviceFor(main),
      sinceMs: odd ? showsSinceMs(store, scope, odd.reading, odd.loss) : undefined,
    };
  };
  const hasFailed = main.failedProbes.length > 0;
  return {
    id: idOf(key),
    code: 'regression',
    severity: hasFailed ? 'critical' : undefined,
    subjects,
    source: main.cohort.source,
    sinceMs: hasFailed
      ? main.atMs
      : readings.reduce((first, { measuredAtMs }) => Math.min(first, measuredAtMs), Infinity),
    occurrence: odd ? `${odd.loss.metric}` : 'once',
    // An odd card is worse when its loss has doubled, which noise never does. A change is worse on more cards.
    level: odd ? Math.abs(odd.loss.difference) / toleranceOf(odd.loss.metric, odd.loss.baseline, 1) : subjects.length,
    slack: odd ? 2 : 1,
    eventIds: events.map(({ id }) => id),
    word,
  };
}

export function driftProblems(store: Store, scope: Scope): FoundProblem[] {
  const regressions = eventsIn(store, scope, spanOf({})).filter(({ verdict }) => verdict === 'regression');
  const keyOf = ({ kind, cohort, differences, failedProbes, subjects }: FoundEvent): string =>
    JSON.stringify(
      kind === 'change'
        ? ['regression', { ...cohort, api: null }, differences, failedProbes.length > 0]
        : ['regression', subjects[0]?.series.deviceKey],
    );
  return [...groupBy(regressions, keyOf)].map(([key, events]) => problemOf(store, scope, key, events));
}
