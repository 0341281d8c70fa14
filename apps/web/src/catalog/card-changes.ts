// What the form on a card's page does.
import {
  asInputShows,
  CARD_FIELDS,
  type CardFields,
  ChangedMeanwhileError,
  describeQuote,
  fieldsOfCard,
  removeCardEntry,
  replaceCardEntry,
  requireCard,
  saveCardForm,
} from '@tare/answers';
import { InputError } from '@tare/schema';
import { readCatalog } from '@tare/store';
import { type FormFields, formHandler, limitForm, newRoutes, type SiteContext } from '../frame/mod.ts';
import { requireCardId } from './card-page.tsx';
import { cardPath } from './list-page.tsx';

export const cardChangeRoutes = newRoutes();

const cardPage = (c: SiteContext): string => cardPath(c.req.param('id') ?? '');

/** The fields as the form showed them. A script's post does not say. */
function shownFields(fields: FormFields): CardFields | undefined {
  if (fields['shown-quote'] === undefined) return undefined;
  return Object.fromEntries(CARD_FIELDS.map((field) => [field, fields[`shown-${field}`]]));
}

cardChangeRoutes.post(
  '/catalog/:id',
  limitForm,
  formHandler({ page: cardPage }, (c, { fields }, back) => {
    const { store } = c.var;
    const id = requireCardId(c);
    // Any other body would pass for a form with every field emptied.
    if (!CARD_FIELDS.some((field) => field in fields)) throw new InputError("the request is not a card's form");
    const shown = shownFields(fields);
    if (shown) saveCardForm(store, id, fields, shown);
    else replaceCardEntry(store, id, fields);
    return { page: `${back}#yours`, lines: [`Saved. ${describeQuote(requireCard(readCatalog(store), id))}`] };
  }),
);

cardChangeRoutes.post(
  '/catalog/:id/remove',
  limitForm,
  formHandler({ page: cardPage }, (c, { fields }) => {
    const { store } = c.var;
    const id = requireCardId(c);
    const stored = fieldsOfCard(store, id, fields.currency);
    const shown = shownFields(fields);
    const changed = shown && CARD_FIELDS.find((field) => shown[field] !== asInputShows(stored[field]));
    if (changed) {
      throw new ChangedMeanwhileError(
        changed,
        'this card changed while the form was open. Look it over, and try again',
      );
    }
    const { name, origin } = removeCardEntry(store, id);
    if (origin === 'team') {
      const undo = { action: '/team-cards', fields: { ...stored, back: '/team-cards' } };
      return { page: '/catalog', lines: [`Removed ${name}.`], undo };
    }
    // The undo is the card's own form, as if filled in from empty, so it too replaces nothing newer.
    const shownEmpty = Object.fromEntries(CARD_FIELDS.map((field) => [`shown-${field}`, '']));
    const undo = { action: cardPath(id), fields: { ...stored, ...shownEmpty } };
    return { page: cardPath(id), lines: [`${name} is as it ships again, without your changes.`], undo };
  }),
);
