// What the Usage and Jobs pages share.
import { compareValues } from '@tare/analysis';
import { labelChoices, USAGE_FILTER, type UsageFilter, type UsageScope, usageScopeOf } from '@tare/answers';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  onSite,
  Panel,
  PeriodFields,
  pathWith,
  queryOf,
  Select,
  type SiteContext,
  type SiteEnv,
  useInstallation,
  useUrlWith,
  type View,
} from '../frame/mod.ts';
import { LabelFields } from '../pages/parts/sources.tsx';

export const USAGE = { title: 'Usage', section: '/usage' };

/** The filters that have no field. */
export const KEPT_FILTERS = ['source', 'vendor', 'host', 'device', 'state'];

/** Another view of the same cards and period. */
export function pathWithFilters(c: SiteContext, path: string, more: Parameters<typeof pathWith>[1] = {}): string {
  const filters = Object.keys(USAGE_FILTER).map((name) => [name, c.req.queries(name)]);
  return pathWith(path, { ...Object.fromEntries(filters), ...more });
}

export function UsageTabs(): View {
  const c = useRequestContext();
  return (
    <nav class="tabs" aria-label="Usage">
      {Object.entries({ '/usage': 'Hours and memory', '/jobs': 'Jobs' }).map(([path, name]) => (
        <a href={pathWithFilters(c, path)} aria-current={path === c.req.path ? 'page' : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}

/** With no scope, as after a mistake in the address, it offers the models of every card. */
export function ScopeFields(asked: { scope?: UsageScope; query?: UsageFilter }): View {
  const c = useRequestContext<SiteEnv>();
  const query = asked.query ?? onSite<UsageFilter>(c, {});
  const scope = asked.scope ?? usageScopeOf(c.var.store, query);
  const sources: string[] = query.source ?? ['measured'];
  const models = new Set(scope.all.flatMap(({ model, stored }) => (sources.includes(stored.source) ? model.name : [])));
  return (
    <>
      <Select label="Model" name="model" blank="All" options={[...models].sort((a, b) => compareValues(a, b))} />
      <LabelFields labels={labelChoices(c.var.store)} />
      <PeriodFields />
    </>
  );
}

export function Exports({ name }: { name: string }): View {
  const asked = { ...queryOf(useRequestContext()), cursor: null, limit: null };
  return (
    <>
      <a class="button" href={pathWith(`/api/v1/${name}`, { ...asked, format: 'csv' })}>
        Export CSV
      </a>
      <a class="button" href={pathWith(`/api/v1/${name}`, asked)}>
        JSON
      </a>
    </>
  );
}

export function SignInLink({ next, children }: { next?: string; children: string }): View {
  return <a href={pathWith('/login', { next: next ?? useUrlWith() })}>{children}</a>;
}

/** Says why a scope has no cards, and what to do. */
export function NoUsage({ scope: { all }, query }: { scope: UsageScope; query: UsageFilter }): View {
  const hasSimulated = !query.source && all.some(({ basis }) => basis === 'simulated');
  const simulated = hasSimulated && (
    <p>
      Simulated cards are left out. <a href={useUrlWith({ source: 'simulated' })}>Show the simulated cards</a>.
    </p>
  );
  const [first] = all.toSorted((a, b) => a.stored.firstWatchedMs - b.stored.firstWatchedMs);
  if (first) {
    const since = new Date(first.stored.firstWatchedMs).toISOString().slice(0, 10);
    return (
      <Panel title="No usage matches">
        <p>
          No such card was watched in this period. <a href={useUrlWith({ since, until: null })}>Look back to {since}</a>
          , when watching began.
        </p>
        {simulated}
      </Panel>
    );
  }
  return (
    <Panel
      title="No card has been watched yet"
      hint="A running agent samples its NVIDIA and AMD cards, busy or not, and the first figures come within five minutes."
    >
      <p>
        Leave the agents running, or <a href="/fleet">add a machine</a>. An agent of 0.1.0, or one that runs with{' '}
        <code>--once</code>, does not watch.
      </p>
      <p>
        To look around a simulated lab first, run <code>{useInstallation().demoCommand}</code>.
      </p>
    </Panel>
  );
}
