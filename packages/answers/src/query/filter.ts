import {
  type Cohort,
  type CohortLookup,
  compareValues,
  DEVICE_STATES,
  type DeviceState,
  groupBy,
  type Reading,
  type Setup,
  STORED_SOURCES,
  type StoredSource,
} from '@tare/analysis';
import { APIS, InputError } from '@tare/schema';
import {
  type FleetSnapshot,
  listLabels,
  type ReportSelection,
  readLabels,
  readSnapshot,
  type SeriesState,
  type Store,
  type TimeSpan,
} from '@tare/store';
import type * as z from 'zod';
import { parseLabel } from './labels.ts';
import { boxSizeOf, cohortLookupOf } from './models.ts';
import { choiceParameter, choicesParameter, dateParameter, listParameter, textParameter } from './parameters.ts';

/** The user's own machines: neither simulated cards nor the results that ship with Tare. */
export const OWN_SOURCES: StoredSource[] = ['measured', 'imported'];
/** Every source but the reference results, which belong to no host of the user's. */
export const FLEET_SOURCES: StoredSource[] = [...OWN_SOURCES, 'simulated'];

/** What every page, route and command can narrow its answer by. */
export const FILTER = {
  source: choicesParameter('which reports, if not the measured and imported ones', STORED_SOURCES),
  model: textParameter("a model's name, or a part of it"),
  vendor: textParameter('a vendor, such as nvidia'),
  api: choiceParameter('an API', APIS),
  driver: textParameter('a driver version, or its start up to a dot, such as 580'),
  os: textParameter('linux, windows or macos'),
  ecc: choiceParameter('ECC', ['on', 'off']),
  host: textParameter('the devices that were last seen on this host'),
  device: textParameter("a device's id, or the key in the address of its page"),
  label: listParameter('the hosts with this label, as KEY=VALUE; give it again for another', (text) => [
    parseLabel(text),
  ]),
  state: choicesParameter('which cards, if not the present ones for today and all for the past', DEVICE_STATES),
};
export type Filter = z.output<z.ZodObject<typeof FILTER>>;

export const PERIOD = {
  since: dateParameter('from this date', 'start'),
  until: dateParameter('up to this date', 'end'),
};
export type PeriodQuery = z.output<z.ZodObject<typeof PERIOD>>;

/** The part of the store that a filter leaves. */
export interface Scope {
  snapshot: FleetSnapshot;
  cohortOf: CohortLookup;
  setupIds: Set<number>;
  /** Those of the hosts, devices and states asked for, under any setup. */
  series: SeriesState[];
  /** The filter itself names hosts, devices or states. */
  isNarrowed: boolean;
}

/** Only present cards count in today's totals and gates. */
export const TODAY: readonly DeviceState[] = ['present'];
export const EVER: readonly DeviceState[] = DEVICE_STATES;

function equal(wanted: string | undefined, value: string | null): boolean {
  return wanted === undefined || wanted.toLowerCase() === value?.toLowerCase();
}

/** A host must have each key that is asked for, with any of the values. An empty value asks for hosts without that key. */
export function hostMatcher(
  store: Store,
  { host, label = [] }: Pick<Filter, 'host' | 'label'>,
): (host: string | null) => boolean {
  if (label.length === 0) return (name) => equal(host, name);
  const labels = readLabels(store);
  const wanted = [...groupBy(label, ([key]) => key)];
  return (name) => {
    const own = new Map(name !== null ? Object.entries(labels.get(name) ?? {}) : []);
    return (
      equal(host, name) && wanted.every(([key, pairs]) => pairs.some(([, value]) => equal(value, own.get(key) ?? '')))
    );
  };
}

