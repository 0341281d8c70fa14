import { readFileSync } from 'node:fs';
import { writePrivateFile } from '@tare/bus';
import { type Log, messageOf, type ProbeRequest } from '@tare/schema';
import * as z from 'zod';
import type { ProbeUnit } from './units.ts';

/** Hosts that were set up together drift apart by up to this share of the interval each time. */
const JITTER_SHARE = 0.1;

const recordsSchema = z.record(
  z.string(),
  z.object({ fingerprint: z.string(), dueAtMs: z.number(), requestId: z.string().nullable() }),
);

export type Reason = 'first start' | 'change' | 'schedule' | 'request';

/** Remembers, across restarts, what each card was like when it was last measured and when it is due again. */
export class Schedule {
  private readonly records: Map<string, z.output<typeof recordsSchema>[string]>;

  constructor(
    private readonly file: string,
    private readonly everyMs: number,
    private readonly log: Log,
  ) {
    try {
      this.records = new Map(Object.entries(recordsSchema.parse(JSON.parse(readFileSync(file, 'utf8')))));
    } catch {
      // All that a missing or damaged file costs is one early run.
      this.records = new Map();
    }
  }

  /** Why the unit should be measured, or null if it should not. */
  reasonFor(unit: ProbeUnit, request: ProbeRequest | null, nowMs: number): Reason | null {
    const record = this.records.get(unit.key);
    if (!record) return 'first start';
    if (record.fingerprint !== unit.fingerprint) return 'change';
    // A date too far ahead was set by a wrong clock, or under a longer interval.
    if (nowMs >= record.dueAtMs || record.dueAtMs > nowMs + this.everyMs * (1 + JITTER_SHARE)) return 'schedule';
    return request && record.requestId !== request.id ? 'request' : null;
  }

  hasServed(unit: ProbeUnit, request: ProbeRequest): boolean {
    return this.records.get(unit.key)?.requestId === request.id;
  }

  /** A run on request may be a part of the suite, so it leaves the schedule as it is. */
  recordRun(unit: ProbeUnit, reason: Reason, request: ProbeRequest | null, nowMs: number): void {
    const earlier = this.records.get(unit.key);
    const requestId = request?.id ?? earlier?.requestId ?? null;
    const dueAtMs = nowMs + this.everyMs * (1 + JITTER_SHARE * (2 * Math.random() - 1));
    const kept = reason === 'request' ? earlier : undefined;
    this.records.set(unit.key, { fingerprint: unit.fingerprint, dueAtMs, ...kept, requestId });
  }

  save(): void {
    try {
      writePrivateFile(this.file, JSON.stringify(Object.fromEntries(this.records)));
    } catch (error) {
      this.log.warn({}, `cannot save the schedule, so a restart will measure again: ${messageOf(error)}`);
    }
  }
}
