import type { Batch } from './batch.ts';
import type { ProbeUnit } from './units.ts';

export function describeBatch(batch: Batch): string {
  const subject = batch.length === 1 ? batch[0].unit.label : `${batch.length} cards`;
  const reasons = new Set(batch.map(({ reason }) => reason));
  return `measuring ${subject} (${[...reasons].join(', ')})`;
}

export function describeWait(due: ProbeUnit[], idleSeconds: number): string {
  const busyCount = due.filter(({ occupancy }) => occupancy === 'busy').length;
  const cards = due.length === 1 ? 'a card' : `${due.length} cards`;
  return `waiting for ${cards} to stay idle for ${idleSeconds} s${busyCount > 0 ? ` (${busyCount} busy now)` : ''}`;
}
