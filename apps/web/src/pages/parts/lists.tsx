import { countOf, describeEcc, formatMetric, isLowerBound, withBound } from '@tare/analysis';
import type { DeviceRow, HostState } from '@tare/answers';
import { apiLabel, basisOf, formatBytes, formatShare } from '@tare/schema';
import { listHosts, type Reject, type StoredReport } from '@tare/store';
import type { Child, PropsWithChildren } from 'hono/jsx';
import { useRequestContext } from 'hono/jsx-renderer';
import { Age, Badge, Meter, Notice, paths, type SiteEnv, Table, type Tone, type View } from '../../frame/mod.ts';
import { FindingBadges } from './findings.tsx';
import { SourceBadge } from './memory.tsx';

const STATE_TONES: Record<HostState, Tone> = {
  online: 'good',
  scheduled: 'good',
  retired: 'plain',
  stale: 'warn',
  gone: 'bad',
  new: 'info',
  imported: 'plain',
  revoked: 'plain',
};

export function HostBadge({ status }: { status: HostState }): View {
  return <Badge tone={STATE_TONES[status]}>{status}</Badge>;
}

export function SoftwareBadge(): View {
  return <Badge tone="warn">a CPU, not a card</Badge>;
}

export function DeviceBadge({ state }: Pick<DeviceRow, 'state'>): View | null {
  return state === 'present' ? null : <Badge tone={state === 'missing' ? 'bad' : 'plain'}>{state}</Badge>;
}

/** The reference results were measured on no host of the user's. */
export function HostLink({ host, source }: { host: string | null; source?: string }): View {
  if (source === 'reference') return <span class="muted">reference</span>;
  if (host === null) return <span class="muted">unnamed</span>;
  return (
    <a class="name" href={paths.host(host)}>
      {host}
    </a>
  );
}

function Share({ share, isLowerBound }: { share: number | null; isLowerBound: boolean }): View {
  return share === null ? (
    <span class="muted">unknown</span>
  ) : (
    <>
      <Meter share={share} />
      {withBound(formatShare(share), isLowerBound)}
    </>
  );
}

interface DeviceCellProps {
  name: string;
  /** Shown whole, since like cards' ids may differ anywhere. */
  id: string;
  href: string;
}

export function DeviceCell({ name, id, href, children }: PropsWithChildren<DeviceCellProps>): View {
  return (
    <span class="wordy device">
      <a href={href}>{name}</a> {children}
      <small>{id}</small>
    </span>
  );
}

/** What the probes found, and what the card's counters showed at its host's last heartbeat. */
function useFindingsOf(devices: DeviceRow[]): (device: DeviceRow) => string[] {
  const { store } = useRequestContext<SiteEnv>().var;
  const names = [...new Set(devices.flatMap(({ host }) => host ?? []))];
  const heartbeats = new Map(listHosts(store, Date.now(), names).map(({ name, heartbeat }) => [name, heartbeat]));
  return ({ id, host, findings }) => {
    const card = heartbeats.get(host ?? '')?.cards.find(({ device }) => device.id === id);
    const health = card?.findings?.map(({ code }) => code) ?? [];
    return [...new Set([...health, ...findings])];
  };
}

interface DeviceTableProps {
  devices: DeviceRow[];
  sortable?: boolean;
  empty?: Child;
}

