import { countOf } from '@tare/analysis';
import {
  DRIFT_VERDICTS,
  type Drift,
  type DriftQuery,
  describeUnchecked,
  drift,
  driftQuerySchema,
  whyNothingWasJudged,
} from '@tare/answers';
import { formatNumber } from '@tare/schema';
import {
  Filters,
  keepingForm,
  Notice,
  newRoutes,
  Pager,
  Panel,
  PeriodFields,
  Select,
  type SiteContext,
  Stat,
  type View,
} from '../frame/mod.ts';
import { EventCards, EventTable } from './parts/events.tsx';
import { apiUrl, FilterFields, pageQuery, UNLISTED_FILTERS } from './parts/sources.tsx';

export const driftPage = newRoutes();

const KIND_CHOICES = [
  ['change', 'Changes'],
  ['peer', 'Outliers'],
] as const;

const VERDICT_CHOICES = [
  ['regression', 'Regressions'],
  ['improvement', 'Improvements'],
  [DRIFT_VERDICTS.join(), 'Every change'],
] as const;

const TILES = [
  ['change', 'Changes that still cost', 'Each card against itself, before and after'],
  ['peer', 'Cards that have fallen behind', 'Each card against its peers, and against its own past'],
] as const;

function DriftFilters({ query }: { query?: DriftQuery }): View {
  return (
    <Filters keep={[...UNLISTED_FILTERS, 'event']}>
      <Select label="Kind" name="kind" blank="Both" options={KIND_CHOICES} />
      <Select label="Show" name="verdict" blank="With an effect" options={VERDICT_CHOICES} />
      <FilterFields query={query} />
      <PeriodFields />
    </Filters>
  );
}

/** A kind that was not looked for has no tile, and a count that rests on no card is no 0. */
function Tiles({ answer, query }: { answer: Drift; query: DriftQuery }): View {
  const { regressions, checkedDevices, loneDevices } = answer;
  const isJudged = whyNothingWasJudged(answer) === null;
  const period = query.since === undefined && query.until === undefined ? '' : ', within these dates';
  return (
    <div class="stats">
      {TILES.filter(([kind]) => kind === (query.kind ?? kind)).map(([kind, label, detail]) => (
        <Stat
          label={label + period}
          value={isJudged || regressions[kind] > 0 ? regressions[kind] : 'unknown'}
          tone={regressions[kind] > 0 ? 'bad' : isJudged ? 'good' : undefined}
          detail={detail}
        />
      ))}
      <Stat
        label="Cards checked"
        value={formatNumber(checkedDevices)}
        detail={
          loneDevices > 0
            ? `${countOf(loneDevices, 'card')} with no past and no peers yet`
            : 'Those with a clean report'
        }
      />
    </div>
  );
}

function emptyText(answer: Drift, { kind, verdict, event, since, until }: DriftQuery): string {
  const isNarrowed = [kind, verdict, event, since, until].some((filter) => filter !== undefined);
  if (isNarrowed) return whyNothingWasJudged(answer) ?? 'No event matches these filters.';
  const judged = countOf(answer.checkedDevices - answer.loneDevices, 'card');
  return whyNothingWasJudged(answer) ?? `No drift on ${judged}: no change has moved a figure, and none stands apart.`;
}

function showDrift(c: SiteContext): Response | Promise<Response> {
  const { query, notice } = pageQuery(c, driftQuerySchema);
  const answer = drift(c.var.store, { ...query, limit: query.limit ?? 40 });
  const [chosen] = query.event === undefined ? [] : answer.items;
  return c.render(
    <>
      {notice}
      <DriftFilters query={query} />
      {answer.uncheckedDevices > 0 && <Notice tone="warn">{describeUnchecked(answer.uncheckedDevices)}</Notice>}
      <Tiles answer={answer} query={query} />
      <Panel
        title="Events"
        hint="Regressions first. Memory counts from over 4 MiB, and speed from 8% on one card down to 3% over many."
      >
        <EventTable events={answer.items} empty={emptyText(answer, query)} />
        <Pager page={answer} />
      </Panel>
      {chosen && (
        <Panel title={`Its ${countOf(chosen.cards.length, 'card')}`}>
          <EventCards event={chosen} />
        </Panel>
      )}
    </>,
    {
      title: 'Drift',
      lead: 'What a change of driver, kernel or ECC cost or won, and which card differs from its peers or its past.',
      actions: (
        <>
          <a class="button" href={apiUrl(c, 'drift', query, { format: 'csv' })}>
            Export CSV
          </a>
          <a class="button" href={apiUrl(c, 'drift', query)}>
            JSON
          </a>
        </>
      ),
    },
  );
}

driftPage.get(
  '/drift',
  keepingForm('Drift', () => <DriftFilters />, showDrift),
);
