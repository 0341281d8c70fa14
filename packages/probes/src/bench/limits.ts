import { type DeviceKind, GiB, MiB, roundDown } from '@tare/schema';

const SOFTWARE_BUDGET_BYTES = 256 * MiB;
const MAX_LOOK_PAST_BYTES = 2 * GiB;
/** Room for the contexts of a few arriving jobs, which the driver lists only once they have one. */
const ARRIVAL_BYTES = 2 * GiB;
/** A buffer of whole pages wastes none of the card. */
const PAGE_BYTES = 2 * MiB;

export interface Circumstances {
  kind: DeviceKind | null;
  /** What the card has free with the context open. */
  roomBytes: number | null;
  mayDriveDisplay: boolean;
  budgetBytes: number | undefined;
  hostAvailableBytes: number;
  isUnattended?: boolean;
}

export interface Limits {
  /** The most that a probe may hold. */
  holdBytes: number;
  /** Above `holdBytes` only where it is safe to look past the card's end for a driver that spills. */
  ceilingBytes: number;
  /** What sets `holdBytes`. */
  boundBy: 'card' | 'display' | 'budget';
  displayMarginBytes: number;
  /** Set on an unattended run: holding this much still lets a job open the card, and be seen. */
  shortOfEndBytes: number | null;
}

export function limitsOf(circumstances: Circumstances): Limits {
  const { kind, roomBytes, mayDriveDisplay, budgetBytes, hostAvailableBytes, isUnattended } = circumstances;
  // Memory of unknown size or kind may be the host's.
  const isShared = kind !== 'discrete' || roomBytes === null;
  const capBytes = Math.min(
    budgetBytes ?? (kind === 'software' ? SOFTWARE_BUDGET_BYTES : Infinity),
    isShared ? Math.floor(hostAvailableBytes / 2) : Infinity,
  );
  const marginBytes =
    mayDriveDisplay && roomBytes ? Math.min(512, Math.max(64, Math.ceil(roomBytes / 16 / MiB))) * MiB : 0;
  const cardBytes = Math.max(0, (roomBytes ?? Infinity) - marginBytes);
  const holdBytes = Math.min(capBytes, cardBytes);
  const shortOfEndBytes =
    isUnattended && !isShared ? roundDown(roomBytes - Math.min(ARRIVAL_BYTES, roomBytes / 4), PAGE_BYTES) : null;
  const stopped = { holdBytes, ceilingBytes: holdBytes, shortOfEndBytes };
  if (isShared || capBytes < cardBytes) return { ...stopped, boundBy: 'budget', displayMarginBytes: 0 };
  if (marginBytes > 0) return { ...stopped, boundBy: 'display', displayMarginBytes: marginBytes };
  const lookPastBytes = Math.min(MAX_LOOK_PAST_BYTES, Math.floor(hostAvailableBytes / 4));
  return {
    ...stopped,
    ceilingBytes: Math.min(capBytes, holdBytes + lookPastBytes),
    boundBy: 'card',
    displayMarginBytes: 0,
  };
}
