import { describeTimings, isLowerBound, waterfall } from '@tare/analysis';
import { buildCatalog, identifyCard } from '@tare/catalog';
import {
  API_LABELS,
  type Costs,
  formatBytes,
  formatLatency,
  formatShare,
  METRICS,
  type MetricName,
  type Report,
} from '@tare/schema';
import { printLine, printTable } from '../output.ts';

const BAR_CELLS = 24;

function headingOf({ device, api, source }: Report): string {
  const facts = [
    api ? API_LABELS[api] : 'no API reaches it',
    device.driver && `driver ${device.driver}`,
    device.ecc && 'ECC on',
    device.partition && `${device.vendor === 'amd' ? device.partition.profile : device.partition.kind} slice`,
    device.kind === 'integrated' && "shares the host's memory",
    device.kind === 'software' && 'SOFTWARE DEVICE, not a GPU',
    source === 'simulated' && 'SIMULATED',
  ];
  return `${device.name ?? device.pciId ?? device.id} (${facts.filter(Boolean).join(', ')})`;
}

function labelOf(report: Report, metric: MetricName, label: string): string {
  return isLowerBound(report, metric) ? `${label}, at least` : label;
}

function waterfallRows(report: Report): string[][] {
  const card = identifyCard(buildCatalog(), report.device, report.memory.totalBytes);
  const { steps } = waterfall(report, card);
  const topBytes = Math.max(...steps.map(({ bytes }) => bytes));
  return steps.map(({ key, kind, label, bytes, basis }) => {
    if (kind === 'loss') return [`  ${label}`, `${bytes < 0 ? '+' : '-'}${formatBytes(Math.abs(bytes))}`, basis, ''];
    const share = bytes / topBytes;
    const bar =
      topBytes > 0 && steps.length > 1
        ? `${'█'.repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, '░')} ${formatShare(share)}`
        : '';
    return [key === 'usable' ? labelOf(report, 'usableBytes', label) : label, formatBytes(bytes), basis, bar];
  });
}

function memoryRows(report: Report): string[][] {
  const largest = labelOf(report, 'largestAllocationBytes', 'Largest allocation');
  const { grantedBytes, usableBytes, fullSpeedBytes, largestAllocationBytes, claimedMaxAllocationBytes } =
    report.memory;
  const claim = claimedMaxAllocationBytes === null ? '' : `the API claims ${formatBytes(claimedMaxAllocationBytes)}`;
  return [
    grantedBytes !== usableBytes && ['Granted', formatBytes(grantedBytes), ''],
    fullSpeedBytes !== usableBytes && [
      labelOf(report, 'usableBytes', 'At full speed'),
      formatBytes(fullSpeedBytes),
      '',
    ],
    largestAllocationBytes !== null && [largest, formatBytes(largestAllocationBytes), claim],
  ].filter((row) => row !== false);
}

function costRows({ granularity, fragmentation, extraContextBytes, localMemory, fft }: Costs): string[][] {
  const local = localMemory?.points.at(-1);
  const costliest = fft?.plans.toSorted((a, b) => b.workAreaBytes - a.workAreaBytes)[0];
  return [
    granularity && [METRICS.allocationStepBytes.label, formatBytes(granularity.stepBytes), ''],
    fragmentation && [
      'Largest when fragmented',
      formatBytes(fragmentation.largestAllocationBytes),
      `after freeing ${formatBytes(fragmentation.freedBytes)} in scattered blocks`,
    ],
    extraContextBytes && [
      METRICS.extraContextBytes.label,
      formatBytes(Math.max(...extraContextBytes)),
      'for each further process',
    ],
    local && [
      'Local memory',
      formatBytes(local.costBytes),
      `for a kernel with ${formatBytes(local.bytesPerThread)} a thread`,
    ],
    costliest && [
      'FFT work area, at most',
      formatBytes(costliest.workAreaBytes),
      `for ${costliest.shape.join(' × ')} ${costliest.type}`,
    ],
  ].filter((row) => Array.isArray(row));
}

function speedRows(report: Report): string[][] {
  const { speed } = report;
  const timings = describeTimings(report).map(({ label, median, spread, pinShare, remarks }) => {
    const notes = [spread && `spread ${spread}`, pinShare && `${pinShare} of the pin rate`, ...remarks];
    return [label, median, notes.filter(Boolean).join(', ')];
  });
  const [near, far] = [speed.memoryLatency?.[0], speed.memoryLatency?.at(-1)];
  if (!near || !far) return timings;
  const scope = `over ${formatBytes(far.workingSetBytes)}; ${formatLatency(near.seconds)} over ${formatBytes(near.workingSetBytes)}`;
  return [...timings, ['Memory latency', formatLatency(far.seconds), scope]];
}

/** Probes that were passed over for one reason share a line. */
function probeLines({ probes }: Report): string[] {
  const others = probes.filter(({ status }) => status !== 'ok');
  const lines = others.map(({ status, reason }) => {
    const names = others.filter((probe) => probe.status === status && probe.reason === reason).map(({ name }) => name);
    return `${status === 'failed' ? 'FAILED' : 'Skipped'} ${names.join(', ')}: ${reason}`;
  });
  return [...new Set(lines)];
}

export function printReport(report: Report): void {
  printLine();
  printLine(headingOf(report));
  for (const rows of [
    waterfallRows(report),
    [...memoryRows(report), ...costRows(report.costs), ...speedRows(report)],
  ]) {
    if (rows.length > 0) printLine();
    printTable(rows, { alignRight: [1], indent: 2 });
  }
  const findings = report.findings.flatMap(({ code, message, advice }) => [
    `! ${code}: ${message}`,
    ...(advice ? [`  ${advice}`] : []),
  ]);
  for (const lines of [findings, probeLines(report)]) {
    if (lines.length > 0) printLine();
    for (const line of lines) printLine(`  ${line}`);
  }
}
