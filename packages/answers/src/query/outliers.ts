// Finds the single cards that stand apart, from their peers or from their own past.
import { compareValues, declineOf, findOutliers, groupBy, intoCohorts, type Reading } from '@tare/analysis';
import type { FoundEvent } from './drift-events.ts';
import { cleanReadingsIn, type Scope, wholeFleetOf } from './filter.ts';
import { idOf } from './models.ts';

type OutlierFacts = Pick<
  FoundEvent,
  'against' | 'atMs' | 'cohort' | 'differences' | 'effects' | 'causes' | 'devices' | 'standing'
>;

function eventOf(reading: Reading, facts: OutlierFacts): FoundEvent {
  const loss = facts.effects.find(({ worse }) => worse);
  return {
    id: idOf(JSON.stringify([reading.series.deviceKey, facts.cohort.api, loss?.metric])),
    kind: 'peer',
    verdict: loss ? 'regression' : 'improvement',
    ...facts,
    failedProbes: [],
    movedDevices: 1,
    alsoSeen: [],
    subjects: [reading],
  };
}

/** The peers of one host's cards are those of the whole fleet. */
function againstPeers(scope: Scope): FoundEvent[] {
  const seriesIds = scope.isNarrowed ? new Set(scope.series.map(({ id }) => id)) : null;
  const isWanted = ({ series }: Reading): boolean => !seriesIds || seriesIds.has(series.id);
  return intoCohorts(cleanReadingsIn(wholeFleetOf(scope)), scope.cohortOf)
    .filter(({ readings }) => readings.some(isWanted))
    .flatMap(({ cohort, readings }) =>
      findOutliers(readings)
        .filter(({ reading }) => isWanted(reading))
        .map(({ reading, ...outcome }) => {
          const atMs = reading.measuredAtMs;
          return eventOf(reading, {
            against: 'peers',
            atMs,
            cohort,
            ...outcome,
            devices: readings.length,
            standing: [],
          });
        }),
    );
}

function againstPast({ series, setupIds, cohortOf }: Scope): FoundEvent[] {
  return series.flatMap(({ latestClean, periods }) => {
    const decline = latestClean && setupIds.has(latestClean.setup.id) && declineOf(periods);
    if (!decline) return [];
    const { after, effects, causes } = decline;
    const { cohort } = cohortOf(latestClean.setup);
    const outcome = { effects, causes, differences: [], devices: 1, standing: [decline] };
    return eventOf(latestClean, { against: 'past', atMs: after.measuredAtMs, cohort, ...outcome });
  });
}

/** A loss leads, and then what peers show, and then the first API. */
function asOne(events: FoundEvent[]): FoundEvent {
  const [lead, ...others] = events.toSorted(
    (a, b) =>
      compareValues(a.verdict, b.verdict, -1) ||
      compareValues(a.against, b.against, -1) ||
      compareValues(a.cohort.api, b.cohort.api),
  ) as [FoundEvent, ...FoundEvent[]];
  const isNews = ({ against, verdict, effects }: FoundEvent): boolean =>
    verdict === lead.verdict &&
    (against === lead.against || effects.some(({ metric }) => !lead.effects.some((one) => one.metric === metric)));
  const alsoSeen = others.filter(isNews).map(({ cohort: { api }, against, effects }) => ({ api, against, effects }));
  return { ...lead, alsoSeen };
}

export function findOutlierEvents(scope: Scope): FoundEvent[] {
  return [...againstPeers(scope), ...againstPast(scope)];
}

/** However many APIs show it. */
export function oneForEachCard(outliers: FoundEvent[]): FoundEvent[] {
  return [...groupBy(outliers, ({ subjects: [reading] }) => reading?.series.deviceKey).values()].map(asOne);
}
