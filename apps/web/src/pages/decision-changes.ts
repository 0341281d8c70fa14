// What the forms on the pages of a host and a card do.
import { type Label, labelHost, parseLabel, retire } from '@tare/answers';
import { cancelRequest, requestProbe } from '@tare/store';
import { type Confirmation, formHandler, limitForm, newRoutes, paths, type SiteContext } from '../frame/mod.ts';

export const decisionChangeRoutes = newRoutes();

const hostOf = (c: SiteContext): string => c.req.param('name') ?? '';
const hostPage = (c: SiteContext): string => paths.host(hostOf(c));
const devicePage = (c: SiteContext): string => paths.device(encodeURIComponent(c.req.param('key') ?? ''));

function confirmRetirement(subject: string, page: string, isRetired: boolean): Confirmation {
  if (!isRetired) return { lines: [`${subject} counts in today's fleet again.`] };
  const undo = { action: `${page}/retire`, fields: { undo: 'yes' } };
  return { lines: [`${subject} is out of today's fleet. Its history stays.`], undo };
}

decisionChangeRoutes.post(
  '/hosts/:name/retire',
  limitForm,
  formHandler({ page: hostPage }, (c, { fields }) => {
    const { retired } = retire(c.var.store, { host: hostOf(c), undo: Boolean(fields.undo) });
    return confirmRetirement(hostOf(c), hostPage(c), retired);
  }),
);

decisionChangeRoutes.post(
  '/devices/:key/retire',
  limitForm,
  formHandler({ page: devicePage }, (c, { fields }) => {
    const { retired } = retire(c.var.store, { device: c.req.param('key'), undo: Boolean(fields.undo) });
    return confirmRetirement('This card', devicePage(c), retired);
  }),
);

function parseLabelLines(text: string): Label[] {
  return text
    .split('\n')
    .filter((line) => line.trim() !== '')
    .map(parseLabel);
}

decisionChangeRoutes.post(
  '/hosts/:name/labels',
  limitForm,
  // The page's form gives the lines that it showed in `seen`. A script may give only their keys, in `shown`.
  formHandler({ page: hostPage, field: 'labels' }, (c, { fields: { labels = '', seen = '', shown = '' } }) => {
    const typed = new Map(parseLabelLines(labels));
    const before = new Map(parseLabelLines(seen));
    // Only what the user changed is written, so a label that was added or changed meanwhile stays.
    const removedKeys = [...before.keys(), ...shown.split(' ')].filter((key) => key !== '' && !typed.has(key));
    const removals = removedKeys.map((key): Label => [key, '']);
    const changes = [...typed].filter(([key, value]) => before.get(key) !== value);
    labelHost(c.var.store, hostOf(c), [...removals, ...changes]);
    return { lines: ['Saved the labels.'] };
  }),
);

decisionChangeRoutes.post(
  '/hosts/:name/probe',
  limitForm,
  formHandler({ page: hostPage }, (c) => {
    requestProbe(c.var.store, hostOf(c));
    return { lines: [`Asked ${hostOf(c)} to probe its cards.`] };
  }),
);

decisionChangeRoutes.post(
  '/hosts/:name/probe/cancel',
  limitForm,
  formHandler({ page: hostPage }, (c) => {
    const wasWaiting = cancelRequest(c.var.store, hostOf(c));
    return { lines: [wasWaiting ? 'The request is withdrawn.' : 'No request was waiting any more.'] };
  }),
);
