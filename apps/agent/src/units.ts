import { type Occupancy, PROBES, type ProbeOptions, physicalCardOf, type Survey } from '@tare/probes';

/** What has a schedule of its own: a card that a monitor covers, or all the devices that none does. */
export interface ProbeUnit {
  key: string;
  /** Null for the devices that no monitor covers. */
  physicalCardId: string | null;
  label: string;
  occupancy: Occupancy;
  /** Differs after any change that can move the figures. */
  fingerprint: string;
}

export function probeUnitsOf({ host, suiteVersion, cards }: Survey, options: ProbeOptions): ProbeUnit[] {
  const { apis, only, budgetBytes, software, requireKnownIdle } = options;
  // First versions are left out, so that a schedule which 0.1.0 saved still holds.
  const methods = PROBES.filter(({ name, methodVersion }) => methodVersion > 1 && (only?.includes(name) ?? true)).map(
    ({ name, methodVersion }) => `${name} ${methodVersion}`,
  );
  const choices = [apis, only, budgetBytes, software, requireKnownIdle];
  const setting = [host.kernel, host.osRelease, suiteVersion, ...choices, ...methods];
  const monitored = cards.map(({ device, totalBytes, occupancy }): ProbeUnit => {
    const { id, name, driver, firmware, kernelModule, ecc, migEnabled, pciAddress } = device;
    return {
      key: id,
      physicalCardId: physicalCardOf(device),
      label: name ?? id,
      occupancy,
      fingerprint: JSON.stringify([
        ...setting,
        name,
        driver,
        firmware,
        kernelModule,
        ecc,
        migEnabled,
        pciAddress,
        totalBytes,
      ]),
    };
  });
  if (options.simulateFile && monitored.length > 0) return monitored;
  const others: ProbeUnit = {
    key: 'unmonitored',
    physicalCardId: null,
    label: monitored.length > 0 ? 'any other device' : 'any device that an API finds',
    occupancy: 'unknown',
    fingerprint: JSON.stringify(setting),
  };
  return [...monitored, others];
}
