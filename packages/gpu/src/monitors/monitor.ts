import type { Conditions, DeviceInfo, DriverFault, HealthCounters, Holder } from '@tare/schema';

export interface CardUsage {
  usedBytes: number | null;
  /** Null where the monitor has no such list. In a container it can be empty, or hold the host's process ids. */
  holders: Holder[] | null;
  /** Set where the card should have answered and did not. What a driver does not support is only null. */
  fault?: DriverFault;
}

/** What a card is doing just now. */
export interface Load extends CardUsage {
  deviceId: string;
  utilizationShare: number | null;
  /** Null on a slice, which has no power of its own. */
  powerWatts: number | null;
  throttleReasons: string[] | null;
}

/** An error event of NVIDIA's driver. */
export interface XidEvent {
  /** The whole card, also where it is split into slices. */
  cardId: string;
  xid: number;
}

export interface CardReading extends CardUsage {
  device: DeviceInfo;
  totalBytes: number | null;
  reservedBytes: number | null;
  /** What this driver shows as used on a card that nobody is using. */
  idleAllowanceBytes: number;
  utilizationShare: number | null;
  /** A slice has those of its card. */
  health?: HealthCounters;
  /** How ROCm's variables name an AMD card. The index is null where this process cannot reach the card through ROCm. */
  rocm?: { index: number | null; uuid: string | null };
}

/** One card, read with no API opened and nothing allocated. */
export interface MonitoredCard {
  id: string;
  read(): CardReading;
  /** The part of a reading that is cheap enough to poll. */
  usage(): CardUsage;
  load(): Load;
  conditions(): Conditions;
}

export interface MonitoredCards {
  cards: MonitoredCard[];
  /** Why some cards, or all, could not be listed. */
  faults: DriverFault[];
  /** The events since the last call. The first call starts the listening. */
  takeXids?(): XidEvent[];
}

/** Finds one vendor's cards. Where its driver is not installed there are neither cards nor faults. */
export type Monitor = () => MonitoredCards;
