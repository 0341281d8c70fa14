// What the forms on the page of the team's cards do.
import {
  addCard,
  assignName,
  ChangedMeanwhileError,
  describeQuote,
  loadCardsCsv,
  loadSummary,
  parseCardForm,
  requireCard,
  setTeamCurrency,
  teamCurrency,
} from '@tare/answers';
import { InputError } from '@tare/schema';
import { readCatalog } from '@tare/store';
import { type FormOptions, formHandler, limitForm, newRoutes } from '../frame/mod.ts';
import { cardPath } from './list-page.tsx';
import { limitUpload } from './uploads.ts';

export const teamChangeRoutes = newRoutes();

const TEAM_PAGE: FormOptions = { page: '/team-cards', answersScriptsWithPage: true };

teamChangeRoutes.post(
  '/team-cards',
  limitForm,
  formHandler(TEAM_PAGE, ({ var: { store } }, { fields }) => {
    const id = addCard(store, parseCardForm(store, fields));
    const card = requireCard(readCatalog(store), id);
    const lines = [`Added ${card.name}.`];
    if (card.quote) lines.push(describeQuote(card));
    return { page: '/team-cards', lines, link: { href: cardPath(id), text: 'Open its page' } };
  }),
);

teamChangeRoutes.post(
  '/team-cards/names',
  limitForm,
  formHandler({ ...TEAM_PAGE, field: 'card' }, ({ var: { store } }, { fields: { device = '', card = '' } }) => {
    return { lines: [`${device} now counts as ${assignName(store, device, card).name}.`] };
  }),
);

teamChangeRoutes.post(
  '/team-cards/csv',
  limitUpload,
  formHandler({ ...TEAM_PAGE, field: 'file' }, ({ var: { store } }, { files: [file] }) => {
    if (!file) throw new InputError('choose a file');
    return { lines: loadSummary(loadCardsCsv(store, file.bytes)) };
  }),
);

teamChangeRoutes.post(
  '/team-cards/currency',
  limitForm,
  formHandler({ ...TEAM_PAGE, field: 'rate' }, ({ var: { store } }, { fields: { rate = '', date, seen } }, back) => {
    const stored = teamCurrency(store);
    if (seen !== undefined && seen !== stored.rate) {
      const now = stored.rateDate === null ? stored.code : stored.rate;
      const message = `the currency became "${now}" while this form was open. Send it again to replace that`;
      throw new ChangedMeanwhileError('rate', message);
    }
    const { code } = setTeamCurrency(store, rate, date || undefined);
    return { page: `${back}#currency`, lines: [`Saved. The currency is ${code}.`] };
  }),
);
