import { groupBy, type Reading, type SetupChoice, type StoredSource } from '@tare/analysis';
import type { Api } from '@tare/schema';
import { readSnapshot, type Store } from '@tare/store';
import { estimatorOf } from '../estimate/mod.ts';
import { type Filter, hostMatcher } from '../query/filter.ts';
import { reportOfReading } from '../query/reading-report.ts';
import { type Candidate, candidateOfCard, candidateOfReport, chooseResult, type FitOrigin } from './candidates.ts';

export interface CandidateScope {
  api?: Api;
  /** Takes in simulated cards. */
  simulated?: boolean;
  /** Of the user's own cards, keeps those of the hosts with these labels. */
  label?: Filter['label'];
  /** The setup of the estimated cards. */
  assume?: SetupChoice;
}

const ORIGINS: Record<StoredSource, FitOrigin> = {
  measured: 'fleet',
  simulated: 'fleet',
  imported: 'imported',
  reference: 'reference',
};

/** Each device's present figures through one API, or those of its latest run where it has never been idle. */
function readingsOfDevices(store: Store, { api, simulated = false, label }: CandidateScope): Reading[] {
  const hasLabels = hostMatcher(store, { label });
  const readings: Reading[] = [];
  for (const series of readSnapshot(store).devices.values()) {
    const own = series
      .filter(({ host, latest: { setup } }) => {
        if (setup.source !== 'reference' && !hasLabels(host)) return false;
        return setup.kind !== 'software' && (simulated || setup.source !== 'simulated');
      })
      .map(({ latest, latestClean }) => latestClean ?? latest);
    if (own.length === 0) continue;
    readings.push(
      chooseResult(own, api, ({ setup, figures, clean }) => ({
        api: setup.api,
        usableBytes: figures.usableBytes,
        clean,
      })),
    );
  }
  return withoutSlicedCards(readings);
}

/** A card with MIG on gives way to its slices. It stays only to say that its host has shown none. */
function withoutSlicedCards(readings: Reading[]): Reading[] {
  const hostKeyOf = ({ series, setup }: Reading): string => `${setup.source} ${series.host}`;
  const sliced = new Set(readings.filter(({ setup }) => setup.partitionKind === 'mig').map(hostKeyOf));
  return readings.filter(
    (one) => !one.setup.migEnabled || one.setup.partitionKind !== null || !sliced.has(hostKeyOf(one)),
  );
}

/** All of a reading that a job could tell from another's. */
function likenessOf({ setup, figures, clean }: Reading): string {
  const { source, name, api, driver, ecc, partitionProfile, migEnabled, os, display } = setup;
  const { totalBytes, usableBytes, fullSpeedBytes, largestAllocationBytes } = figures;
  const sizes = [totalBytes, usableBytes, fullSpeedBytes, largestAllocationBytes];
  return JSON.stringify([source, name, api, driver, ecc, partitionProfile, migEnabled, os, display, clean, sizes]);
}

/** Memory figures are exact, so a fleet of any size falls into a few groups. */
function groupAlike(readings: Reading[]): Reading[][] {
  const haveSameSizes = ({ figures: a }: Reading, { figures: b }: Reading): boolean =>
    a.fullSpeedBytes === b.fullSpeedBytes && a.largestAllocationBytes === b.largestAllocationBytes;
  // Naming each card's likeness would take longer than all the rest, so that is done once for those that plainly agree.
  const parts = [...groupBy(readings, ({ setup, clean }) => (clean ? setup.id : -setup.id)).values()]
    .flatMap((own) => [...groupBy(own, ({ figures }) => figures.usableBytes).values()])
    .flatMap((own) => (own.every((one) => haveSameSizes(one, own[0] as Reading)) ? [own] : own.map((one) => [one])));
  return [...groupBy(parts, ([first]) => likenessOf(first as Reading)).values()].map((same) =>
    same.length === 1 ? (same[0] as Reading[]) : same.flat(),
  );
}

const isPresent = ({ series }: Reading): boolean => series.state === 'present';

/** A card that has left the fleet is no machine to run on. It still shows what its model gives, where no other does. */
function withFormerCards(readings: Reading[]): Reading[] {
  const names = new Set(readings.filter(isPresent).map(({ setup }) => setup.name));
  return readings.filter((reading) => isPresent(reading) || !names.has(reading.setup.name));
}

/** The fleet, imports and reference results, and the catalogue's models that none of them has measured. */
export function storedCandidates(store: Store, scope: CandidateScope): Candidate[] {
  const estimator = estimatorOf(store);
  const known = groupAlike(withFormerCards(readingsOfDevices(store, scope))).map((group): Candidate => {
    const first = group.reduce((a, b) => (a.series.deviceKey < b.series.deviceKey ? a : b));
    return {
      ...candidateOfReport(estimator, reportOfReading(store, first), scope.api, scope.assume),
      origin: ORIGINS[first.setup.source],
      devices: group
        .filter(isPresent)
        .map(({ series: { host, deviceId, deviceKey } }) => ({ host, deviceId, deviceKey })),
    };
  });
  const measured = new Set(known.filter(showsItsModel).map(({ card }) => card?.id));
  const unmeasured = estimator.catalog.cards.filter(({ id }) => !measured.has(id));
  return [...known, ...unmeasured.map((card) => candidateOfCard(estimator, card, scope.api, scope.assume))];
}

/** True where the figures are exact and no fault of this one card has lowered them. */
export function showsItsModel({ cardMemory, report }: Candidate): boolean {
  return (
    cardMemory.usable.lowBytes === cardMemory.usable.highBytes &&
    !report?.findings.some(({ code }) => code === 'corruption')
  );
}
