import { addBreakdowns, breakdownTotalBytes, countOf, type GroupTotal } from '@tare/analysis';
import {
  FILTER,
  type Filter,
  labelChoices,
  listDevices,
  listProblems,
  listStoredReports,
  type Overview,
  overview,
  type Problems,
} from '@tare/answers';
import { formatNumber, formatShare } from '@tare/schema';
import { listHostStatuses } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import * as z from 'zod';
import {
  Filters,
  keepingForm,
  Notice,
  newRoutes,
  Panel,
  pathWith,
  type SiteContext,
  type SiteEnv,
  Stat,
  type View,
} from '../frame/mod.ts';
import { AddMachine } from './parts/add-machine.tsx';
import { NothingMeasuredYet } from './parts/first-steps.tsx';
import { DeviceTable, ReportTable } from './parts/lists.tsx';
import { formatAmount, LossChart, SizeChart } from './parts/memory.tsx';
import { describeOpen, ProblemList } from './parts/problems.tsx';
import { LabelFields, pageQuery, withSource } from './parts/sources.tsx';

export const overviewPage = newRoutes();

const MODELS_SHOWN = 12;
const PROBLEMS_SHOWN = 6;
const ROWS_SHOWN = 8;

function Headline({ totals, hosts }: Overview): View {
  const sum = addBreakdowns(totals.map(({ breakdown }) => breakdown));
  const advertisedBytes = breakdownTotalBytes(sum);
  const devices = totals.reduce((count, total) => count + total.devices, 0);
  const enrolled = hosts.filter(({ status }) => status !== 'revoked');
  const online = enrolled.filter(({ status }) => status === 'online' || status === 'scheduled').length;
  const lostBytes = advertisedBytes - sum.usableBytes;
  return (
    <div class="stats">
      <Stat
        label="Advertised"
        value={formatAmount(advertisedBytes)}
        detail={`${countOf(devices, 'card')} of ${countOf(new Set(totals.map(({ name }) => name)).size, 'model')}`}
      />
      <Stat
        label="Usable"
        value={formatAmount(sum.usableBytes)}
        detail={`${formatShare(sum.usableBytes / advertisedBytes)} of advertised`}
      />
      <Stat
        label="Tare: the rest"
        value={formatAmount(lostBytes)}
        detail={`${formatAmount(lostBytes / devices)} a card, which no job gets`}
      />
      <Stat
        label={hosts.some(({ status }) => status === 'scheduled') ? 'Hosts online or on schedule' : 'Hosts online'}
        value={`${formatNumber(online)} of ${formatNumber(enrolled.length)}`}
        detail={<a href="/fleet">See the fleet</a>}
      />
    </div>
  );
}

function NoTotals(): View {
  return (
    <Notice>
      No card here has a clean measurement, so there are no totals. A vendor tool's dump does not tell usable memory:
      that takes Tare's own probe. <a href="/fleet">Add a machine</a>, or <a href="/import">import a probe's report</a>.
    </Notice>
  );
}

function OverviewFilters(): View {
  return (
    <Filters keep={['source']}>
      <LabelFields labels={labelChoices(useRequestContext<SiteEnv>().var.store)} />
    </Filters>
  );
}

function NeedsAttention({ problems }: { problems: Problems }): View {
  const label = useRequestContext().req.queries('label');
  return (
    <Panel
      title="Needs attention"
      hint={describeOpen(problems)}
      actions={
        <a class="button" href={pathWith('/problems', { label })}>
          All problems
        </a>
      }
    >
      <ProblemList problems={problems.items} brief />
      {problems.total === 0 && <p class="muted">No problem is open.</p>}
    </Panel>
  );
}

function MemoryCharts({ totals, source }: Pick<Overview, 'totals'> & Pick<Filter, 'source'>): View | null {
  if (totals.length === 0) return null;
  const label = useRequestContext().req.queries('label');
  const shown = totals.slice(0, MODELS_SHOWN);
  const hrefOf = ({ name }: GroupTotal): string => withSource('/compare', source, { model: name, label });
  const more = totals.length > MODELS_SHOWN ? ` The ${MODELS_SHOWN} models with the most memory.` : '';
  return (
    <div class="columns">
      <Panel title="Advertised against usable" hint={`Per card, through its main API.${more}`}>
        <SizeChart totals={shown} hrefOf={hrefOf} />
      </Panel>
      <Panel title="Why not more" hint="What each card loses between the box and your program.">
        <LossChart totals={shown} hrefOf={hrefOf} />
      </Panel>
    </div>
  );
}

function LatestCards({ source, label }: Pick<Filter, 'source' | 'label'>): View | null {
  const c = useRequestContext<SiteEnv>();
  const sort = { key: 'latestAt', direction: -1 } as const;
  const cards = listDevices(c.var.store, { source, label, kind: 'card', limit: ROWS_SHOWN, sort });
  if (cards.total === 0) return null;
  return (
    <Panel
      title="Devices"
      hint="Those with the latest reports."
      actions={
        <a class="button" href={pathWith('/devices', { label: c.req.queries('label') })}>
          All {formatNumber(cards.total)}
        </a>
      }
    >
      <DeviceTable devices={cards.items} />
    </Panel>
  );
}

/** It has no totals, since a sum over these cards would read as the user's own fleet. */
function ReferenceResults({ totals }: Pick<Overview, 'totals'>): View {
  const { store } = useRequestContext<SiteEnv>().var;
  return (
    <>
      <div>
        <h2>Reference results: not your cards</h2>
        <p class="muted">These were measured elsewhere and ship with Tare. They show what it will tell of yours.</p>
      </div>
      <MemoryCharts totals={totals} source={['reference']} />
      <Panel title="Reference reports">
        <ReportTable reports={listStoredReports(store, { source: ['reference'] }).items} />
      </Panel>
    </>
  );
}

const overviewQuerySchema = z.object({ source: FILTER.source, label: FILTER.label });

function showOverview(c: SiteContext): Response | Promise<Response> {
  const { store } = c.var;
  const { query, notice } = pageQuery(c, overviewQuerySchema);
  const { source, label } = query;
  const isReference = source?.join() === 'reference';
  const hosts = listHostStatuses(store);
  const answer = overview(store, query, hosts);
  // Beside the reference results, what needs attention is still the user's own fleet.
  const own = { source: isReference ? undefined : source, label };
  const problems = listProblems(store, { ...own, acknowledged: 'false', limit: PROBLEMS_SHOWN }, hosts);
  const page = { title: 'Overview', lead: 'How much of each card you can use, why not more, and what changed.' };

  if (isReference && c.req.query('source')) return c.render(<ReferenceResults totals={answer.totals} />, page);
  if (isReference) {
    return c.render(
      <>
        <NothingMeasuredYet />
        {problems.total > 0 && <NeedsAttention problems={problems} />}
        <LatestCards {...own} />
        <AddMachine />
        <ReferenceResults totals={answer.totals} />
      </>,
      page,
    );
  }
  return c.render(
    <>
      {notice}
      {(labelChoices(store).length > 0 || label) && <OverviewFilters />}
      {answer.totals.length > 0 ? <Headline {...answer} /> : <NoTotals />}
      <NeedsAttention problems={problems} />
      <MemoryCharts totals={answer.totals} source={source} />
      <LatestCards {...own} />
      {answer.hosts.length <= 1 && <AddMachine />}
    </>,
    page,
  );
}

overviewPage.get(
  '/',
  keepingForm('Overview', () => <OverviewFilters />, showOverview),
);
