import { cardMemoryFromReport, type Reading, stopsFitting } from '@tare/analysis';
import type { Report } from '@tare/schema';
import { listWorkloads, readReport, type Store } from '@tare/store';
import { reportOfReading } from './reading-report.ts';

/** The names of the saved workloads that a card held at one time, and is too small for at a later one. A number names a report. */
export function workloadsStoppedBy(store: Store, earlier: Reading | number, later: Reading | number): string[] {
  const read = (at: Reading | number): Report =>
    typeof at === 'number' ? readReport(store, at).report : reportOfReading(store, at);
  const saved = listWorkloads(store);
  if (saved.length === 0) return [];
  const before = cardMemoryFromReport(read(earlier));
  const after = cardMemoryFromReport(read(later), null, before.costs);
  return saved.filter(({ workload }) => stopsFitting(workload, before, after)).map(({ name }) => name);
}
