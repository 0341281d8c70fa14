import { countOf, formatHours, TIER_MS } from '@tare/analysis';
import {
  describePeriod,
  describeUnlisted,
  groupUsage,
  jobsIn,
  labelChoices,
  parseQuery,
  readUsage,
  timelineIn,
  type Usage,
  type UsageQuery,
  type UsageReading,
  type UsageScope,
  usageAnswer,
  usageQuerySchema,
  usageScopeOf,
} from '@tare/answers';
import { formatShare } from '@tare/schema';
import { useRequestContext } from 'hono/jsx-renderer';
import { BuyLink } from '../buy/buy-link.tsx';
import {
  Filters,
  keepingForm,
  Notice,
  newRoutes,
  onSite,
  Pager,
  Panel,
  paths,
  pathWith,
  queryOf,
  Select,
  type SiteContext,
  type SiteEnv,
  Stat,
  useUrlWith,
  type View,
} from '../frame/mod.ts';
import { JobTable } from './job-table.tsx';
import { AllTakenPanel, SpreadPanel } from './model-panels.tsx';
import {
  Exports,
  KEPT_FILTERS,
  NoUsage,
  pathWithFilters,
  ScopeFields,
  SignInLink,
  USAGE,
  UsageTabs,
} from './parts.tsx';
import { TimelinePanels } from './timeline-panels.tsx';
import { UsageTable } from './usage-table.tsx';

export const usagePage = newRoutes();

const ROWS_SHOWN = 50;
const JOBS_SHOWN = 8;

interface PanelProps {
  reading: UsageReading;
  usage: Usage;
  query: UsageQuery;
}

function Headline({ fleet }: Usage): View {
  const { cardHours, busyHours, heldIdleHours, idleHours, unwatchedHours, cards } = fleet;
  const shareOf = (hours: number): string => formatShare(hours / (cardHours || 1));
  return (
    <div class="stats">
      <Stat label="Busy" value={shareOf(busyHours)} detail={formatHours(busyHours)} />
      <Stat
        label="Held but idle"
        value={shareOf(heldIdleHours)}
        detail={`${formatHours(heldIdleHours)} taken, with no work`}
      />
      <Stat label="Idle" value={shareOf(idleHours)} detail={`${formatHours(idleHours)} free`} />
      <Stat
        label={`Watched, on ${countOf(cards ?? 0, 'card')}`}
        value={formatHours(cardHours)}
        detail={unwatchedHours > 0 ? `and ${formatHours(unwatchedHours)} in which nobody watched` : 'with no gap'}
      />
    </div>
  );
}

function GroupingField({ by }: { by: string }): View {
  const keys = new Set(labelChoices(useRequestContext<SiteEnv>().var.store).map((label) => label.split('=')[0]));
  const options: [string, string][] = [
    ...Object.entries({ model: 'Model', card: 'Card', host: 'Host', user: 'User' }),
    ...[...keys].map((key): [string, string] => [`label:${key}`, `Label: ${key}`]),
  ];
  return <Select label="A row per" name="by" options={options} value={by} />;
}

function OfCards({ reading, usage }: PanelProps): View {
  const { store } = useRequestContext<SiteEnv>().var;
  const hasEveryModel = usage.by === 'model' && usage.items.length === usage.total;
  const models = (hasEveryModel ? usage.items : groupUsage(store, reading, 'model')).toSorted(
    (a, b) => b.busyHours - a.busyHours,
  );
  return (
    <>
      <Panel
        title={`By ${usage.by.replace('label:', '')}`}
        hint="In card-hours. JAX, TensorFlow and vLLM take a fixed share of any card, which tells nothing of their need: the 95% leaves those hours out."
      >
        <UsageTable usage={usage} />
        <Pager page={usage} />
      </Panel>
      <div class="columns">
        <SpreadPanel models={models} />
        <AllTakenPanel models={models} />
      </div>
    </>
  );
}

