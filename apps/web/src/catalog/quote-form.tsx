import {
  describeQuote,
  enterQuote,
  fieldsOfCard,
  quotesVersion,
  removeQuote,
  requireCard,
  WhichCardError,
} from '@tare/answers';
import type { Card } from '@tare/catalog';
import { readCatalog } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  AdminForm,
  Field,
  formHandler,
  Input,
  limitForm,
  newRoutes,
  Panel,
  type SiteEnv,
  useRefusal,
  type View,
} from '../frame/mod.ts';

export const quoteRoutes = newRoutes();

const CHOICES_SHOWN = 12;

/** What a field with this `list` suggests as one types: `first`, then every other card. */
export function CardNames({ id, first = [] }: { id: string; first?: Pick<Card, 'name'>[] }): View {
  const { cards } = readCatalog(useRequestContext<SiteEnv>().var.store);
  const names = new Set(cards.map(({ name }) => name));
  const known = first.map(({ name }) => name).filter((name) => names.has(name));
  return (
    <datalist id={id}>
      {[...new Set([...known, ...names])].map((name) => (
        <option value={name} />
      ))}
    </datalist>
  );
}

function Choices({ cards }: { cards: Card[] }): View {
  return (
    <fieldset class="actions">
      <legend>Set the price of</legend>
      {cards.slice(0, CHOICES_SHOWN).map(({ id, name }) => (
        <button type="submit" name="chosen" value={id}>
          {name}
        </button>
      ))}
    </fieldset>
  );
}

/** `cards` are suggested first. Any card may be named. */
export function QuoteForm({ cards }: { cards?: Pick<Card, 'name'>[] }): View {
  const c = useRequestContext<SiteEnv>();
  const { error, fields: typed } = useRefusal('/quotes') ?? {};
  // The label must stay true to a number that was typed before the team's currency changed.
  const currency = typed?.currency || readCatalog(c.var.store).currencies.team.code;
  return (
    <div class="no-print" id="quote">
      <Panel
        title="Enter a quote"
        hint="Your quote replaces the published price everywhere."
        actions={!c.req.path.startsWith('/team-cards') && <a href="/team-cards">All quotes, and your currency</a>}
      >
        <AdminForm action="/quotes" purpose="enter prices" seen={quotesVersion(c.var.store)} class="stack">
          <input type="hidden" name="currency" value={currency} />
          <div class="inline-fields">
            <Field label="Card">
              <Input
                name="card"
                list="quote-cards"
                placeholder="Type its name, such as H200 NVL"
                autocomplete="off"
                required
              />
            </Field>
            <Field label={`Price for one card (${currency})`}>
              <Input name="quote" autocomplete="off" required />
            </Field>
            <Field label="Note">
              <Input name="note" placeholder="Vendor, valid until" />
            </Field>
            <button type="submit" class="primary">
              Set the price
            </button>
          </div>
          {error instanceof WhichCardError && <Choices cards={error.choices} />}
          <CardNames id="quote-cards" first={cards} />
        </AdminForm>
      </Panel>
    </div>
  );
}

quoteRoutes.get('/quotes', (c) => c.redirect('/team-cards#quote'));

quoteRoutes.post(
  '/quotes',
  limitForm,
  formHandler({ page: '/team-cards' }, (c, { fields }, back) => {
    // The choice takes the place of the name, so that a form which is refused again does not ask again.
    fields.card = fields.chosen ?? fields.card;
    const { card = '', quote = '', note, currency, seen } = fields;
    const quoted = enterQuote(c.var.store, card, quote, { note, bareCurrency: currency || undefined, seen });
    return { page: `${back}#quote`, lines: [describeQuote(quoted)] };
  }),
);

quoteRoutes.post(
  '/quotes/remove',
  limitForm,
  formHandler({ page: '/team-cards' }, (c, { fields: { card = '', seen } }, back) => {
    const { store } = c.var;
    const { id } = requireCard(readCatalog(store), card);
    const { quote, note, currency } = fieldsOfCard(store, id);
    const unquoted = removeQuote(store, id, { seen });
    const undo = { action: '/quotes', fields: { card: id, quote, note, currency, seen: quotesVersion(store) } };
    return { page: `${back}#quote`, lines: [describeQuote(unquoted)], undo };
  }),
);
