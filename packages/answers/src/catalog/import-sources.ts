import { identifyCard } from '@tare/catalog';
import { type ImportedSetup, listImportedSetups, readCatalog, readSnapshot, type Store } from '@tare/store';
import { identityOfSetup } from '../estimate/observations.ts';
import { whyTotalIsImplausible } from '../estimate/plausible-total.ts';

/** What one import shows of one model in one setup. */
export interface CardImport extends Omit<ImportedSetup, 'setupId'> {
  deviceName: string | null;
  driver: string | null;
  totalBytes: number | null;
  /** Why no estimate uses these figures, or null. */
  unusedBecause: string | null;
}

/** The imports that hold a real device of this model, the latest first. */
export function importsOfCard(store: Store, cardId: string): CardImport[] {
  const catalog = readCatalog(store);
  const setups = [...readSnapshot(store).setups.values()].filter(
    (setup) =>
      setup.source !== 'simulated' && identifyCard(catalog, identityOfSetup(setup), setup.totalBytes)?.id === cardId,
  );
  const byId = new Map(setups.map((setup) => [setup.id, setup]));
  return listImportedSetups(store, [...byId.keys()]).flatMap(({ setupId, ...row }) => {
    const setup = byId.get(setupId);
    if (!setup) return [];
    const { name: deviceName, driver, totalBytes, migEnabled } = setup;
    const doubt = whyTotalIsImplausible(catalog, identityOfSetup(setup), { ...row, totalBytes });
    const totalFault = totalBytes === null ? 'no total' : doubt && 'implausible total';
    const unusedBecause = migEnabled ? 'MIG was on' : totalFault;
    return [{ ...row, deviceName, driver, totalBytes, unusedBecause }];
  });
}