function OfOneCard({ reading, usage }: PanelProps): View {
  const c = useRequestContext<SiteEnv>();
  const { deviceKey = '', series = [] } = reading.cards[0] ?? {};
  const [source, since, until] = ['source', 'since', 'until'].map((name) => c.req.queries(name));
  const actions = (
    <>
      {Object.entries({ 'Last day': 1, 'Last week': 7 }).map(([text, days]) => (
        <a
          class="button"
          href={useUrlWith({ since: new Date(Date.now() - days * TIER_MS.day).toISOString(), until: null })}
        >
          {text}
        </a>
      ))}
      {series.length > 0 && (
        <a class="button" href={paths.device(deviceKey)}>
          The card's page
        </a>
      )}
      <a class="button" href={pathWith('/api/v1/timeline', { device: deviceKey, source, since, until, format: 'csv' })}>
        Timeline as CSV
      </a>
    </>
  );
  return (
    <>
      <TimelinePanels timeline={timelineIn(c.var.store, reading, {})} actions={actions} />
      <Panel title="In all">
        <UsageTable usage={usage} />
      </Panel>
    </>
  );
}

function LargestJobs({ reading, query: { anonymize } }: PanelProps): View {
  const c = useRequestContext<SiteEnv>();
  const asked = {
    fixedShare: 'false',
    sort: { key: 'peakBytes', direction: -1 },
    limit: JOBS_SHOWN,
    anonymize,
  } as const;
  const linkTo = (fixedShare: boolean, text: string): View => (
    <a class="button" href={pathWithFilters(c, '/jobs', { fixedShare, sort: '-peakBytes' })}>
      {text}
    </a>
  );
  return (
    <Panel
      title="The largest jobs"
      hint={
        <>
          By the peak on their fullest card. {!c.var.admin && <SignInLink>Sign in to see whose they are.</SignInLink>}
        </>
      }
      actions={
        <>
          {linkTo(false, 'More')}
          {linkTo(true, 'Those with a fixed share')}
        </>
      }
    >
      <JobTable
        caption="The largest jobs"
        jobs={jobsIn(c.var.store, reading, asked, { isAdmin: c.var.admin })}
        empty="No job has shown its need in this period."
      />
    </Panel>
  );
}

function UsageFilters({ by, scope, query }: { by: string | null; scope?: UsageScope; query?: UsageQuery }): View {
  return (
    <Filters keep={KEPT_FILTERS}>
      {by !== null && <GroupingField by={by} />}
      <ScopeFields scope={scope} query={query} />
    </Filters>
  );
}

function showUsage(c: SiteContext): Response | Promise<Response> {
  const { store, admin } = c.var;
  const query = onSite(c, parseQuery(usageQuerySchema, queryOf(c)));
  if (query.by === 'user' && !admin) {
    return c.redirect(pathWith('/login', { next: pathWith('/usage', queryOf(c)) }), 303);
  }
  const reading = readUsage(store, usageScopeOf(store, query));
  const usage = usageAnswer(store, reading, { limit: ROWS_SHOWN, ...query }, { isAdmin: admin });
  const parts = { reading, usage, query };
  const unlisted = describeUnlisted(usage.fleet);
  const isOneCard = query.device !== undefined && usage.fleet.cards === 1;
  const card = isOneCard && reading.cards.at(-1);
  const subject = card ? `${card.model.name} ${card.stored.deviceId} on ${card.stored.host} was` : 'the cards were';
  const isWatching = reading.all.length > 0;
  return c.render(
    <>
      <UsageTabs />
      {isWatching && <UsageFilters by={isOneCard ? null : usage.by} scope={reading} query={query} />}
      {reading.cards.length === 0 ? (
        <NoUsage scope={reading} query={query} />
      ) : (
        <>
          <Headline {...usage} />
          {unlisted && <Notice>{unlisted}</Notice>}
          {isOneCard ? <OfOneCard {...parts} /> : <OfCards {...parts} />}
          <LargestJobs {...parts} />
        </>
      )}
    </>,
    {
      ...USAGE,
      lead: `What ${subject} used for${isWatching ? `, ${describePeriod(usage)}` : ''}.`,
      actions: isWatching && (
        <>
          <BuyLink />
          <Exports name="usage" />
        </>
      ),
    },
  );
}

usagePage.get(
  '/usage',
  keepingForm(USAGE.title, () => <UsageFilters by={useRequestContext().req.query('by') ?? 'model'} />, showUsage),
);
