// The site's forms as a browser without scripts sends them, and as scripts post to their routes.
import { acknowledge, enterQuote, findProblems, labelHost, listQuotes, setTeamCurrency } from '@tare/answers';
import { listWorkloads, readCatalog, readCurrencies, readLabels, readWorkload } from '@tare/store';
import { createApp } from '@tare/web';
import { expect, test } from 'vitest';
import { formLab, saveGrid } from './support/form-lab.ts';
import { recordingLog } from './support/log.ts';
import { ADMIN_TOKEN } from './support/site.ts';

const ENTITIES = { '&amp;': '&', '&quot;': '"', '&lt;': '<', '&gt;': '>', '&#39;': "'" };
const decoded = (html: string) => html.replace(/&(amp|quot|lt|gt|#39);/g, (entity) => ENTITIES[entity]);

/** The fields that the first form with this action would send. */
function fieldsIn(html: string, action: string): Record<string, string> {
  const start = html.indexOf(` action="${action}"`);
  expect(start, `a form for ${action}`).toBeGreaterThan(0);
  const form = html.slice(start, html.indexOf('</form>', start));
  const inputs = form.matchAll(/<input(?![^>]*checkbox)[^>]* name="([^"]+)"[^>]* value="([^"]*)"/g);
  return Object.fromEntries([...inputs].map(([, name, value]) => [name, decoded(value)]));
}

const markedField = (html: string) => /name="(\w+)"[^>]*aria-invalid="true"/.exec(html)?.[1];

async function signedInLab() {
  const store = formLab();
  const app = createApp({ store, adminToken: ADMIN_TOKEN, log: recordingLog() });
  const login = await app.request('/login', { method: 'POST', body: new URLSearchParams({ token: ADMIN_TOKEN }) });
  const headers = { Cookie: login.headers.get('Set-Cookie').split(';')[0] };
  const get = async (path: string) => (await app.request(path, { headers })).text();
  const post = (action: string, fields: object) =>
    app.request(action, { method: 'POST', headers, body: new URLSearchParams({ ...fields }) });
  const open = async (page: string, action: string) => fieldsIn(await get(page), action);
  const send = async (action: string, fields: object) => {
    const response = await post(action, fields);
    const location = response.headers.get('Location');
    return { status: response.status, location, html: location ? await get(location) : await response.text() };
  };
  const problemAction = `/problems/${findProblems(store)[0].id}/acknowledge`;
  return { store, app, get, post, open, send, problemAction };
}

const quoteOf = (store, name: string) => listQuotes(store).find((card) => card.name === `NVIDIA ${name}`);

test('a mistake keeps each form on its page, with what was typed and the field marked', async () => {
  const { open, send, problemAction } = await signedInLab();
  const mistakes: [page: string, action: string, typed: object, field: string][] = [
    ['/buy?budget=60k', '/quotes', { card: 'L40S', note: 'kept', quote: '12.5.0' }, 'quote'],
    ['/team-cards', '/quotes', { quote: '9000', card: 'no such card' }, 'card'],
    ['/team-cards', '/team-cards', { name: 'Acme X2', memory: 'lots' }, 'memory'],
    ['/team-cards', '/team-cards/currency', { rate: 'EUR 1.25', date: '2026-03-01' }, 'rate'],
    ['/catalog/nvidia-l4', '/catalog/nvidia-l4', { note: 'kept', power: 'much' }, 'power'],
    ['/jobs/1', '/jobs/1', { name: 'first' }, 'name'],
    ['/hosts/lab-0', problemAction, { note: 'n'.repeat(1001) }, 'note'],
  ];
  for (const [page, action, typed, field] of mistakes) {
    const { status, html } = await send(action, { ...(await open(page, action)), ...typed });
    expect([status, markedField(html)], action).toEqual([400, field]);
    expect(fieldsIn(html, action)).toMatchObject({ ...typed, back: page });
    expect(html.match(/Nothing was saved/g)).toHaveLength(1);
  }
  const labels = await send('/hosts/lab-0/labels', { labels: 'room=B12\nnonsense' });
  expect([labels.status, markedField(labels.html)]).toEqual([400, 'labels']);
  expect(labels.html).toContain('>room=B12\nnonsense</textarea>');
});

test('a mistake in a filter is marked in its form', async () => {
  const { get } = await signedInLab();
  expect(markedField(await get('/problems?severity=grave'))).toBe('severity');
  expect(markedField(await get('/catalog?search=L4&segment=toy'))).toBe('segment');
  expect(markedField(await get('/history?since=yesterday'))).toBe('since');
});

test('a store that cannot be written to gives the form back', async () => {
  const { store, open, post } = await signedInLab();
  const fields = { ...(await open('/team-cards', '/quotes')), card: 'L40S', quote: '7900' };
  store.sqlite.pragma('query_only = ON');
  const response = await post('/quotes', fields);
  expect(response.status).toBeGreaterThanOrEqual(500);
  expect(fieldsIn(await response.text(), '/quotes')).toMatchObject({ card: 'L40S', quote: '7900' });
});

test('a change is stored together with the record that knows its second click, or not at all', async () => {
  const { store, open, post } = await signedInLab();
  const fields = await open('/buy', '/workloads/remove');
  store.sqlite.exec("create trigger full before update on sessions begin select raise(abort, 'disk full'); end");
  expect([(await post('/workloads/remove', fields)).status, listWorkloads(store).length]).toEqual([500, 2]);
});

test('each change is confirmed once, and a form that comes twice is answered as the first time', async () => {
  const { get, post, open, problemAction } = await signedInLab();
  const changes: [page: string, action: string, typed: object, confirmation: string][] = [
    ['/team-cards', '/quotes', { card: 'L40S', quote: '$7,900' }, 'Your quote for one NVIDIA L40S is $7,900'],
    ['/team-cards', '/quotes/remove', {}, 'has no quote'],
    ['/team-cards', '/team-cards', { name: 'Acme X1', memory: '48' }, 'Added Acme X1'],
    ['/catalog/acme-x1', '/catalog/acme-x1', { quote: '$2,400' }, 'Saved. Your quote'],
    ['/team-cards', '/team-cards/currency', { rate: '1 EUR = 1.25 USD' }, 'The currency is EUR'],
    ['/buy', '/workloads/model', { languageModel: 'Qwen3 8B', task: 'serve' }, 'Added the job'],
    ['/buy?workload=first', '/workloads/remove', {}, 'Removed “first”'],
    ['/jobs/1', '/jobs/1', { name: 'recorded' }, 'Saved as “recorded”'],
    ['/problems', problemAction, { note: 'RMA' }, 'stays quiet'],
    ['/hosts/lab-0', '/hosts/lab-0/labels', { labels: 'room=B12' }, 'Saved the labels'],
    ['/hosts/lab-0', '/hosts/lab-0/probe', {}, 'Asked lab-0'],
    ['/hosts/lab-0', '/hosts/lab-0/probe/cancel', {}, 'The request is withdrawn'],
    ['/hosts/lab-0', '/hosts/lab-0/retire', {}, 'Its history stays'],
  ];
  for (const [page, action, typed, confirmation] of changes) {
    const fields = { ...(await open(page, action)), ...typed };
    const responses = await Promise.all([post(action, fields), post(action, fields)]);
    expect([responses[0].status, responses[1].status], action).toEqual([303, 303]);
    const location = responses[1].headers.get('Location');
    expect(await get(location)).toContain(confirmation);
    expect(await get(location)).not.toContain('outcome-bar');
  }
});

test("a retired host's page does not say that its cards have no report", async () => {
  const { send } = await signedInLab();
  const { html } = await send('/hosts/lab-0/retire', {});
  expect(html).toContain('None of its cards is in today');
  expect(html).not.toContain('No card has a report');
});

test('each removal can be undone', async () => {
  const { store, open, send } = await signedInLab();
  await send('/team-cards', { name: 'Acme X1', memory: '48', quote: '2400.5', aliases: 'AX1 | AX-1' });
  const state = () => [readCatalog(store).cards, listWorkloads(store).map(({ workload }) => workload)];
  const before = state();
  const removals = [
    ['/quotes/remove', await open('/team-cards', '/quotes/remove'), '/quotes'],
    ['/catalog/nvidia-l4/remove', await open('/catalog/nvidia-l4', '/catalog/nvidia-l4'), '/catalog/nvidia-l4'],
    ['/catalog/acme-x1/remove', await open('/catalog/acme-x1', '/catalog/acme-x1'), '/team-cards'],
    ['/workloads/remove', await open('/buy?workload=second', '/workloads/remove'), '/workloads'],
  ] as const;
  for (const [action, fields, undoAction] of removals) {
    const { html } = await send(action, fields);
    expect(state(), action).not.toEqual(before);
    const undo = await send(undoAction, fieldsIn(html.slice(html.indexOf('outcome-bar')), undoAction));
    expect([undo.status, state()], action).toEqual([303, before]);
  }
});

test('a quote form that was left open asks before it replaces a newer quote, also after a slip', async () => {
  const { store, open, send } = await signedInLab();
  const [entering, removing] = [await open('/buy', '/quotes'), await open('/team-cards', '/quotes/remove')];
  const cardForm = await open('/catalog/nvidia-l4', '/catalog/nvidia-l4');
  enterQuote(store, 'L4', '1900');
  expect((await send('/quotes/remove', removing)).html).toContain('now has one of $1,900');
  expect((await send('/catalog/nvidia-l4/remove', cardForm)).html).toContain('this card changed');
  const slip = await send('/quotes', { ...entering, card: 'L4', quote: 'about 2k' });
  const mended = await send('/quotes', { ...fieldsIn(slip.html, '/quotes'), quote: '2000' });
  expect([mended.status, quoteOf(store, 'L4').quote.amount]).toEqual([400, 1900]);
  await send('/quotes', fieldsIn(mended.html, '/quotes'));
  expect(quoteOf(store, 'L4').quote.amount).toBe(2000);
});

test('forms that were left open erase no newer workload, rate, label or note', async () => {
  const { store, get, open, send, problemAction } = await signedInLab();
  labelHost(store, 'lab-0', [['room', 'A1']]);
  const editing = { ...fieldsIn(await get('/fit?saved=first'), '/fit#answer'), array: '2 x float32' };
  const removing = await open('/buy?workload=first', '/workloads/remove');
  const currency = await open('/team-cards', '/team-cards/currency');
  const labels = await open('/hosts/lab-0', '/hosts/lab-0/labels');
  const acknowledging = await open('/problems', problemAction);

  const newer = saveGrid(store, 'first', '8x8x8');
  setTeamCurrency(store, '1 EUR = 1.25 USD');
  labelHost(store, 'lab-0', [['room', 'B2']]);
  const { id } = acknowledge(store, { id: problemAction.split('/')[2], note: 'RMA 17' });

  expect((await send('/workloads/remove', removing)).status).toBe(400);
  expect((await send('/fit/save', { ...editing, name: 'renamed' })).status).toBe(400);
  const told = await send('/fit/save', editing);
  expect([markedField(told.html), readWorkload(store, 'first')]).toEqual(['name', newer]);
  await send('/fit/save', { ...fieldsIn(told.html, '/fit#answer'), array: '2 x float32' });
  expect(readWorkload(store, 'first').workload.grid).toEqual([64, 64, 64]);

  await send('/team-cards/currency', { ...currency, rate: 'USD' });
  expect(readCurrencies(store).team.code).toBe('EUR');
  await send('/hosts/lab-0/labels', { ...labels, labels: 'room=A1\r\nteam=vision' });
  expect(readLabels(store, ['lab-0']).get('lab-0')).toEqual({ room: 'B2', team: 'vision' });
  await send(problemAction, { ...acknowledging, note: '' });
  expect(findProblems(store).find((problem) => problem.id === id).acknowledgement.note).toBe('RMA 17');
});

test('a purchase link outlives its workloads, and says what it is for then', async () => {
  const { app, send } = await signedInLab();
  await send('/workloads/remove', { name: 'first' });
  const partly = await app.request('/buy?workload=first&workload=second');
  expect([partly.status, await partly.text()]).toEqual([
    200,
    expect.stringMatching(/“first” is no longer saved.*Buy /s),
  ]);
  expect(await (await app.request('/buy?workload=first')).text()).toContain('the report is for all that are saved');
  expect((await app.request('/api/v1/purchase?workload=first')).status).toBe(400);
});

test("a script's posts need none of the forms' hidden fields", async () => {
  const { store, app, problemAction } = await signedInLab();
  const post = async (path: string, body: string) => {
    const headers = { Authorization: `Bearer ${ADMIN_TOKEN}` };
    const response = await app.request(path, { method: 'POST', headers, body });
    return response.headers.get('Location') ?? response.status;
  };
  const job = encodeURIComponent('arrays: [{ size: 1GiB }]');
  const posts: [path: string, body: string, answer: string | number][] = [
    ['/buy?sort=power', 'card=nvidia-l40s&quote=7900', '/buy?sort=power'],
    ['/quotes', 'card=L4&quote=1800', '/team-cards#quote'],
    ['/quotes', 'card=L4&quote=much', 400],
    ['/catalog/nvidia-l4', '{"quote": 5}', 400],
    ['/quotes/remove', 'card=L4', '/team-cards#quote'],
    ['/team-cards', 'name=Acme+X1&memory=48', 200],
    ['/team-cards/names', 'device=AX1&card=Acme+X1', 200],
    ['/team-cards/currency', 'rate=USD', 200],
    ['/catalog/acme-x1', 'name=Acme+X1&memory=96', '/catalog/acme-x1#yours'],
    ['/catalog/acme-x1/remove', '', '/catalog'],
    ['/catalog/acme-x1/remove', '', 404],
    ['/workloads', `name=third&job=${job}`, '/buy'],
    ['/workloads/remove?workload=first&workload=second', 'name=first', '/buy?workload=second'],
    ['/fit/save', 'editing=second&name=fourth&array=1GiB', '/fit?saved=fourth'],
    ['/jobs/1', 'name=recorded', 200],
    [problemAction, 'note=RMA&next=/fleet', '/fleet'],
    ['/hosts/lab-0/labels', 'labels=room=B12%0Ateam=vision', '/hosts/lab-0'],
    ['/hosts/lab-0/labels', 'labels=room=B12&shown=room+team', '/hosts/lab-0'],
    ['/hosts/lab-0/retire', '', '/hosts/lab-0'],
    ['/hosts/nobody/retire', '', 400],
  ];
  for (const [path, body, answer] of posts) expect(await post(path, body), `${path} ${body}`).toBe(answer);
  expect(listQuotes(store).map(({ name }) => name)).toEqual(['NVIDIA L40S']);
  expect(listWorkloads(store).map(({ name }) => name)).toEqual(['fourth', 'recorded', 'third']);
  expect(readLabels(store, ['lab-0']).get('lab-0')).toEqual({ room: 'B12' });
});
