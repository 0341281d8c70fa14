import { isLowerBound } from '@tare/analysis';
import { API_LABELS, formatBytes, type Report } from '@tare/schema';
import type { ProbeRun } from './contract.ts';
import { isFailure } from './survey.ts';

/** Whether a card, a driver or a probe failed. */
export function hasFailure({ reports, faults }: ProbeRun): boolean {
  return faults.some(isFailure) || reports.some(({ probes }) => probes.some(({ status }) => status === 'failed'));
}

/** A report in one line, for a log. */
export function describeOutcome(report: Report): string {
  const { api, device, memory, source, probes } = report;
  const subject = `${device.name ?? device.id}${device.kind === 'software' ? ' (a software device)' : ''}`;
  const bound = isLowerBound(report, 'usableBytes') ? 'at least ' : '';
  const failure = probes.find(({ status }) => status === 'failed');
  const outcome =
    memory.usableBytes === null
      ? (probes.find(({ reason }) => reason)?.reason ?? 'capacity not probed')
      : `${bound}${formatBytes(memory.usableBytes)} usable (${source})`;
  const mishap = failure && failure.reason !== outcome ? `, and ${failure.name} failed: ${failure.reason}` : '';
  return `${subject}${api ? ` through ${API_LABELS[api]}` : ''}: ${outcome}${mishap}`;
}
