import type { SetupChoice } from '@tare/analysis';
import {
  cardQuerySchema,
  describeCard,
  FIGURES_CAUTION,
  type ListedCard,
  parseQuery,
  sourcedFigures,
  usableLines,
} from '@tare/answers';
import type { FigureSource } from '@tare/catalog';
import { readCatalog } from '@tare/store';
import { HTTPException } from 'hono/http-exception';
import {
  type BarRow,
  BasisBadge,
  Chart,
  newRoutes,
  Panel,
  pathWith,
  queryOf,
  type SiteContext,
  Table,
  type View,
} from '../frame/mod.ts';
import { EstimateDetails, GatheredFigures } from './card-estimate.tsx';
import { CardForm } from './card-form.tsx';
import { CardImports } from './card-imports.tsx';

export const cardRoutes = newRoutes();

function Source({ source }: { source: FigureSource | undefined }): View {
  return <span class="wordy">{source?.url ? <a href={source.url}>{source.title}</a> : source?.title}</span>;
}

function barsOf(card: ListedCard): BarRow[] {
  const { estimate, measured, advertisedBytes } = card;
  const estimated = estimate && [
    { name: 'At least, estimated', from: 0, to: estimate.lowBytes, color: 'slate' as const, estimated: true },
    { name: 'Range', from: estimate.lowBytes, to: estimate.highBytes, color: 'amber' as const, estimated: true },
  ];
  return usableLines(card).map(({ text, api, basis }, index) => ({
    label: api,
    detail: basis,
    note: text,
    segments: estimated ?? [{ name: 'Usable', from: 0, to: measured[index]?.lowBytes ?? 0, color: 'blue' }],
    marker: { name: 'Advertised', at: advertisedBytes },
  }));
}

function Usable({ card, query }: { card: ListedCard; query: SetupChoice }): View {
  const { estimate, measured } = card;
  const source = [...new Set(measured.map((usable) => usable.source))].join(',');
  return (
    <Panel
      title="Usable memory"
      hint={estimate ? 'Nobody here has measured this card.' : 'The latest clean report of each card.'}
      actions={
        estimate ? (
          <BasisBadge basis="estimated" />
        ) : (
          <a href={pathWith('/compare', { model: card.name, source })}>Compare</a>
        )
      }
    >
      <Chart label="Usable against advertised memory" spec={{ kind: 'bars', unit: 'bytes', rows: barsOf(card) }} />
      {estimate && <EstimateDetails estimate={estimate} query={query} />}
    </Panel>
  );
}

function Figures({ card }: { card: ListedCard }): View {
  return (
    <Panel title="Figures and their sources" hint={FIGURES_CAUTION}>
      <Table
        caption="Figures"
        rows={sourcedFigures(card)}
        columns={[
          { head: 'Figure', cell: ({ label }) => label },
          { head: 'Value', cell: ({ text }) => text },
          { head: 'Source', cell: ({ source }) => <Source source={source} /> },
        ]}
      />
    </Panel>
  );
}

export function requireCardId(c: SiteContext): string {
  const id = c.req.param('id') ?? '';
  if (readCatalog(c.var.store).byId.has(id)) return id;
  throw new HTTPException(404, { message: `no card has the id ${JSON.stringify(id)}` });
}

function showCard(c: SiteContext): Response | Promise<Response> {
  const query = parseQuery(cardQuerySchema, queryOf(c));
  const card = describeCard(c.var.store, requireCardId(c), query.api, query);
  return c.render(
    <>
      <Usable card={card} query={query} />
      <Figures card={card} />
      <CardImports store={c.var.store} cardId={card.id} />
      {card.gathered.length > 0 && <GatheredFigures figures={card.gathered} />}
      <CardForm card={card} />
    </>,
    {
      title: card.name,
      section: '/catalog',
      lead: card.aliases.length > 0 && `Also called ${card.aliases.join(', ')}`,
    },
  );
}

cardRoutes.get('/catalog/:id', showCard);
