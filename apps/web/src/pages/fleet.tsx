// The Fleet page's lists of devices, reports and rejects.
import { countOf } from '@tare/analysis';
import {
  devicesQuerySchema,
  type Filter,
  FLEET_SOURCES,
  labelChoices,
  listDevices,
  listStoredReports,
  pageOfRejects,
  parseQuery,
  rejectsQuerySchema,
  reportsQuerySchema,
} from '@tare/answers';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  Filters,
  keepingForm,
  NoMatch,
  newRoutes,
  Pager,
  Panel,
  pathWith,
  queryOf,
  type SiteContext,
  type SiteEnv,
  useUrlWith,
  type View,
} from '../frame/mod.ts';
import { describeFinding } from './parts/findings.tsx';
import { FLEET, FleetTabs } from './parts/fleet-tabs.tsx';
import { DamageNotice, DeviceTable, RejectTable, ReportTable } from './parts/lists.tsx';
import { apiUrl, FilterFields, LabelFields, UNLISTED_FILTERS } from './parts/sources.tsx';

export const fleetPages = newRoutes();

const ROWS_PER_PAGE = 50;

/** These lists hide none of the user's devices, whatever their source. */
function listed<Query extends Filter & { limit?: number }>(query: Query): Query {
  return { ...query, source: query.source ?? FLEET_SOURCES, limit: query.limit ?? ROWS_PER_PAGE };
}

const isSimulated = ({ source }: { source: string }): boolean => source === 'simulated';

function DeviceFilters({ query }: { query?: Filter }): View {
  return (
    <Filters keep={[...UNLISTED_FILTERS, 'finding', 'kind', 'cohort', 'asOf', 'runs', 'sort']}>
      <FilterFields query={query} />
    </Filters>
  );
}

function SoftwareNote({ count }: { count: number }): View | null {
  if (count === 0) return null;
  return (
    <p class="muted small">
      Left out: <a href={useUrlWith({ kind: 'software', cursor: null })}>{countOf(count, 'software device')}</a>, where
      a CPU stood in for a GPU.
    </p>
  );
}

function showDevices(c: SiteContext): Response | Promise<Response> {
  const { store } = c.var;
  const query = listed(parseQuery(devicesQuerySchema, queryOf(c)));
  // A link to one cohort or device shows it, whatever it is.
  const isSingledOut = query.cohort !== undefined || query.device !== undefined;
  const leavesSoftwareOut = !query.kind && !isSingledOut;
  const page = listDevices(store, leavesSoftwareOut ? { ...query, kind: 'card' } : query);
  const leftOut = leavesSoftwareOut ? listDevices(store, { ...query, kind: 'software', cursor: 0 }).total : 0;
  return c.render(
    <>
      <FleetTabs />
      <DeviceFilters query={query} />
      <Panel
        title={query.finding ? `Devices: ${describeFinding(query.finding).title}` : 'Devices'}
        hint={countOf(page.total, 'device')}
      >
        <DeviceTable
          devices={page.items}
          sortable
          empty={<NoMatch noun="device" whenUnfiltered="No card has a report here yet." />}
        />
        <SoftwareNote count={leftOut} />
        <Pager page={page} />
      </Panel>
    </>,
    {
      ...FLEET,
      lead:
        query.asOf === undefined
          ? 'Each card once, whichever APIs reach it.'
          : `Each card once, with its figures as of ${c.req.query('asOf')}.`,
      simulated: page.items.some(isSimulated),
    },
  );
}

function ReportFilters({ query }: { query?: Filter }): View {
  return (
    <Filters keep={[...UNLISTED_FILTERS, 'since', 'until']}>
      <FilterFields query={query} />
    </Filters>
  );
}

function showReports(c: SiteContext): Response | Promise<Response> {
  const query = listed(parseQuery(reportsQuerySchema, queryOf(c)));
  const page = listStoredReports(c.var.store, query);
  const exportUrl = (format: string): string => pathWith(apiUrl(c, 'export', query), { format });
  return c.render(
    <>
      <FleetTabs />
      <ReportFilters query={query} />
      <Panel
        title="Reports"
        actions={
          <>
            <a class="button" href={exportUrl('csv')}>
              Export CSV
            </a>
            <a class="button" href={exportUrl('jsonl')}>
              Export JSON lines
            </a>
          </>
        }
      >
        <DamageNotice damaged={page.damaged} />
        <ReportTable
          reports={page.items}
          empty={<NoMatch noun="report" whenUnfiltered="There are no reports here yet." />}
        />
        <Pager page={page} />
      </Panel>
    </>,
    { ...FLEET, lead: 'Every report, the latest first.', simulated: page.items.some(isSimulated) },
  );
}

function RejectFilters(): View {
  return (
    <Filters keep={['agent']}>
      <LabelFields labels={labelChoices(useRequestContext<SiteEnv>().var.store)} />
    </Filters>
  );
}

function showRejects(c: SiteContext): Response | Promise<Response> {
  const page = pageOfRejects(c.var.store, parseQuery(rejectsQuerySchema, queryOf(c)));
  return c.render(
    <>
      <FleetTabs />
      {(c.req.query('label') || c.req.query('agent')) && <RejectFilters />}
      <Panel title="Rejected messages">
        <RejectTable
          rejects={page.items}
          empty={<NoMatch noun="rejected message" whenUnfiltered="No message has been rejected." />}
        />
        <Pager page={page} />
      </Panel>
    </>,
    { ...FLEET, lead: 'What agents sent that could not be stored, and why.' },
  );
}

fleetPages.get(
  '/devices',
  keepingForm(FLEET.title, () => <DeviceFilters />, showDevices),
);
fleetPages.get(
  '/reports',
  keepingForm(FLEET.title, () => <ReportFilters />, showReports),
);
fleetPages.get(
  '/rejects',
  keepingForm(FLEET.title, () => <RejectFilters />, showRejects),
);
