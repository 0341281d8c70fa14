// How the terminal, the pages, CSV and the webhook all word an event of drift.
import { compareValues, countOf, describeDifferences, describeEffect, groupBy, type Reading } from '@tare/analysis';
import { apiLabel, formatNumber } from '@tare/schema';
import type { FoundEvent } from './drift-events.ts';
import type { DeviceName } from './shapes.ts';

export const UNNAMED_HOST = 'an unnamed host';

export function describeFailures(probes: string[]): string {
  return probes.length === 1 ? `the ${probes[0]} probe fails` : `the probes ${probes.join(', ')} fail`;
}

/** As in "2 of 4 cards", where only some of them moved. */
export function describeMoved(
  { devices, movedDevices }: Pick<FoundEvent, 'devices' | 'movedDevices'>,
  noun: string,
): string {
  const all = countOf(devices, noun);
  return movedDevices > 0 && movedDevices < devices ? `${formatNumber(movedDevices)} of ${all}` : all;
}

export function describeBaseline({ against, devices }: Pick<FoundEvent, 'against' | 'devices'>): string {
  return against === 'peers'
    ? `against ${countOf(devices - 1, 'peer')}`
    : 'against its own past, with no change of settings';
}

export function describeAlsoSeen({ alsoSeen }: Pick<FoundEvent, 'alsoSeen'>): string {
  const parts = alsoSeen.map(({ api, against, effects }) => {
    const baseline = against === 'peers' ? 'against its peers' : 'against its own past';
    return `${api ? `through ${apiLabel(api)}, ` : ''}${baseline}: ${effects.map(describeEffect).join(', ')}`;
  });
  return parts.join('; ');
}

export function describeEvent(event: FoundEvent): string {
  const { kind, cohort, differences, effects, failedProbes, subjects } = event;
  const card = cohort.api ? `${cohort.model} (${apiLabel(cohort.api)})` : cohort.model;
  const outcome = failedProbes.length > 0 ? describeFailures(failedProbes) : effects.map(describeEffect).join(', ');
  if (kind === 'change') {
    return `${card}, ${describeDifferences(differences)}: ${outcome || 'no effect'} on ${describeMoved(event, 'device')}`;
  }
  const { deviceId, host } = (subjects[0] as Reading).series;
  return `${card} ${deviceId} on ${host ?? UNNAMED_HOST}: ${outcome} ${describeBaseline(event)}`;
}

/** What stands under an event's effects. Each is null where there is nothing to say. */
export function describeEventNotes(
  event: Pick<FoundEvent, 'kind' | 'causes' | 'differences'> & Partial<Pick<FoundEvent, 'alsoSeen'>>,
): Record<'causes' | 'fromPeers' | 'alsoSeen', string | null> {
  // An older site's answer has no `alsoSeen`.
  const { kind, causes, differences, alsoSeen = [] } = event;
  return {
    causes: causes.length > 0 ? causes.map(describeEffect).join(', ') : null,
    fromPeers:
      kind === 'peer' && differences.length > 0 ? `from them to it: ${describeDifferences(differences)}` : null,
    alsoSeen: alsoSeen.length > 0 ? `also ${describeAlsoSeen({ alsoSeen })}` : null,
  };
}

export function cardsByHost(cards: DeviceName[]): [host: string | null, cards: DeviceName[]][] {
  return [...groupBy(cards, ({ host }) => host)].sort(([a], [b]) => compareValues(a, b));
}

/** Follows a list of hosts that was cut short. */
export function describeMoreHosts(hostCount: number, shownCount: number): string {
  return hostCount > shownCount ? ` and ${countOf(hostCount - shownCount, 'more host')}` : '';
}
