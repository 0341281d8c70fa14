import { overlapMs, TIER_MS } from '@tare/analysis';
import { simulateReport } from '@tare/probes';
import { expect, test } from 'vitest';
import { cardAt, DEMO_HOSTS } from './fleet.ts';
import { type LabCard, planJobs } from './jobs.ts';

const [hopper] = DEMO_HOSTS;

test('a card has matrix figures through CUDA, and none through an API that cannot reach those units', async () => {
  const speedThrough = async (api: 'cuda' | 'opencl') =>
    (await simulateReport(cardAt(hopper, 0, api, 0), { only: ['matrix'] })).speed;
  expect((await speedThrough('cuda')).matrixBf16FlopsPerSecond.median / 640e12).toBeCloseTo(1, 1);
  expect((await speedThrough('opencl')).matrixBf16FlopsPerSecond).toBeNull();
});

test('no card runs two jobs at once, and some jobs take two cards', () => {
  const cards = ['a', 'b', 'c', 'd'].map(
    (id) => ({ device: { id }, totalBytes: hopper.card.totalBytes, occupancy: 'idle' }) as LabCard,
  );
  const jobs = planJobs(cards, { fromMs: 0, toMs: 14 * TIER_MS.day });
  expect(jobs.some((job) => job.cards.length === 2)).toBe(true);
  for (const card of cards) {
    const own = jobs.filter((job) => job.cards.includes(card));
    expect(own.slice(1).filter((job, index) => overlapMs(job, own[index]) > 0)).toEqual([]);
  }
});
