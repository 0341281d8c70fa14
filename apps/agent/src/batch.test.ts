import { expect, test } from 'vitest';
import { batchOf } from './batch.ts';

const due = (key: string, physicalCardId: string | null = key, reason = 'schedule') => ({
  unit: { key, physicalCardId },
  reason,
});

test.each([
  ['every card', [due('a'), due('b'), due('c')], undefined, 'abc'],
  ['no more than --parallel', [due('a'), due('b'), due('c')], 2, 'ab'],
  ['one slice of a card', [due('a', 'card'), due('b', 'card'), due('c')], undefined, 'ac'],
  ['no request beside a whole suite', [due('a'), due('b', 'b', 'request'), due('c', 'c', 'change')], undefined, 'ac'],
  ['no unmonitored device beside a card', [due('a'), due('b', null)], undefined, 'a'],
  ['no card beside an unmonitored device', [due('a', null), due('b')], undefined, 'a'],
])('a batch takes %s', (_, ready, mostCards, keys) => {
  expect(batchOf(ready, mostCards).map(({ unit }) => unit.key)).toEqual([...keys]);
});
