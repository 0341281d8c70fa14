import { referenceReports } from '@tare/catalog';
import type { Api, DeviceInfo } from '@tare/schema';
import { readSnapshot, type Store } from '@tare/store';

/** A bare context as it was measured on this model and driver, by the team or for the reference results. */
export function knownContextBytes(store: Store | null, device: DeviceInfo, apis: readonly Api[]): number | null {
  const series = store ? [...readSnapshot(store).series.values()] : [];
  const own = series.flatMap(({ latestClean: reading }) =>
    reading?.setup.source === 'measured' ? { ...reading.setup, ...reading.figures } : [],
  );
  const shipped = referenceReports().map((report) => ({ api: report.api, ...report.device, ...report.memory }));
  const known = [...own, ...shipped].filter(
    ({ name, driver, contextBytes }) => name === device.name && driver === device.driver && contextBytes !== null,
  );
  const [first] = apis.flatMap((api) => known.filter((one) => one.api === api));
  return first?.contextBytes ?? null;
}