export function DeviceTable({
  devices,
  sortable = false,
  empty = 'No card has a report here yet.',
}: DeviceTableProps): View {
  const findingsOf = useFindingsOf(devices);
  const sort = (key: string): string | undefined => (sortable ? key : undefined);
  return (
    <Table
      caption="Devices"
      rows={devices}
      empty={empty}
      columns={[
        {
          head: 'Device',
          sort: sort('model'),
          cell: ({ key, model, id, state, isSoftware }) => (
            <DeviceCell name={model} id={id} href={paths.device(key)}>
              <DeviceBadge state={state} /> {isSoftware && <SoftwareBadge />}
            </DeviceCell>
          ),
        },
        { head: 'Host', sort: sort('host'), cell: (device) => <HostLink {...device} /> },
        {
          head: 'Driver',
          cell: ({ driver, apis, ecc }) => (
            <>
              <span class="name">{driver ?? 'unknown'}</span>
              <small>{[...apis.map((api) => apiLabel(api)), describeEcc(ecc)].filter(Boolean).join(' · ')}</small>
            </>
          ),
        },
        {
          head: 'Usable',
          numeric: true,
          sort: sort('usableBytes'),
          cell: ({ usableBytes, advertisedBytes, totalBytes, isLowerBound }) => (
            <>
              {formatMetric('usableBytes', usableBytes, isLowerBound)}
              {(advertisedBytes ?? totalBytes) !== null && (
                <small>of {formatBytes(advertisedBytes ?? totalBytes)}</small>
              )}
            </>
          ),
        },
        {
          head: 'Of advertised',
          numeric: true,
          sort: sort('usableShare'),
          cell: ({ usableShare, clean, isLowerBound }) => (
            <Share share={clean ? usableShare : null} isLowerBound={isLowerBound} />
          ),
        },
        { head: 'Findings', cell: (device) => <FindingBadges codes={findingsOf(device)} /> },
        { head: 'Basis', cell: (device) => <SourceBadge cohort={device} /> },
        { head: 'Last report', numeric: true, sort: sort('latestAt'), cell: ({ latestAt }) => <Age at={latestAt} /> },
      ]}
    />
  );
}

export function formatTime(at: string | number): string {
  return new Date(at).toISOString().slice(0, 16).replace('T', ' ');
}

export function DamageNotice({ damaged }: { damaged?: number }): View | null {
  if (!damaged) return null;
  return (
    <Notice tone="bad">
      Left out as damaged: {countOf(damaged, 'report')}. <a href="/check">Check the store</a>.
    </Notice>
  );
}

export function ReportTable({
  reports,
  empty = 'There are no reports here yet.',
}: {
  reports: StoredReport[];
  empty?: Child;
}): View {
  return (
    <Table
      caption="Reports"
      rows={reports}
      empty={empty}
      columns={[
        {
          head: 'Measured',
          cell: ({ report, agent }) => (
            <a class="nowrap" href={paths.report(report.id, agent)}>
              {formatTime(report.measuredAt)}
            </a>
          ),
        },
        {
          head: 'Device',
          cell: ({ report: { device }, deviceKey }) => (
            <DeviceCell name={device.name ?? 'Unnamed device'} id={device.id} href={paths.device(deviceKey)}>
              {device.kind === 'software' && <SoftwareBadge />}
            </DeviceCell>
          ),
        },
        { head: 'Host', cell: (stored) => <HostLink host={stored.host} source={stored.source} /> },
        { head: 'API', cell: ({ report: { api } }) => api && apiLabel(api) },
        { head: 'Driver', cell: ({ report }) => <span class="name">{report.device.driver}</span> },
        {
          head: 'Usable',
          numeric: true,
          cell: ({ report }) =>
            formatMetric('usableBytes', report.memory.usableBytes, isLowerBound(report, 'usableBytes')),
        },
        { head: 'Findings', cell: ({ report }) => <FindingBadges codes={report.findings.map(({ code }) => code)} /> },
        { head: 'Basis', cell: ({ source, report }) => <SourceBadge cohort={{ source, basis: basisOf(report) }} /> },
      ]}
    />
  );
}

export function RejectTable({ rejects, empty }: { rejects: Reject[]; empty?: Child }): View {
  return (
    <Table
      caption="Rejected messages"
      blocks
      rows={rejects}
      empty={empty}
      columns={[
        { head: 'Received', cell: ({ receivedAt }) => <Age at={receivedAt} /> },
        { head: 'Host', cell: ({ agent }) => <HostLink host={agent} /> },
        {
          head: 'Reason',
          cell: ({ reason, excerpt }) => (
            <span class="wordy">
              {reason}
              <details>
                <summary class="small">Its start</summary>
                <pre>{excerpt}</pre>
              </details>
            </span>
          ),
        },
        { head: 'Size', numeric: true, cell: ({ sizeBytes }) => formatBytes(sizeBytes) },
      ]}
    />
  );
}
