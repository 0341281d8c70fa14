import { compareValues, groupBy } from '@tare/analysis';
import { heartbeatSchema } from '@tare/schema';
import {
  type FleetHost,
  HOST_STATUSES,
  type HostStatus,
  type HostSummary,
  type Labels,
  listHostStatuses,
  listHosts,
  listRetirements,
  readLabels,
  type SeriesState,
  type Store,
} from '@tare/store';
import * as z from 'zod';
import { findProblems, type RankedProblem } from '../problems/problems.ts';
import { declareQuery } from '../query/declaration.ts';
import { type DeviceRow, deviceRowOf, devicesIn } from '../query/devices.ts';
import { FILTER, FLEET_SOURCES, hostMatcher, type Scope, scopeOf } from '../query/filter.ts';
import { choiceParameter, PAGING, type Page, pageOf, textParameter } from '../query/parameters.ts';
import { pageShape, textOrNull, time } from '../query/shapes.ts';

/** Those that need a look come first. A host is `imported` when it has reports and no agent. */
export const HOST_STATES = ['stale', 'gone', 'new', 'online', 'scheduled', 'imported', 'revoked', 'retired'] as const;
export type HostState = HostStatus | 'imported';

export const hostsQuerySchema = z.strictObject({
  name: textParameter("a part of the host's name"),
  status: choiceParameter('a status', HOST_STATES),
  problem: textParameter("those with an open problem: any, critical, or a problem's code"),
  label: FILTER.label,
  ...PAGING,
});
export type HostsQuery = z.output<typeof hostsQuerySchema>;

export interface HostRow {
  name: string;
  status: HostState;
  labels: Labels;
  agent: FleetHost | null;
  /** Those that are present. */
  devices: DeviceRow[];
  /** Those that are missing or retired. */
  formerDevices: DeviceRow[];
}

export interface OpenProblem extends Pick<RankedProblem, 'code' | 'severity'> {
  title: string;
}

export interface FleetView extends Page<HostRow & { problems: OpenProblem[] }> {
  /** Of all hosts with the labels asked for, whatever their name and status. */
  counts: Record<HostState, number>;
}

type DevicesByHost = Map<string | null, SeriesState[][]>;

const byHost = (scope: Scope): DevicesByHost => groupBy(devicesIn(scope), ([series]) => series?.host ?? null);

function statesOf(store: Store, devices: DevicesByHost, agents: HostSummary[]): Map<string, HostState> {
  const states = new Map<string, HostState>();
  for (const name of devices.keys()) if (name !== null) states.set(name, 'imported');
  for (const { kind, name } of listRetirements(store))
    if (kind === 'host' && states.has(name)) states.set(name, 'retired');
  for (const { name, status } of agents) states.set(name, status);
  return states;
}

function hostRows(store: Store, scope: Scope, hosts: [string, HostState][], devices: DevicesByHost): HostRow[] {
  const names = hosts.map(([name]) => name);
  const agents = new Map(listHosts(store, Date.now(), names).map((host) => [host.name, host]));
  const labels = readLabels(store, names);
  return hosts.map(([name, status]) => {
    const rows = (devices.get(name) ?? []).map((series) => deviceRowOf(scope, series));
    return {
      name,
      status,
      labels: labels.get(name) ?? {},
      agent: agents.get(name) ?? null,
      devices: rows.filter(({ state }) => state === 'present'),
      formerDevices: rows.filter(({ state }) => state !== 'present'),
    };
  });
}

/** Each kind once for a host, the gravest first. */
function openProblemsByHost(store: Store, agents: HostSummary[]): Map<string | null, OpenProblem[]> {
  const byHost = new Map<string | null, OpenProblem[]>();
  for (const { code, severity, kind, subjects } of findProblems(store, { acknowledged: 'false' }, Date.now(), agents)) {
    for (const { host } of subjects) {
      const own = byHost.get(host) ?? [];
      if (!own.some((one) => one.code === code)) byHost.set(host, [...own, { code, severity, title: kind.title }]);
    }
  }
  return byHost;
}

export function viewFleet(store: Store, query: HostsQuery): FleetView {
  const scope = scopeOf(store, { source: FLEET_SOURCES });
  const devices = byHost(scope);
  const hasLabels = hostMatcher(store, { label: query.label });
  const agents = listHostStatuses(store);
  const all = [...statesOf(store, devices, agents)].filter(([name]) => hasLabels(name));
  const groups = groupBy(all, ([, state]) => state);
  const problems = openProblemsByHost(store, agents);
  const hasProblem = (name: string): boolean =>
    query.problem === undefined ||
    (problems.get(name) ?? []).some(({ code, severity }) => ['any', code, severity].includes(query.problem as string));
  // The map lists the hosts in the order of their gravest problems.
  const ranks = new Map([...problems.keys()].map((name, rank) => [name, rank]));
  const hosts = HOST_STATES.filter((state) => state === (query.status ?? state))
    .flatMap((state) =>
      (groups.get(state) ?? [])
        .filter(([name]) => name.toLowerCase().includes(query.name?.toLowerCase() ?? '') && hasProblem(name))
        .sort(([a], [b]) => compareValues(a, b)),
    )
    .sort(([a], [b]) => compareValues(ranks.get(a) ?? null, ranks.get(b) ?? null));
  const counts = Object.fromEntries(
    HOST_STATES.map((state) => [state, groups.get(state)?.length ?? 0]),
  ) as FleetView['counts'];
  const page = pageOf(hosts, query, 50);
  const items = hostRows(store, scope, page.items, devices).map((row) => ({
    ...row,
    problems: problems.get(row.name) ?? [],
  }));
  return { ...page, counts, items };
}

export function viewHost(store: Store, name: string): HostRow | null {
  const scope = scopeOf(store, { source: FLEET_SOURCES, host: name });
  const devices = byHost(scope);
  const status = statesOf(store, devices, listHostStatuses(store, Date.now(), [name])).get(name);
  return status ? (hostRows(store, scope, [[name, status]], devices)[0] as HostRow) : null;
}

const agentShape = z.object({
  name: z.string(),
  status: z.enum(HOST_STATUSES),
  enrolledAt: time,
  lastSeenAt: time.nullable(),
  clockSkewSeconds: z.number().nullable(),
  problem: textOrNull,
  duplicates: z.array(z.string()).describe("The machines' own names, where several use this agent's join file."),
  listedCards: z.int().nullable(),
  labels: z.record(z.string(), z.string()),
  heartbeat: heartbeatSchema.nullable(),
  request: z.object({ id: z.string(), probes: z.array(z.string()).nullable(), requestedAt: time }).nullable(),
  lastRequest: z
    .object({ state: z.enum(['finished', 'cancelled']), requestedAt: time, endedAt: time, outcome: textOrNull })
    .nullable()
    .describe('The last one that has ended.'),
});

export const agentsQuery = declareQuery({
  name: 'hosts',
  summary: 'Enrolled hosts, by name, each with its last heartbeat',
  parameters: z.strictObject({ label: FILTER.label, ...PAGING }),
  answer: pageShape(agentShape),
  run: (store, query) => {
    const isWanted = hostMatcher(store, query);
    const names = listHostStatuses(store).map(({ name }) => name);
    const page = pageOf(names.filter(isWanted), query);
    return { ...page, items: listHosts(store, Date.now(), page.items) };
  },
});
