import { METRIC_NAMES, METRICS } from '@tare/analysis';
import { type History, type HistoryQuery, historiesByModel, historyQuerySchema } from '@tare/answers';
import { formatNumber } from '@tare/schema';
import { useRequestContext } from 'hono/jsx-renderer';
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
  type View,
} from '../frame/mod.ts';
import { LINE_COLORS } from './parts/curves.tsx';
import { HistoryChart, LineTable } from './parts/history-chart.tsx';
import { apiUrl, FilterFields, pageQuery, UNLISTED_FILTERS } from './parts/sources.tsx';

export const historyPage = newRoutes();

const MODEL_LINES_PER_PAGE = 12;

const METRIC_CHOICES = METRIC_NAMES.map((name) => [name, METRICS[name].label] as const);
const LINE_CHOICES = [
  ['model', 'Model'],
  ['device', 'Device'],
] as const;

function HistoryFilters({ query }: { query?: HistoryQuery }): View {
  const { host, device } = useRequestContext().req.query();
  return (
    <Filters keep={[...UNLISTED_FILTERS, 'drivers']}>
      <Select label="Figure" name="metric" options={METRIC_CHOICES} />
      {!host && !device && <Select label="A line per" name="by" options={LINE_CHOICES} />}
      <FilterFields query={query} />
      <PeriodFields />
    </Filters>
  );
}

/** Says whether the lines are a model's, one card's, or some cards'. */
function subjectOf({ items }: History, { host }: HistoryQuery): string {
  const [{ model, device }] = items as [History['items'][number]];
  const cards = new Set(items.map((line) => line.device?.key)).size;
  if (!device) return model;
  if (cards === 1) return `card ${device.id}${device.host ? ` on ${device.host}` : ''} (${model})`;
  return `${cards} cards${host ? ` on ${host}` : ''} (${model})`;
}

function showHistory(c: SiteContext): Response | Promise<Response> {
  const { query: asked, notice } = pageQuery(c, historyQuerySchema);
  const isByDevice = asked.by === 'device' || asked.host !== undefined || asked.device !== undefined;
  const { drivers = 'joined', limit = isByDevice ? LINE_COLORS.length : MODEL_LINES_PER_PAGE } = asked;
  const query = { ...asked, drivers, limit };
  const answer = historiesByModel(c.var.store, query);
  const { label } = METRICS[answer.metric];
  const hint = isByDevice
    ? 'Every clean report.'
    : "Each day's mean and range, over the cards that were probed on it, whichever driver they had.";
  const isPartial = answer.next !== null || Boolean(query.cursor);
  return c.render(
    <>
      {notice}
      <HistoryFilters query={query} />
      {isPartial && (
        <Notice tone="warn">
          This page draws only {answer.items.length}
          {isByDevice && ` of ${formatNumber(answer.total)}`} lines. Narrow the filters, or turn the page.
        </Notice>
      )}
      {answer.models.map((history) => (
        <Panel title={`${label}: ${subjectOf(history, query)}`} hint={hint}>
          <HistoryChart history={history} name={answer.models.length > 1 ? history.items[0]?.model : undefined} />
          <LineTable history={history} />
        </Panel>
      ))}
      {answer.models.length === 0 && !isPartial && (
        <Panel title={label}>
          <p class="empty">No clean report holds this figure, within these filters and dates.</p>
        </Panel>
      )}
      <Pager page={{ items: answer.items, next: answer.next }} />
    </>,
    {
      title: 'History',
      lead: 'Any figure over time, with each change of driver, kernel or ECC marked.',
      actions: (
        <>
          <a class="button" href={apiUrl(c, 'history', query, { drivers, format: 'csv' })}>
            Export CSV
          </a>
          <a class="button" href={apiUrl(c, 'history', query, { drivers })}>
            JSON
          </a>
        </>
      ),
    },
  );
}

historyPage.get(
  '/history',
  keepingForm('History', () => <HistoryFilters />, showHistory),
);
