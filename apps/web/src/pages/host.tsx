import { FLEET_SOURCES, type HostState, listProblems, listStoredReports, viewHost } from '@tare/answers';
import { formatBytes, formatNumber, type Heartbeat } from '@tare/schema';
import { type FleetHost, listRejects } from '@tare/store';
import { HTTPException } from 'hono/http-exception';
import {
  Age,
  Badge,
  Facts,
  Meter,
  Notice,
  newRoutes,
  Panel,
  Prose,
  paths,
  pathWith,
  type SiteContext,
  Table,
  type View,
} from '../frame/mod.ts';
import { LabelBadges, LabelPanel, RetireButton } from './parts/decisions.tsx';
import { Holders } from './parts/findings.tsx';
import { DamageNotice, DeviceTable, HostBadge, RejectTable, ReportTable } from './parts/lists.tsx';
import { formatAmount } from './parts/memory.tsx';
import { ProbeNow, RequestStatus } from './parts/probe-request.tsx';
import { describeOpen, ProblemList } from './parts/problems.tsx';

export const hostPage = newRoutes();

const ROWS_SHOWN = 10;

const STATUS_ADVICE: Partial<Record<HostState, string>> = {
  new: 'This host is enrolled and has never connected. Copy its join file to it and run `tare agent --join FILE` there.',
  revoked:
    'This host can no longer connect. Its cards count in the totals until you retire it, and `tare enroll NAME --out FILE` lets it back in.',
  retired: "This host is retired: its cards are out of today's totals, gates and metrics, and history keeps them.",
};

function AgentPanel({
  agent: { name, heartbeat, lastSeenAt, enrolledAt, clockSkewSeconds },
}: {
  agent: FleetHost;
}): View {
  const host = heartbeat?.host;
  const skew =
    clockSkewSeconds && Math.abs(clockSkewSeconds) > 5
      ? `${formatNumber(Math.abs(clockSkewSeconds))} s ${clockSkewSeconds > 0 ? 'ahead' : 'behind'}`
      : null;
  return (
    <Panel title="Agent" hint={heartbeat?.activity && <Prose text={heartbeat.activity} host={name} />}>
      <Facts
        facts={[
          ['Last seen', <Age at={lastSeenAt} />],
          ['Enrolled', <Age at={enrolledAt} />],
          ['Machine name', host?.name],
          ['System', host?.osRelease ?? host?.os],
          ['Kernel', host?.kernel],
          ['Host RAM', host?.memoryBytes ? formatAmount(host.memoryBytes) : null],
          ['Tare', heartbeat?.version],
          ['Reports waiting', heartbeat && formatNumber(heartbeat.spooledReports)],
          ['Clock', skew],
        ]}
      />
    </Panel>
  );
}

function CardsNow({ cards }: { cards: Heartbeat['cards'] }): View {
  return (
    <Table
      caption="Cards at the last heartbeat"
      rows={cards}
      empty="The agent's monitors see no card."
      columns={[
        {
          head: 'Card',
          cell: ({ device }) => (
            <span class="wordy">
              {device.name}
              <small>{device.id}</small>
            </span>
          ),
        },
        {
          head: 'State',
          cell: ({ occupancy }) => (
            <Badge tone={occupancy === 'idle' ? 'good' : occupancy === 'busy' ? 'info' : 'plain'}>{occupancy}</Badge>
          ),
        },
        {
          head: 'In use',
          numeric: true,
          cell: ({ usedBytes, totalBytes }) => (
            <>
              {usedBytes !== null && totalBytes ? <Meter share={usedBytes / totalBytes} /> : null}
              {formatBytes(usedBytes)}
              <small>of {formatBytes(totalBytes)}</small>
            </>
          ),
        },
        {
          head: 'Held by',
          cell: ({ holders }) => <Holders holders={holders} />,
        },
      ]}
    />
  );
}

function showHost(c: SiteContext, name: string): Response | Promise<Response> {
  const { store } = c.var;
  const host = viewHost(store, name);
  if (!host) throw new HTTPException(404, { message: `no host is named ${JSON.stringify(name)}` });
  const { agent, devices, formerDevices, labels, status } = host;
  const advice = STATUS_ADVICE[status];
  const problems = listProblems(store, { host: name });
  const rejects = listRejects(store, { agent: name, limit: ROWS_SHOWN });
  const reports = listStoredReports(store, { source: FLEET_SOURCES, host: name, limit: ROWS_SHOWN });
  const simulated = devices.some(({ source }) => source === 'simulated');
  return c.render(
    <>
      {advice && (
        <Notice tone="warn">
          <Prose text={advice} />
        </Notice>
      )}
      <RequestStatus agent={agent} />
      {problems.total > 0 && (
        <Panel title="Problems" hint={describeOpen(problems)}>
          <ProblemList problems={problems.items} />
        </Panel>
      )}
      {agent && <AgentPanel agent={agent} />}
      <Panel title="Devices">
        <DeviceTable
          devices={devices}
          empty={formerDevices.length > 0 ? "None of its cards is in today's fleet." : undefined}
        />
      </Panel>
      {formerDevices.length > 0 && (
        <Panel title="Missing and retired" hint="These count in history, and not in today's totals.">
          <DeviceTable devices={formerDevices} />
        </Panel>
      )}
      {agent?.heartbeat && (
        <Panel title="At the last heartbeat" hint="A busy card is left alone until it is idle.">
          <CardsNow cards={agent.heartbeat.cards} />
        </Panel>
      )}
      {rejects.length > 0 && (
        <Panel title="Rejected messages">
          <RejectTable rejects={rejects} />
        </Panel>
      )}
      <Panel
        title="Latest reports"
        actions={
          <a class="button" href={pathWith('/reports', { host: name })}>
            All reports
          </a>
        }
      >
        <DamageNotice damaged={reports.damaged} />
        <ReportTable reports={reports.items} />
      </Panel>
      <LabelPanel host={name} labels={labels} />
    </>,
    {
      title: name,
      lead: (
        <>
          <HostBadge status={status} />
          {!agent && ' Its reports came as files.'}
          {status === 'scheduled' && ' Its agent runs with --once, and is silent between its runs.'}{' '}
          <LabelBadges labels={labels} />
        </>
      ),
      section: '/fleet',
      simulated,
      actions: (
        <>
          <a class="button" href={pathWith('/history', { host: name, source: simulated ? 'simulated' : null })}>
            History
          </a>
          <a
            class="button"
            href={pathWith('/usage', { host: name, by: 'card', source: simulated ? 'simulated' : null })}
          >
            Usage
          </a>
          <RetireButton path={paths.host(name)} isRetired={status === 'retired'} />
          <ProbeNow agent={agent} />
        </>
      ),
    },
  );
}

hostPage.get('/hosts/:name', (c) => showHost(c, c.req.param('name')));
