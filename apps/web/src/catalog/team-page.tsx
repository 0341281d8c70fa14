import {
  formatCardFigure,
  formatMoney,
  formatPriceAmount,
  quotesVersion,
  type UnmatchedDevice,
  unmatchedDevices,
  writeCardsCsv,
} from '@tare/answers';
import type { Card } from '@tare/catalog';
import { formatBytes, formatNumber } from '@tare/schema';
import { readCatalog } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  ActionButton,
  AdminForm,
  type Column,
  Field,
  Input,
  newRoutes,
  Panel,
  pathWith,
  type SiteContext,
  type SiteEnv,
  Table,
  useRefusal,
  type View,
} from '../frame/mod.ts';
import { CardInputs } from './card-form.tsx';
import { CurrencyForm } from './currency-form.tsx';
import { FileInput } from './file-input.tsx';
import { CatalogLink } from './list-page.tsx';
import { CardNames, QuoteForm } from './quote-form.tsx';

export const teamRoutes = newRoutes();

const UNMATCHED_SHOWN = 50;

function Assign({ name }: { name: string }): View {
  return (
    <AdminForm action="/team-cards/names" purpose="name it" subject={{ device: name }} class="actions">
      <Input name="card" list="card-names" aria-label={`The card that ${name} is`} required />
      <button type="submit">It is this card</button>
      <a href={`${pathWith('/team-cards', { name })}#add`}>Add as a new card</a>
    </AdminForm>
  );
}

function Unmatched({ devices }: { devices: UnmatchedDevice[] }): View {
  return (
    <Panel
      title="Devices that match no card"
      hint="They work everywhere under their own names, with no advertised size."
    >
      <Table
        caption="Unmatched devices"
        rows={devices.slice(0, UNMATCHED_SHOWN)}
        columns={[
          { head: 'Name', cell: ({ name }) => <span class="wordy">{name}</span> },
          { head: 'Total', numeric: true, cell: ({ totalBytes }) => formatBytes(totalBytes) },
          { head: 'Devices', numeric: true, cell: (device) => formatNumber(device.devices) },
          { head: 'Card', cell: ({ name }) => <Assign name={name} /> },
        ]}
      />
      <CardNames id="card-names" />
    </Panel>
  );
}

function Quote({ card: { quote, price } }: { card: Card }): View {
  return (
    <>
      {quote && formatMoney(quote)}
      {quote && price && quote.currency !== price.currency && <small>counts as {formatPriceAmount(price)}</small>}
    </>
  );
}

function Entries({ cards, seen }: { cards: Card[]; seen: string }): View {
  const { admin } = useRequestContext<SiteEnv>().var;
  const removal: Column<Card> = {
    head: 'Change',
    cell: ({ id, name, quote }) =>
      quote && (
        <ActionButton action="/quotes/remove" fields={{ card: id, seen }} label={`Remove the quote for ${name}`}>
          Remove the quote
        </ActionButton>
      ),
  };
  return (
    <Panel
      title="Your cards, names and quotes"
      hint="Open a card to correct its figures."
      actions={<a href="/team-cards.csv">Download as CSV</a>}
    >
      <Table
        caption="Your entries"
        empty="Your team has entered nothing yet."
        rows={cards.filter(({ origin }) => origin !== 'built-in')}
        columns={[
          { head: 'Card', cell: (card) => <CatalogLink card={card} /> },
          { head: 'Advertised', numeric: true, cell: (card) => formatCardFigure(card, 'advertisedBytes') },
          { head: 'Quote', numeric: true, cell: (card) => <Quote card={card} /> },
          { head: 'Note', cell: ({ quoteNote }) => quoteNote },
          { head: 'Other names', cell: ({ aliases }) => aliases.join(', ') },
          ...(admin ? [removal] : []),
        ]}
      />
    </Panel>
  );
}

function AddCard(): View {
  const name = useRequestContext().req.query('name');
  const currency = useRefusal('/team-cards')?.fields.currency;
  return (
    <Panel title="Add a card" hint="It needs a name and its memory.">
      <AdminForm action="/team-cards" purpose="add a card" class="stack">
        <CardInputs values={{ name, currency }} />
        <div class="actions">
          <button type="submit" class="primary">
            Add the card
          </button>
        </div>
      </AdminForm>
    </Panel>
  );
}

function showTeam(c: SiteContext): Response | Promise<Response> {
  const { store } = c.var;
  const unmatched = unmatchedDevices(store);
  return c.render(
    <>
      <QuoteForm />
      <Entries cards={readCatalog(store).cards} seen={quotesVersion(store)} />
      <CurrencyForm />
      {unmatched.length > 0 && <Unmatched devices={unmatched} />}
      <div class="columns wide-first" id="add">
        <AddCard />
        <Panel title="Load a CSV file" hint="Every row is stored, or none. An empty cell leaves what is there.">
          <pre>
            {`card,memory,quote (${readCatalog(store).currencies.team.code}),note\nRTX 4090,,1850,until March\nA100 PCIe,80,11900,\nAcme X1,48,2400,a new card`}
          </pre>
          <AdminForm action="/team-cards/csv" purpose="load a file" enctype="multipart/form-data" class="stack">
            <Field label="CSV file">
              <FileInput command="tare catalog import FILE" required />
            </Field>
            <div class="actions">
              <button type="submit">Load</button>
            </div>
          </AdminForm>
        </Panel>
      </div>
    </>,
    { title: 'Your cards and quotes', section: '/catalog' },
  );
}

teamRoutes.get('/team-cards', showTeam);

teamRoutes.get('/team-cards.csv', (c) => {
  c.header('Content-Disposition', 'attachment; filename="team-cards.csv"');
  return c.body(writeCardsCsv(c.var.store), 200, { 'Content-Type': 'text/csv; charset=utf-8' });
});
