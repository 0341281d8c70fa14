import { type Estimate, estimateUsable, groupBy, type Observation, type SetupChoice } from '@tare/analysis';
import { type Card, type Catalog, GATHERED_FIGURES, type GatheredFigure } from '@tare/catalog';
import type { Api, Report } from '@tare/schema';
import { catalogVersion, keptWhile, readCatalog, readSnapshot, type Store } from '@tare/store';
import { observeCatalog, observeFleet, observeReport, subjectOfCard, systemOf } from './observations.ts';

/** Ranges of usable memory for what nobody has measured. With no API named, the vendor's usual one is meant. */
export interface Estimator {
  /** The models that it knows. */
  catalog: Catalog;
  /** Of a card with several dies, for one of them. */
  forCard(card: Card, api?: Api | null, choice?: SetupChoice): Estimate;
  /**
   * For the very device of a report with no usable figure, such as a vendor's dump. What the report says of its setup
   * goes before the choice. Null where its size is unknown, or it is split into slices.
   */
  forReport(report: Report, api?: Api | null, choice?: SetupChoice): Estimate | null;
}

/** Such a card runs no job itself. */
export function isSliced({ device }: Report): boolean {
  return device.migEnabled === true && device.partition === null;
}

function setupOfReport({ host, device }: Report, { os, display }: SetupChoice): SetupChoice {
  const eccState = device.ecc ? 'on' : 'off';
  return {
    os: systemOf(host) ?? os,
    ecc: device.ecc === null ? undefined : eccState,
    display: device.display ?? display,
  };
}

export function makeEstimator(
  catalog: Catalog,
  fleet: Observation[],
  gathered: GatheredFigure[] = GATHERED_FIGURES,
): Estimator {
  const byModel = groupBy([...observeCatalog(catalog, gathered), ...fleet], ({ model }) => model);
  const others = fleet.filter(({ processBytes }) => processBytes !== null);
  const known = new Map<string, Estimate>();

  function forCard(card: Card, api: Api | null = null, choice: SetupChoice = {}): Estimate {
    const key = [card.id, api, choice.os, choice.ecc, choice.display].join(' ');
    if (!known.has(key)) {
      const subject = subjectOfCard(card);
      // What one machine's firmware sets aside for its GPU says nothing of another's.
      const own = (byModel.get(card.id) ?? []).filter(
        ({ totalKind }) => !subject.sharesHostMemory || totalKind === 'working-set',
      );
      known.set(key, estimateUsable(subject, { own, others }, api, choice) as Estimate);
    }
    return known.get(key) as Estimate;
  }

  function forReport(report: Report, api: Api | null = null, choice: SetupChoice = {}): Estimate | null {
    if (isSliced(report)) return null;
    const { card, observation } = observeReport(catalog, report);
    const setup = setupOfReport(report, choice);
    if (!observation || card?.vendor === 'apple') {
      return card && forCard(card, api, { ...setup, ecc: setup.ecc ?? choice.ecc });
    }
    const device = { ...observation, processBytes: null };
    return estimateUsable(device, { own: [], others, device }, api, setup);
  }

  return { catalog, forCard, forReport };
}

/** In an order that does not depend on that of the reports. */
const readEvidence = keptWhile(
  (store) => `${readSnapshot(store).revision} ${catalogVersion(store)}`,
  (store) => {
    const observations = observeFleet(readCatalog(store), readSnapshot(store));
    return [...new Set(observations.map((observation) => JSON.stringify(observation)))].sort();
  },
);

/**
 * Draws on the catalogue, the reference results, and all that the team has measured or imported. Most reports repeat
 * what is known, and then every estimate still stands.
 */
export const estimatorOf: (store: Store) => Estimator = keptWhile(
  (store) => `${readEvidence(store)} ${catalogVersion(store)}`,
  (store) =>
    makeEstimator(
      readCatalog(store),
      readEvidence(store).map((json) => JSON.parse(json)),
    ),
);
