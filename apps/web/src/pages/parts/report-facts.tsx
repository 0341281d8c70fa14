import { describeEcc, describeTimings, isLowerBound, withBound } from '@tare/analysis';
import { formatBandwidth, formatBytes, formatNumber, formatShare, type Report } from '@tare/schema';
import { Badge, Facts, Stat, Table, type View } from '../../frame/mod.ts';

function known<Value>(value: Value | null | undefined, format: (value: Value) => string): string | null {
  return value === null || value === undefined ? null : format(value);
}

export function ReportStats({ report, advertisedBytes }: { report: Report; advertisedBytes: number | null }): View {
  const { memory, speed } = report;
  const { usableBytes, totalBytes } = memory;
  const triad = speed.triadBytesPerSecond;
  const whole = advertisedBytes
    ? `the ${formatBytes(advertisedBytes)} advertised`
    : `the ${formatBytes(totalBytes)} in total`;
  const wholeBytes = advertisedBytes ?? totalBytes;
  const share = wholeBytes && usableBytes !== null ? formatShare(usableBytes / wholeBytes) : null;
  const isUsableBound = isLowerBound(report, 'usableBytes');
  return (
    <div class="stats">
      <Stat
        label={isUsableBound ? 'Usable, at least' : 'Usable'}
        value={formatBytes(usableBytes)}
        detail={share && `${withBound(share, isUsableBound)} of ${whole}`}
      />
      <Stat
        label={isLowerBound(report, 'largestAllocationBytes') ? 'Largest allocation, at least' : 'Largest allocation'}
        value={formatBytes(memory.largestAllocationBytes)}
        detail={known(memory.claimedMaxAllocationBytes, (bytes) => `The API claims ${formatBytes(bytes)}`)}
      />
      <Stat label="Context" value={formatBytes(memory.contextBytes)} detail="Paid by each process" />
      <Stat
        label="Bandwidth"
        value={formatBandwidth(triad?.median ?? null)}
        detail={known(triad?.pinShare, (share) => `Triad, ${formatShare(share)} of the pin rate`)}
      />
    </div>
  );
}

export function MemoryFacts({ report: { memory, costs, capacity } }: { report: Report }): View {
  return (
    <Facts
      facts={[
        ['Granted', known(memory.grantedBytes, formatBytes)],
        ['At full speed', known(memory.fullSpeedBytes, formatBytes)],
        ['Spilled into host RAM', known(memory.spilledBytes || null, formatBytes)],
        ['Shown by the API', known(memory.apiVisibleBytes, formatBytes)],
        ['Allocation step', known(costs.granularity?.stepBytes, formatBytes)],
        [
          'Largest when fragmented',
          known(
            costs.fragmentation,
            ({ largestAllocationBytes, freedBytes }) =>
              `${formatBytes(largestAllocationBytes)}, after freeing ${formatBytes(freedBytes)}`,
          ),
        ],
        ['Further contexts', known(costs.extraContextBytes, (sizes) => sizes.map(formatBytes).join(', '))],
        ['A zero stack wins back', known(costs.localMemory?.reclaimableBytes, formatBytes)],
        ['Card held full for', known(capacity?.heldFullSeconds, (seconds) => `${formatNumber(seconds * 1000)} ms`)],
      ]}
    />
  );
}

export function SetupFacts({
  report: { device, host, conditions, environment, suiteVersion, importedFrom },
}: {
  report: Report;
}): View {
  const megahertz = (hertz: number): string => `${formatNumber(hertz / 1e6)} MHz`;
  return (
    <Facts
      facts={[
        ['Name', device.name],
        ['Id', device.id],
        ['Kind', device.kind],
        ['Slice', known(device.partition, ({ kind, profile }) => `${kind} ${profile ?? ''}`)],
        ['Driver', device.driver],
        ['Kernel module', device.kernelModule],
        ['Firmware', device.firmware],
        ['Error correction', describeEcc(device.ecc)],
        ['Display', known(device.display, (attached) => (attached ? 'attached' : 'none'))],
        ['PCI address', device.pciAddress],
        ['System', host.osRelease ?? host.os],
        ['Kernel', host.kernel],
        ['Core clock', known(conditions?.coreClockHertz, megahertz)],
        ['Memory clock', known(conditions?.memoryClockHertz, megahertz)],
        ['Temperature', known(conditions?.temperatureCelsius, (degrees) => `${formatNumber(degrees)} °C`)],
        ['Throttled by', conditions?.throttleReasons?.join(', ') || null],
        [
          'PCIe link',
          known(conditions?.pcieLanes, (lanes) => `generation ${conditions?.pcieGeneration ?? '?'}, ${lanes} lanes`),
        ],
        ['Probe suite', suiteVersion],
        ['Imported from', importedFrom],
        ...Object.entries(environment),
      ]}
    />
  );
}

export function SpeedTable({ report }: { report: Report }): View {
  return (
    <Table
      caption="Speed"
      rows={describeTimings(report)}
      empty="Nothing was timed."
      columns={[
        {
          head: 'Kernel',
          cell: ({ label, remarks }) => (
            <>
              <span class="nowrap">{label}</span>
              {remarks.length > 0 && <small>{remarks.join('; ')}</small>}
            </>
          ),
        },
        { head: 'Median', numeric: true, cell: ({ median }) => <strong>{median}</strong> },
        { head: 'Best', numeric: true, cell: ({ best }) => best },
        { head: 'Spread', numeric: true, cell: ({ spread }) => spread },
        { head: 'Of pin rate', numeric: true, cell: ({ pinShare }) => pinShare },
      ]}
    />
  );
}

const STATUS_TONES = { ok: 'good', skipped: 'plain', failed: 'bad' } as const;

export function ProbeTable({ report }: { report: Report }): View {
  return (
    <Table
      caption="Probes"
      rows={report.probes}
      empty="No probe ran: these figures were reported by a tool."
      columns={[
        {
          head: 'Probe',
          cell: ({ name, reason }) => (
            <>
              {name}
              <small>{reason}</small>
            </>
          ),
        },
        { head: 'Status', cell: ({ status }) => <Badge tone={STATUS_TONES[status]}>{status}</Badge> },
        {
          head: 'Took',
          numeric: true,
          cell: ({ seconds }) => known(seconds, (value) => `${formatNumber(value, 2)} s`),
        },
      ]}
    />
  );
}
