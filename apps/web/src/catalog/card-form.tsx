import {
  asInputShows,
  CARD_FIELDS,
  type CardField,
  type CardFields,
  ChangedMeanwhileError,
  fieldsOfCard,
  formatCardFields,
} from '@tare/answers';
import { buildCatalog, type Card, SEGMENTS } from '@tare/catalog';
import { readCatalog } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  AdminForm,
  Field,
  HiddenFields,
  Input,
  Panel,
  Select,
  type SiteEnv,
  useRefusal,
  type View,
} from '../frame/mod.ts';
import { cardPath } from './list-page.tsx';

const BUILT_IN = buildCatalog();

const INPUTS: [field: CardField, label: string][] = [
  ['name', 'Name'],
  ['quote', 'Your quote'],
  ['note', 'Note on the quote'],
  ['memory', 'Memory (GB on the box)'],
  ['memoryType', 'Memory type'],
  ['bandwidth', 'Bandwidth (GB/s)'],
  ['power', 'Power (W)'],
  ['launchPrice', 'Published price (USD)'],
  ['vendor', 'Maker of the chip'],
];

interface CardInputsProps {
  values: CardFields & { currency?: string };
  /** What an empty field stands for. */
  builtIn?: CardFields;
}

export function CardInputs({ values, builtIn = {} }: CardInputsProps): View {
  const currency = values.currency || readCatalog(useRequestContext<SiteEnv>().var.store).currencies.team.code;
  return (
    <>
      <input type="hidden" name="currency" value={currency} />
      <div class="fields">
        {INPUTS.map(([field, label]) => (
          <Field label={field === 'quote' ? `${label} (${currency})` : label}>
            <Input name={field} value={asInputShows(values[field])} placeholder={builtIn[field]} maxlength={512} />
          </Field>
        ))}
        <Select
          label="Segment"
          name="segment"
          value={values.segment ?? ''}
          blank={builtIn.segment ?? ''}
          options={SEGMENTS}
        />
      </div>
      <Field label="Other names" hint="Devices that go by these names count as this card. Put | between them.">
        <Input name="aliases" value={values.aliases} />
      </Field>
    </>
  );
}

export function CardForm({ card }: { card: Card }): View {
  const builtIn = BUILT_IN.byId.get(card.id);
  const { error, fields: typed } = useRefusal(cardPath(card.id)) ?? {};
  const stored = fieldsOfCard(useRequestContext<SiteEnv>().var.store, card.id, typed?.currency);
  const shownValue = (field: CardField): string => {
    // Once the form has said what changed meanwhile, saving again replaces it.
    const hasToldOfChange = error instanceof ChangedMeanwhileError && error.field === field;
    const shownBefore = hasToldOfChange ? undefined : typed?.[`shown-${field}`];
    return shownBefore ?? asInputShows(stored[field]);
  };
  const shown = Object.fromEntries(CARD_FIELDS.map((field) => [`shown-${field}`, shownValue(field)]));
  return (
    <div id="yours">
      <Panel title="Your quote and corrections" hint={builtIn && 'An empty field keeps the built-in figure.'}>
        <AdminForm action={cardPath(card.id)} purpose="enter a quote or a correction" class="stack no-print">
          <HiddenFields fields={shown} />
          <CardInputs values={stored} builtIn={builtIn && formatCardFields(builtIn)} />
          <div class="actions">
            <button type="submit" class="primary">
              Save
            </button>
            {card.origin !== 'built-in' && (
              <button type="submit" formaction={`${cardPath(card.id)}/remove`}>
                {builtIn ? 'Undo all your changes' : 'Remove this card'}
              </button>
            )}
          </div>
        </AdminForm>
      </Panel>
    </div>
  );
}
