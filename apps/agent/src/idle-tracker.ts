import type { ProbeUnit } from './units.ts';

/** How long each card has been idle at every look. Times come from the monotonic clock. */
export class IdleTracker {
  private idleSinceMs = new Map<string, number>();
  private readonly backOffUntilMs = new Map<string, number>();

  constructor(private readonly requiredMs: number) {}

  observe(units: ProbeUnit[], nowMs: number): void {
    const idle = units.filter(({ occupancy }) => occupancy === 'idle');
    this.idleSinceMs = new Map(idle.map(({ key }) => [key, this.idleSinceMs.get(key) ?? nowMs]));
  }

  /** After a run that was cut short, so that a card with a string of short jobs is not tried between each two. */
  backOff(unit: ProbeUnit, untilMs: number): void {
    this.idleSinceMs.delete(unit.key);
    this.backOffUntilMs.set(unit.key, untilMs);
  }

  isBackingOff(unit: ProbeUnit, nowMs: number): boolean {
    return nowMs < (this.backOffUntilMs.get(unit.key) ?? 0);
  }

  /** Waiting tells nothing about a card of unknown occupancy: the probes themselves leave it unfilled. */
  isIdleLongEnough({ key, occupancy }: ProbeUnit, nowMs: number): boolean {
    if (occupancy !== 'idle') return occupancy === 'unknown';
    return nowMs - (this.idleSinceMs.get(key) ?? nowMs) >= this.requiredMs;
  }
}
