import { type CompareQuery, type CompareRow, compare, compareQuerySchema, pageOf, sideBySide } from '@tare/answers';
import { readCatalog } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  DateField,
  Filters,
  Kept,
  keepingForm,
  newRoutes,
  Pager,
  Panel,
  pathWith,
  Select,
  type SiteContext,
  type SiteEnv,
  type View,
} from '../frame/mod.ts';
import { CohortTable, DriverMatrix } from './parts/cohorts.tsx';
import { EffectsPanel } from './parts/effects.tsx';
import { SideBySidePanel } from './parts/side-by-side.tsx';
import { apiUrl, FilterFields, filterOf, pageQuery, UNLISTED_FILTERS } from './parts/sources.tsx';
import { Inventory, ModelCharts } from './parts/totals.tsx';
import { VendorsPanel } from './parts/vendors.tsx';

export const comparePage = newRoutes();

const ROWS_PER_PAGE = 40;

const GROUPINGS = [
  ['model', 'Model'],
  ['driver', 'Driver'],
  ['vendor', 'Vendor'],
  ['api', 'API'],
] as const;

/** The table at the top of each grouping, which "Export CSV" gives. */
const MAIN_TABLES = { model: 'cohorts', driver: 'effects', api: 'effects', vendor: 'models' } as const;

function CompareFilters({ query }: { query?: CompareQuery }): View {
  const { store } = useRequestContext<SiteEnv>().var;
  const isByVendor = query?.by === 'vendor';
  const moreVendors =
    isByVendor && query.catalog === 'on' ? readCatalog(store).cards.flatMap(({ vendor }) => vendor ?? []) : [];
  return (
    <Filters keep={[...UNLISTED_FILTERS, ...(isByVendor ? ['catalog'] : []), 'size', 'sort', 'pick', 'baseline']}>
      <Select label="Group by" name="by" options={GROUPINGS} />
      <FilterFields query={query} moreVendors={moreVendors} />
      <Select label="Runs" name="runs" blank="Clean" options={[['all', 'All']]} />
      <DateField label="As of" name="asOf" />
    </Filters>
  );
}

function cardsUrl(c: SiteContext, query: CompareQuery, { id, model, api, source }: CompareRow): string {
  const { asOf, runs } = c.req.query();
  return pathWith('/devices', { ...filterOf(c, query), model, api, source, asOf, runs, cohort: id });
}

function showComparison(c: SiteContext): Response | Promise<Response> {
  const { query: asked, notice } = pageQuery(c, compareQuerySchema);
  // With no fleet, the reference results alone would show one vendor.
  const hasNoFleet = !c.req.query('source') && asked.source?.join() === 'reference';
  const query = {
    ...asked,
    catalog: asked.catalog ?? (hasNoFleet && asked.by === 'vendor' ? ('on' as const) : undefined),
  };
  const whole = { ...query, pick: undefined, baseline: undefined, table: undefined, cursor: 0, limit: Infinity };
  const comparison = compare(c.var.store, whole);
  const { by, groups, items } = comparison;
  const page = pageOf(items, query, ROWS_PER_PAGE);
  const picks = query.pick ?? [];
  // Unticking the baseline leaves it in the address.
  const baseline = picks.find((pick) => pick === query.baseline);
  const side = sideBySide(c.var.store, { ...query, baseline }, items);
  const models = new Set(page.items.map(({ model }) => model));
  const asOf = c.req.query('asOf');
  const dataUrl = (more: Parameters<typeof pathWith>[1]): string =>
    apiUrl(c, 'compare', query, { pick: null, baseline: null, table: null, catalog: query.catalog, ...more });
  const csvUrl = (table: string): string => dataUrl({ format: 'csv', table });
  const sidePanel = (
    <SideBySidePanel
      answer={side}
      query={query}
      cards={groups.reduce((sum, { devices }) => sum + devices, 0)}
      csvUrl={dataUrl({ format: 'csv', table: 'picks', pick: picks, baseline })}
    />
  );
  return c.render(
    <>
      {notice}
      <CompareFilters query={query} />
      {picks.length > 0 && sidePanel}
      {by === 'model' && <ModelCharts groups={groups} rows={page.items} csvUrl={csvUrl('groups')} />}
      {(by === 'driver' || by === 'api') && <EffectsPanel factor={by} comparison={comparison} />}
      {by === 'vendor' && <VendorsPanel marks={comparison.models} hasCatalog={query.catalog === 'on'} />}
      <form method="get" autocomplete="off">
        <Kept except={['pick']} />
        {picks
          .filter((id) => !page.items.some((row) => row.id === id))
          .map((id) => (
            <input type="hidden" name="pick" value={id} />
          ))}
        <Panel
          title="Cohorts"
          hint="Like with like: one model, API, driver, system, ECC and partition a row, and cards with a display apart. Figures are medians of the cards' latest values, and spread is highest less lowest."
          actions={
            items.length > 0 && (
              <>
                {by !== 'model' && (
                  <a class="button" href={csvUrl('cohorts')}>
                    Cohorts as CSV
                  </a>
                )}
                <button type="submit">Compare the ticked</button>
              </>
            )
          }
        >
          <CohortTable
            rows={page.items}
            picked={picks}
            grouped={by !== 'model' && !query.sort}
            cardsUrl={(row) => cardsUrl(c, query, row)}
          />
          <Pager page={page} />
        </Panel>
      </form>
      {picks.length === 0 && sidePanel}
      {by !== 'model' && <Inventory comparison={comparison} csvUrl={csvUrl('groups')} />}
      {by === 'model' && items.length > 0 && (
        <Panel
          title="Model × driver"
          hint="Usable memory of the models above, against the best in each row. These are like cards, not the same ones: group by driver for each card against itself."
        >
          <DriverMatrix rows={items.filter(({ model }) => models.has(model))} />
        </Panel>
      )}
    </>,
    {
      title: 'Compare',
      lead: asOf ? `The fleet as it was on ${asOf}.` : 'What each kind of card gives a program.',
      simulated: side.columns.some(({ source }) => source === 'simulated'),
      actions: (
        <>
          <a class="button" href={csvUrl(MAIN_TABLES[by])}>
            Export CSV
          </a>
          <a class="button" href={dataUrl({})}>
            JSON
          </a>
          <a class="button" href={pathWith('/api/v1/export', { ...filterOf(c, query), until: asOf || null })}>
            Export reports
          </a>
        </>
      ),
    },
  );
}

comparePage.get(
  '/compare',
  keepingForm('Compare', () => <CompareFilters />, showComparison),
);
