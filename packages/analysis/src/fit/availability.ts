// Whether a card could start a job just now.

/** What a card's latest heartbeat says of its use. */
interface CardLoad {
  occupancy: string;
  usedBytes: number | null;
  /** Some process holds memory on it. */
  isHeld: boolean;
}

/** `shared` has room beside what runs there, `busy` has not, and `unknown` has no monitor to tell. */
export const AVAILABILITIES = ['idle', 'shared', 'unknown', 'busy', 'offline'] as const;
export type Availability = (typeof AVAILABILITIES)[number];

export function canStart(availability: Availability): boolean {
  return availability === 'idle' || availability === 'shared';
}

/** `spareBytes` is how much the card can have in use, and still hold the job. */
export function availabilityOf(now: CardLoad | undefined, spareBytes: number): Availability {
  if (!now) return 'offline';
  const { occupancy, usedBytes, isHeld } = now;
  // A newer agent's word for it says nothing here.
  if (occupancy !== 'idle' && occupancy !== 'busy') return 'unknown';
  if (usedBytes === null) return occupancy;
  if (occupancy === 'idle' && !isHeld) return 'idle';
  if (usedBytes > spareBytes) return 'busy';
  return occupancy === 'idle' ? 'idle' : 'shared';
}

/** Null where no monitor tells. */
export function freeBytesOf(now: CardLoad | undefined, clearBytes: number): number | null {
  if (!now || now.usedBytes === null) return null;
  return now.occupancy === 'idle' && !now.isHeld ? clearBytes : Math.max(0, clearBytes - now.usedBytes);
}
