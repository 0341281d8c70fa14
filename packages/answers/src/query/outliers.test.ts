import { MiB } from '@tare/schema';
import { expect, test } from 'vitest';
import { type CardFacts, cardReport, uuidOf } from '../../../../test/support/reports.ts';
import { addImported, storeOf } from '../../../../test/support/store.ts';
import { drift, whyNothingWasJudged } from './mod.ts';

const cards = (count: number, facts: CardFacts = {}) =>
  Array.from({ length: count }, (_, card) => cardReport({ card, ...facts }));
const SHRUNK: CardFacts = { day: 9, reservedMiB: 480 + 1024 };

test('a card with no peers is set against its own past, until it has the memory back', () => {
  const store = storeOf([cardReport(), cardReport(SHRUNK)]);
  const [event] = drift(store, {}).items;
  expect(event).toMatchObject({
    ...{ kind: 'peer', against: 'past', verdict: 'regression', cards: [{ id: uuidOf(0) }] },
    effects: [{ metric: 'usableBytes', difference: -1024 * MiB }],
    causes: [{ metric: 'reservedBytes', difference: 1024 * MiB }],
    message: expect.stringContaining('Usable −1,024 MiB against its own past'),
  });
  addImported(store, [cardReport({ ...SHRUNK, day: 10, kernel: '6.11' })]);
  expect(drift(store, {}).items).toMatchObject([{ id: event.id, verdict: 'regression' }]);
  addImported(store, [cardReport({ day: 11, kernel: '6.11' })]);
  expect(drift(store, {}).items).toEqual([]);
});

test('a loss that all peers share is found on each, and one that peers show counts once', () => {
  expect(drift(storeOf([...cards(3), ...cards(3, SHRUNK)]), {}).regressions).toEqual({ change: 0, peer: 3 });
  expect(drift(storeOf([...cards(3), ...cards(1, SHRUNK)]), {}).items).toMatchObject([
    { against: 'peers', alsoSeen: [] },
  ]);
});

test.each([
  ['what others hold', { otherMiB: 1024 }],
  ['another method', { ...SHRUNK, methods: { capacity: 2, 'largest-allocation': 2 } }],
  ['a busy run', { ...SHRUNK, busy: true }],
  ['noise', { speed: 0.95 }],
])('%s is no loss against the past', (_, facts) => {
  expect(drift(storeOf([cardReport(), cardReport({ day: 9, ...facts })]), {}).items).toEqual([]);
});

test('an odd card is one event, however many APIs show it', () => {
  const store = storeOf(
    (['opencl', 'cuda'] as const).flatMap((api) => [...cards(3, { api }), cardReport({ card: 3, api, speed: 0.5 })]),
  );
  expect(drift(store, {})).toMatchObject({
    regressions: { peer: 1 },
    items: [{ api: 'cuda', alsoSeen: [{ api: 'opencl', against: 'peers' }] }],
  });
  expect(drift(store, { api: 'opencl' }).items).toMatchObject([{ api: 'opencl', alsoSeen: [] }]);
});

test('an event names all of its cards, and regressions are counted whatever is listed', () => {
  const store = storeOf([...cards(20), ...cards(20, { ...SHRUNK, driver: '570.1' })]);
  const [{ id, cards: named, examples }] = drift(store, {}).items;
  expect([new Set(named.map((card) => card.id)).size, examples.length]).toEqual([20, 8]);
  expect(drift(store, { event: id }).items).toMatchObject([{ id }]);
  expect(drift(store, { verdict: ['improvement'] })).toMatchObject({ items: [], regressions: { change: 1 } });
});

test('cards with nothing to be set against are no proof of health', () => {
  const why = (reports) => whyNothingWasJudged(drift(storeOf(reports), {}));
  expect(why(cards(3, { busy: true }))).toContain('No card was checked');
  expect(why(cards(2))).toContain('No card could be judged');
  expect([why(cards(3)), why([cardReport(), cardReport({ day: 1 })])]).toEqual([null, null]);
});
