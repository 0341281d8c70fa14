import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordingLog } from '../../../test/support/log.ts';
import { scratchDir } from '../../../test/support/tare.ts';
import { Schedule } from './schedule.ts';
import type { ProbeUnit } from './units.ts';

const card: ProbeUnit = { key: 'a', label: 'A', occupancy: 'idle', fingerprint: 'driver 1', physicalCardId: 'a' };
const open = (file = join(scratchDir(), 'schedule.json')) => new Schedule(file, 1000, recordingLog());

test('cards measured together fall due apart, within a tenth of the interval', () => {
  const schedule = open();
  const cards = Array.from({ length: 40 }, (_, index) => ({ ...card, key: `${index}` }));
  for (const each of cards) schedule.recordRun(each, 'first start', null, 0);
  const dueAt = (nowMs: number) => cards.filter((each) => schedule.reasonFor(each, null, nowMs)).length;
  expect([dueAt(899), dueAt(1100)]).toEqual([0, 40]);
  expect(dueAt(1000) % 40).not.toBe(0);
});

test('a run on request is made once, and does not put off the full suite', () => {
  const schedule = open();
  const request = { id: 'r', probes: ['context'] };
  schedule.recordRun(card, 'first start', null, 0);
  expect(schedule.reasonFor(card, request, 800)).toBe('request');
  schedule.recordRun(card, 'request', request, 800);
  expect([schedule.reasonFor(card, request, 801), schedule.reasonFor(card, request, 1100)]).toEqual([null, 'schedule']);
});

test('a run under a clock that was far ahead does not stop the schedule', () => {
  const schedule = open();
  schedule.recordRun(card, 'first start', null, 1e12);
  expect(schedule.reasonFor(card, null, 0)).toBe('schedule');
});

test('a damaged file costs one early run', () => {
  const file = join(scratchDir(), 'schedule.json');
  writeFileSync(file, '{"a":');
  expect(open(file).reasonFor(card, null, 0)).toBe('first start');
});
