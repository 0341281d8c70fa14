import {
  jobsQuerySchema,
  pageOfJobs,
  parseQuery,
  USUAL_DAYS,
  type UsageFilter,
  type UsageScope,
  usageScopeOf,
} from '@tare/answers';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  Field,
  Filters,
  keepingForm,
  newRoutes,
  onSite,
  Pager,
  Panel,
  queryOf,
  Select,
  type SiteContext,
  type SiteEnv,
  type View,
} from '../frame/mod.ts';
import { JobTable } from './job-table.tsx';
import { Exports, KEPT_FILTERS, NoUsage, ScopeFields, SignInLink, USAGE, UsageTabs } from './parts.tsx';

export const jobsPage = newRoutes();

const ROWS_SHOWN = 50;
const MEMORY_CHOICES = [
  ['false', 'As needed'],
  ['true', 'A fixed share'],
] as const;

function JobFilters({ scope, query }: { scope?: UsageScope; query?: UsageFilter }): View {
  const c = useRequestContext<SiteEnv>();
  return (
    <Filters keep={[...KEPT_FILTERS, 'process', 'sort']}>
      <ScopeFields scope={scope} query={query} />
      <Select label="Takes memory" name="fixedShare" blank="Either way" options={MEMORY_CHOICES} />
      <Field label="Slurm job or pod">
        <input name="schedulerJob" value={c.req.query('schedulerJob')} size={10} />
      </Field>
      {c.var.admin && (
        <Field label="User">
          <input name="user" value={c.req.query('user')} size={10} />
        </Field>
      )}
    </Filters>
  );
}

function showJobs(c: SiteContext): Response | Promise<Response> {
  const { store, admin } = c.var;
  const query = onSite(c, parseQuery(jobsQuerySchema, queryOf(c)));
  const scope = usageScopeOf(store, query);
  const page = pageOfJobs(store, scope, { limit: ROWS_SHOWN, ...query }, { isAdmin: admin });
  const isWatching = scope.all.length > 0;
  const period = query.since === undefined ? `Of the last ${USUAL_DAYS} days. ` : '';
  return c.render(
    <>
      <UsageTabs />
      {isWatching && <JobFilters scope={scope} query={query} />}
      {scope.cards.length === 0 ? (
        <NoUsage scope={scope} query={query} />
      ) : (
        <Panel
          title="Jobs"
          hint={
            <>
              {query.until === undefined && period}
              {!admin && <SignInLink>Sign in to see whose they are.</SignInLink>}
            </>
          }
        >
          <JobTable caption="Jobs" jobs={page.items} empty="No job matches." sorts />
          <Pager page={page} />
        </Panel>
      )}
    </>,
    {
      ...USAGE,
      lead: 'Each job, with all of its processes and cards.',
      actions: isWatching && <Exports name="jobs" />,
    },
  );
}

jobsPage.get(
  '/jobs',
  keepingForm(USAGE.title, () => <JobFilters />, showJobs),
);
