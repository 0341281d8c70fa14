import {
  catalogQuerySchema,
  formatCardFigure,
  formatFp64,
  formatPriceAmount,
  formatTeraflops,
  type ListedCard,
  listCards,
  parseQuery,
  priceLabel,
  unmatchedDevices,
  usableLines,
} from '@tare/answers';
import { nearCards, SEGMENTS } from '@tare/catalog';
import { API_LABELS, formatNumber } from '@tare/schema';
import { readCatalog } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  Badge,
  BasisBadge,
  type Column,
  Field,
  Filters,
  keepingForm,
  NoMatch,
  Notice,
  newRoutes,
  Pager,
  Panel,
  queryOf,
  Select,
  type SiteContext,
  type SiteEnv,
  Table,
  type View,
} from '../frame/mod.ts';

export const listRoutes = newRoutes();

const NEAR_SHOWN = 6;

export function CatalogLink({ card }: { card: Pick<ListedCard, 'id' | 'name'> }): View {
  return <a href={cardPath(card.id)}>{card.name}</a>;
}

export function cardPath(id: string): string {
  return `/catalog/${encodeURIComponent(id)}`;
}

function Usable({ card }: { card: ListedCard }): View {
  const [usable] = usableLines(card);
  return (
    <>
      <span class={card.estimate ? 'estimate' : undefined}>{usable?.text}</span>
      <small>{usable?.api}</small>
    </>
  );
}

const COLUMNS: Column<ListedCard>[] = [
  {
    head: 'Card',
    sort: 'name',
    cell: (card) => (
      <span class="wordy">
        <CatalogLink card={card} />{' '}
        {card.origin !== 'built-in' && <Badge tone="info">{card.origin === 'team' ? 'yours' : 'edited'}</Badge>}
        <small>{card.segment}</small>
      </span>
    ),
  },
  {
    head: 'Advertised',
    sort: 'memory',
    numeric: true,
    cell: (card) => (
      <>
        {formatCardFigure(card, 'advertisedBytes')}
        <small>{card.memoryType}</small>
      </>
    ),
  },
  { head: 'Usable', sort: 'usable', numeric: true, cell: (card) => <Usable card={card} /> },
  { head: 'Basis', cell: (card) => <BasisBadge basis={card.measured[0]?.source ?? 'estimated'} /> },
  {
    head: 'Bandwidth',
    sort: 'bandwidth',
    numeric: true,
    cell: (card) => formatCardFigure(card, 'bandwidthBytesPerSecond'),
  },
  { head: 'FP64', sort: 'fp64', numeric: true, cell: formatFp64 },
  { head: 'Matrix', sort: 'matrix', numeric: true, cell: (card) => formatTeraflops(card.matrix16FlopsPerSecond) },
  { head: 'Power', sort: 'power', numeric: true, cell: (card) => formatCardFigure(card, 'powerWatts') },
  {
    head: 'Price',
    sort: 'price',
    numeric: true,
    cell: ({ price }) => (
      <>
        {price ? formatPriceAmount(price) : 'unknown'}
        <small>{price && priceLabel(price)}</small>
      </>
    ),
  },
];

function CatalogFilters(): View {
  const {
    req,
    var: { store },
  } = useRequestContext<SiteEnv>();
  const vendors = new Set(readCatalog(store).cards.flatMap(({ vendor }) => vendor ?? []));
  return (
    <Filters keep={['sort']}>
      <Field label="Search">
        <input type="search" name="search" value={req.query('search')} placeholder="RTX 4090, DGX Spark, Mac" />
      </Field>
      <Select label="Vendor" name="vendor" blank="All" options={[...vendors]} />
      <Select label="Segment" name="segment" blank="All" options={SEGMENTS} />
      <Select label="API" name="api" blank="The usual one" options={Object.entries(API_LABELS)} />
    </Filters>
  );
}

function showCatalog(c: SiteContext): Response | Promise<Response> {
  const query = parseQuery(catalogQuerySchema, queryOf(c));
  const page = listCards(c.var.store, query);
  const unmatched = unmatchedDevices(c.var.store).length;
  const near =
    page.total === 0 && query.search ? nearCards(readCatalog(c.var.store), query.search).slice(0, NEAR_SHOWN) : [];
  return c.render(
    <>
      {unmatched > 0 && (
        <Notice>
          Device names in your reports that match no card: {formatNumber(unmatched)}.{' '}
          <a href="/team-cards">Say which cards they are</a>.
        </Notice>
      )}
      <CatalogFilters />
      <Panel
        title={`${formatNumber(page.total)} ${page.total === 1 ? 'card' : 'cards'}`}
        hint="Rates and power are as advertised, and Matrix is dense BF16 or FP16. A card's page has each figure's source, and how its range was estimated."
      >
        <Table
          caption="Cards"
          columns={COLUMNS}
          rows={page.items}
          empty={<NoMatch noun="card" whenUnfiltered="The catalogue is empty." />}
        />
        {near.length > 0 && (
          <p class="actions">
            Nearest by name:
            {near.map((card) => (
              <CatalogLink card={card} />
            ))}
          </p>
        )}
        <Pager page={page} />
      </Panel>
    </>,
    {
      title: 'Catalogue',
      lead: 'Cards that you can buy, with usable memory as measured or, where nobody has, as an estimated range.',
      actions: (
        <a class="button" href="/team-cards">
          Add cards and quotes
        </a>
      ),
    },
  );
}

listRoutes.get(
  '/catalog',
  keepingForm('Catalogue', () => <CatalogFilters />, showCatalog),
);
