import { expect, test } from 'vitest';
import { cardReport } from '../../../../test/support/reports.ts';
import { storeOf } from '../../../../test/support/store.ts';
import { findReport, readSnapshot } from '../mod.ts';
import { replaceReferenceReports } from './reference.ts';

const [own, older, newer] = [cardReport(), cardReport({ card: 1 }), cardReport({ card: 2 })];

test("a new release's reference results replace the old ones, and nothing of the user's", () => {
  const store = storeOf([own], [older]);
  readSnapshot(store);
  replaceReferenceReports(store, [newer]);
  expect([...readSnapshot(store).series.values()].map(({ deviceId }) => deviceId)).toEqual([
    own.device.id,
    newer.device.id,
  ]);
  expect(findReport(store, older.id)).toBeNull();
});

test('of two processes that open a fresh store, the second leaves what the first stored', () => {
  const store = storeOf();
  let firstSeq: number | undefined;
  const transaction = (work) => {
    replaceReferenceReports(store, [newer]);
    firstSeq = findReport(store, newer.id).seq;
    return store.transaction(work);
  };
  replaceReferenceReports({ ...store, transaction }, [newer]);
  expect(findReport(store, newer.id).seq).toBe(firstSeq);
});
