import { createHash } from 'node:crypto';
import { assignCohort, type CardModel, type CohortAssignment, type CohortLookup, type Setup } from '@tare/analysis';
import { type Catalog, identifyCard } from '@tare/catalog';
import { formatBytes, GiB, type Report } from '@tare/schema';
import { catalogVersion, keptWhile, readCatalog, type Store, setupOf } from '@tare/store';
import { identityOfSetup } from '../estimate/observations.ts';

/** Names the model and cohort of each stored setup. Matching a name against the catalogue is slow, so each is done once. */
export const cohortLookupOf: (store: Store) => CohortLookup = keptWhile(catalogVersion, (store) => {
  const catalog = readCatalog(store);
  const assignments = new Map<number, CohortAssignment>();
  return (setup: Setup) => {
    const assignment = assignments.get(setup.id) ?? assignCohort(setup, identifyModel(catalog, setup));
    assignments.set(setup.id, assignment);
    return assignment;
  };
});

/** A short name for a key, which is the same in every store. */
export function idOf(key: string): string {
  return createHash('sha256').update(key).digest('hex').slice(0, 12);
}

/** The size on the box, in the "GB" that it is sold by. */
export function boxSizeOf({ advertisedBytes }: Pick<CardModel, 'advertisedBytes'>): number | null {
  return advertisedBytes === null ? null : Number((advertisedBytes / GiB).toFixed(3));
}

export function modelOfSetup(store: Store, setup: Omit<Setup, 'id'>): CardModel {
  return identifyModel(readCatalog(store), { id: 0, ...setup });
}

export function modelOfReport(store: Store, report: Report): CardModel {
  return modelOfSetup(store, setupOf(report, report.source));
}

const SLICE_NAMES = new Map([
  ['mig', 'MIG'],
  ['vgpu', 'vGPU'],
]);

function identifyModel(catalog: Catalog, setup: Setup): CardModel {
  const { name, vendor, partitionKind, partitionProfile, totalBytes } = setup;
  const card = identifyCard(catalog, identityOfSetup(setup), totalBytes);
  const slice =
    partitionKind &&
    `${SLICE_NAMES.get(partitionKind) ?? partitionKind} ${partitionProfile ?? formatBytes(totalBytes)}`;
  const ownName = setup.boardName ?? name ?? 'Unnamed device';
  return {
    name: card?.name ?? (slice && !ownName.includes(slice) ? `${ownName} (${slice})` : ownName),
    cardId: card?.id ?? null,
    vendor: card?.vendor ?? vendor,
    partition: slice,
    advertisedBytes: card?.advertisedBytes ?? null,
    memoryType: card?.memoryType ?? null,
  };
}
