import { MAX_USAGE_IN_FLIGHT, MiB } from '@tare/schema';

/** What a spool holds, and how it is sent. */
export interface SpoolKind {
  /** For the log and the heartbeat. */
  noun: string;
  maxInFlight: number;
  /** It stays in memory while the disk has less room than this. */
  leavesFreeBytes: number;
  /** While the coordinator is silent, only the oldest file is sent again, which spares the agent's places in the broker. */
  repeatsOnlyOldest: boolean;
}

export const REPORTS: SpoolKind = { noun: 'report', maxInFlight: 100, leavesFreeBytes: 0, repeatsOnlyOldest: false };

/** Usage gives way to reports, on the disk and in the broker. */
export const USAGE_RECORDS: SpoolKind = {
  noun: 'usage record',
  maxInFlight: MAX_USAGE_IN_FLIGHT,
  leavesFreeBytes: 4 * MiB,
  repeatsOnlyOldest: true,
};