/** `usualStates` hold where the filter names none. */
export function scopeOf(store: Store, filter: Filter, usualStates = EVER): Scope {
  const snapshot = readSnapshot(store);
  const cohortOf = cohortLookupOf(store);
  const { source = OWN_SOURCES, model, driver, host, device, label, state: states = usualStates } = filter;
  const candidates = [...snapshot.setups.values()].filter((setup) => source.includes(setup.source));
  // A whole name means that model alone, although "RTX 3060" is also a part of "RTX 3060 Ti".
  const isWholeName = candidates.some((setup) => equal(model, cohortOf(setup).model.name));
  const hasModel = (setup: Setup): boolean =>
    isWholeName
      ? equal(model, cohortOf(setup).model.name)
      : [cohortOf(setup).model.name, setup.name].some((name) =>
          name?.toLowerCase().includes(model?.toLowerCase() ?? ''),
        );
  const setups = candidates.filter(
    (setup) =>
      hasModel(setup) &&
      equal(filter.vendor, cohortOf(setup).model.vendor) &&
      equal(filter.api, setup.api) &&
      equal(filter.os, setup.os) &&
      (equal(driver, setup.driver) || setup.driver?.startsWith(`${driver}.`)) &&
      (filter.ecc === undefined || setup.ecc === (filter.ecc === 'on')),
  );
  const isOfHost = host === undefined && label === undefined ? null : hostMatcher(store, filter);
  const series = [...snapshot.series.values()].filter(
    (one) =>
      (states === EVER || states.includes(one.state)) &&
      (device === undefined || device === one.deviceKey || equal(device, one.deviceId)) &&
      (!isOfHost || isOfHost(one.host)),
  );
  const isNarrowed = [host, device, label, filter.state].some((part) => part !== undefined);
  return {
    snapshot,
    cohortOf,
    setupIds: new Set(setups.map(({ id }) => id)),
    series,
    isNarrowed,
  };
}

/** The same setups, on every present card and on those of the scope. */
export function wholeFleetOf(scope: Scope): Scope {
  if (!scope.isNarrowed) return scope;
  const former = scope.series.filter(({ state }) => state !== 'present');
  const series = [...scope.snapshot.series.values()].filter(({ state }) => state === 'present');
  return { ...scope, series: series.concat(former), isNarrowed: false };
}

/** Only the models with this many GB on the box, if a size is given. */
export function ofBoxSize(scope: Scope, size: number | undefined): Scope {
  if (size === undefined) return scope;
  const setups = setupsIn(scope).filter((setup) => boxSizeOf(scope.cohortOf(setup).model) === size);
  return { ...scope, setupIds: new Set(setups.map(({ id }) => id)) };
}

export function setupsIn({ snapshot, setupIds }: Scope): Setup[] {
  return [...snapshot.setups.values()].filter(({ id }) => setupIds.has(id));
}

/** No filter takes only some of a device's series. */
export function seriesByDevice({ snapshot, series }: Scope): SeriesState[][] {
  const devices: SeriesState[][] = [];
  for (const { id, deviceKey } of series) {
    const own = snapshot.devices.get(deviceKey);
    if (own?.[0]?.id === id) devices.push(own);
  }
  return devices;
}

/** Each series' present figures, if they were measured under a setup in scope. */
export function cleanReadingsIn(scope: Scope): Reading[] {
  const readings: Reading[] = [];
  for (const { latestClean } of scope.series) {
    if (latestClean && scope.setupIds.has(latestClean.setup.id)) readings.push(latestClean);
  }
  return readings;
}

export function spanOf({ since: sinceMs = -Infinity, until: untilMs = Infinity }: PeriodQuery): TimeSpan {
  if (sinceMs > untilMs) throw new InputError('since: the period would start after its end');
  return { sinceMs, untilMs };
}

export function isWithin({ sinceMs, untilMs }: TimeSpan, ms: number): boolean {
  return ms >= sinceMs && ms <= untilMs;
}

export function selectionOf({ setupIds, series, isNarrowed }: Scope, period: PeriodQuery): ReportSelection {
  return { setupIds: [...setupIds], seriesIds: isNarrowed ? series.map(({ id }) => id) : null, ...spanOf(period) };
}

export function labelChoices(store: Store): string[] {
  return listLabels(store)
    .map(({ key, value }) => `${key}=${value}`)
    .sort((a, b) => compareValues(a, b));
}

/** The values that the filters can take, for a form to offer. */
export function filterChoices(
  store: Store,
  { source, model }: Filter,
): Record<'models' | 'vendors' | 'drivers' | 'labels', string[]> {
  const distinct = (values: (string | null)[]): string[] =>
    [...new Set(values.filter((value) => value !== null))].sort((a, b) => compareValues(a, b));
  const cohortsOf = (filter: Filter): Cohort[] => {
    const scope = scopeOf(store, filter);
    return setupsIn(scope).map((setup) => scope.cohortOf(setup).cohort);
  };
  const cohorts = cohortsOf({ source });
  return {
    models: distinct(cohorts.map((cohort) => cohort.model)),
    vendors: distinct(cohorts.map((cohort) => cohort.vendor)),
    drivers: distinct((model ? cohortsOf({ source, model }) : cohorts).map((cohort) => cohort.driver)),
    labels: labelChoices(store),
  };
}
