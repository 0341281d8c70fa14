import { compareValues, type GroupTotal, intoCohorts, totalsBy } from '@tare/analysis';
import { type HostSummary, listHostStatuses, readSnapshot, type Store } from '@tare/store';
import { cleanReadingsIn, type Filter, hostMatcher, OWN_SOURCES, scopeOf, TODAY } from './filter.ts';

export interface Overview {
  /** By model, the most memory first. */
  totals: GroupTotal[];
  hosts: HostSummary[];
}

export function overview(
  store: Store,
  filter: Pick<Filter, 'source' | 'label'> = {},
  hosts = listHostStatuses(store),
): Overview {
  const scope = scopeOf(store, filter, TODAY);
  const isWanted = hostMatcher(store, filter);
  return {
    totals: totalsBy('model', cleanReadingsIn(scope), scope.cohortOf),
    hosts: hosts.filter(({ name, status }) => status !== 'retired' && isWanted(name)),
  };
}

export interface Holdings {
  /** Some machine of the user's has a report that can be compared. */
  comparable: boolean;
  simulated: boolean;
}

export function holdingsOf(store: Store): Holdings {
  const { series, setups } = readSnapshot(store);
  return {
    comparable: [...series.values()].some(
      ({ latestClean }) => latestClean && OWN_SOURCES.includes(latestClean.setup.source),
    ),
    simulated: [...setups.values()].some(({ source }) => source === 'simulated'),
  };
}

/** The model and API of the largest cohort in a filter. */
export function commonestCard(store: Store, filter: Filter): Pick<Filter, 'model' | 'api'> {
  const scope = scopeOf(store, filter);
  const cohorts = intoCohorts(cleanReadingsIn(scope), scope.cohortOf).sort(
    (a, b) => b.readings.length - a.readings.length || compareValues(a.cohort.api, b.cohort.api),
  );
  return { model: cohorts[0]?.cohort.model, api: cohorts[0]?.cohort.api ?? undefined };
}
