import { countOf, groupBy, PROBLEM_CODES, PROBLEM_KINDS, withBound } from '@tare/analysis';
import {
  type DeviceRow,
  type FleetView,
  HOST_STATES,
  type HostRow,
  hostsQuerySchema,
  labelChoices,
  parseQuery,
  viewFleet,
} from '@tare/answers';
import { formatNumber } from '@tare/schema';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  Age,
  Badge,
  Field,
  Filters,
  keepingForm,
  NoMatch,
  newRoutes,
  Pager,
  Panel,
  Prose,
  queryOf,
  Select,
  type SiteContext,
  type SiteEnv,
  Stat,
  Table,
  type View,
} from '../frame/mod.ts';
import { AddMachine } from './parts/add-machine.tsx';
import { LabelBadges } from './parts/decisions.tsx';
import { FLEET, FleetTabs } from './parts/fleet-tabs.tsx';
import { HostBadge, HostLink } from './parts/lists.tsx';
import { formatAmount } from './parts/memory.tsx';
import { SEVERITY_TONES } from './parts/problems.tsx';
import { LabelFields } from './parts/sources.tsx';

export const hostsPage = newRoutes();

const PROBLEM_CHOICES = [
  ['any', 'Any'],
  ['critical', 'A critical one'],
  ...PROBLEM_CODES.map((code) => [code, PROBLEM_KINDS[code].title]),
] as [string, string][];

const cardsOf = ({ devices }: HostRow): DeviceRow[] => devices.filter(({ isSoftware }) => !isSoftware);

function Cards({ host }: { host: HostRow }): View {
  const { formerDevices, agent, status } = host;
  if (status === 'retired') return <span class="muted">{countOf(formerDevices.length, 'retired card')}</span>;
  const reported = cardsOf(host).map(({ model }) => model);
  const listed = agent?.heartbeat?.cards ?? [];
  const names = reported.length > 0 ? reported : listed.map(({ device }) => device.name ?? device.id);
  const counted = [...groupBy(names, (name) => name)].map(([name, own]) => `${own.length} × ${name}`);
  const missing = formerDevices.filter(({ state }) => state === 'missing').length;
  const busy = listed.filter(({ occupancy }) => occupancy === 'busy').length;
  return (
    <span class="wordy">
      {counted.length > 0 ? counted.join(', ') : <span class="muted">None found</span>}
      {missing > 0 && <small class="toned bad">{missing} missing</small>}
      {agent?.status === 'online' && listed.length > 0 && (
        <small>
          {busy} of {countOf(listed.length, 'card')} busy
        </small>
      )}
    </span>
  );
}

function usableOf(host: HostRow): string {
  const cards = cardsOf(host);
  const known = cards.filter(({ clean, usableBytes }) => clean && usableBytes !== null);
  if (known.length === 0) return '–';
  const sum = formatAmount(known.reduce((bytes, { usableBytes }) => bytes + (usableBytes ?? 0), 0));
  const mayBeMore = known.length < cards.length || known.some(({ isLowerBound }) => isLowerBound);
  return withBound(sum, mayBeMore);
}

function Activity({ host: { name, agent, problems } }: { host: FleetView['items'][number] }): View | null {
  const activity = agent?.status === 'online' && agent.heartbeat?.activity;
  // The problem beside it says the same.
  if (!activity || problems.some(({ code }) => code === 'driver-broken')) return null;
  return <Prose text={activity} host={name} />;
}

function HostFilters(): View {
  const c = useRequestContext<SiteEnv>();
  return (
    <Filters>
      <Field label="Name">
        <input type="search" name="name" value={c.req.query('name')} />
      </Field>
      <Select label="Status" name="status" blank="All" options={HOST_STATES} />
      <Select label="Problem" name="problem" blank="With or without" options={PROBLEM_CHOICES} />
      <LabelFields labels={labelChoices(c.var.store)} />
    </Filters>
  );
}

function HostCounts({ counts }: Pick<FleetView, 'counts'>): View {
  return (
    <div class="stats">
      <Stat
        label="Online"
        value={formatNumber(counts.online)}
        detail={
          counts.scheduled > 0 ? `And ${formatNumber(counts.scheduled)} between scheduled runs` : 'Heartbeats arrive'
        }
      />
      <Stat
        label="Stale"
        value={formatNumber(counts.stale)}
        tone={counts.stale > 0 ? 'warn' : undefined}
        detail="Three heartbeats missed"
      />
      <Stat
        label="Gone"
        value={formatNumber(counts.gone)}
        tone={counts.gone > 0 ? 'bad' : undefined}
        detail="Silent for over a day"
      />
      <Stat label="Not yet seen" value={formatNumber(counts.new)} detail="Enrolled, never connected" />
    </div>
  );
}

function HostTable({ hosts }: { hosts: FleetView['items'] }): View {
  return (
    <Table
      caption="Hosts"
      rows={hosts}
      empty={<NoMatch noun="host" whenUnfiltered="No host is here yet." />}
      columns={[
        {
          head: 'Host',
          cell: ({ name, labels }) => (
            <>
              <HostLink host={name} />
              <small>
                <LabelBadges labels={labels} />
              </small>
            </>
          ),
        },
        {
          head: 'Problems',
          cell: ({ problems }) => (
            <span class="badges">
              {problems.map(({ title, severity }) => (
                <Badge tone={SEVERITY_TONES[severity]}>{title}</Badge>
              ))}
            </span>
          ),
        },
        { head: 'Status', cell: ({ status }) => <HostBadge status={status} /> },
        { head: 'Cards', cell: (host) => <Cards host={host} /> },
        { head: 'Usable', numeric: true, cell: usableOf },
        { head: 'Agent', cell: (host) => <Activity host={host} /> },
        { head: 'Last seen', numeric: true, cell: ({ agent }) => agent && <Age at={agent.lastSeenAt} /> },
      ]}
    />
  );
}

function showHosts(c: SiteContext): Response | Promise<Response> {
  const fleet = viewFleet(c.var.store, parseQuery(hostsQuerySchema, queryOf(c)));
  return c.render(
    <>
      <FleetTabs />
      <HostCounts counts={fleet.counts} />
      <HostFilters />
      <Panel title="Hosts">
        <HostTable hosts={fleet.items} />
        <Pager page={fleet} />
      </Panel>
      <AddMachine />
    </>,
    {
      ...FLEET,
      lead: 'Every machine, with those that need a look first.',
      simulated: fleet.items.some(({ devices }) => devices.some(({ source }) => source === 'simulated')),
    },
  );
}

hostsPage.get(
  '/fleet',
  keepingForm(FLEET.title, () => <HostFilters />, showHosts),
);
