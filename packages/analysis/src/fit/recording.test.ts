import { GiB, MiB } from '@tare/schema';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { anyWorkload, cardReport } from '../../../../test/support/workloads.ts';
import { allocationsOf, cardMemoryFromReport, judge, PeakTracker, workloadFromPeak } from './mod.ts';

const holder = (pid, size, kind = 'compute') => ({ pid, kind, bytes: size === null ? null : size * MiB });

/** The job's processes are those from 100 up to 199. Each step is the card's used MiB and its holders. */
function peaksOf(...steps) {
  const tracker = new PeakTracker((pid) => pid >= 100 && pid < 200);
  for (const [used, ...holders] of steps) tracker.add({ deviceId: 'card-0', usedBytes: used * MiB, holders });
  return tracker.peaks().map(({ method, bytes, processes }) => [method, bytes / MiB, processes]);
}

describe('a peak', () => {
  test("is the most that the job's processes held at one moment, whatever a neighbour does", () => {
    const steps = [
      [1000, holder(7, 1000)],
      [6900, holder(7, 6000), holder(100, 900)],
      [2300, holder(7, 1000), holder(100, 600), holder(101, 700), holder(101, 700, 'graphics')],
      [1800, holder(7, 1000), holder(101, 800)],
    ];
    expect(peaksOf(...steps)).toEqual([['processes', 1300, 2]]);
  });

  test.each([
    ['no process', [1500], 1],
    ["the host's process ids", [1500, holder(9001, 700), holder(9002, 700)], 2],
    ['one id for all', [1500, holder(1, 1400), holder(1, 1400)], 2],
    ['no sizes', [1500, holder(100, null)], 1],
  ])('is the rise in used memory where the driver lists %s', (_, step, processes) => {
    expect(peaksOf([100], step, [100])).toEqual([['card', 1400, processes]]);
  });

  test("is not made of a neighbour's growth", () => {
    expect(peaksOf([1000, holder(7, 1000)], [5000, holder(7, 5000)])).toEqual([]);
  });
});

test("every worker pays for its framework's context, and none pays twice", () => {
  const report = cardReport(8 * GiB);
  const peak = { deviceId: 'card-0', method: 'processes', bytes: 4 * 1670 * MiB, processes: 4, wasShared: false };
  const workload = workloadFromPeak(peak, report.memory.contextBytes);
  const cardMemory = cardMemoryFromReport(report);
  expect(judge(workload, cardMemory).total.highBytes + report.memory.contextBytes).toBe(peak.bytes);
  expect(judge({ ...workload, processes: 6 }, cardMemory)).toMatchObject({ verdict: 'no', limit: 'context' });
});

test("a rehearsal's allocations add up to the job's arrays and model", () => {
  const cardMemory = cardMemoryFromReport(cardReport(8 * GiB));
  fc.assert(
    fc.property(anyWorkload, fc.boolean(), (drawn, split) => {
      const job = { ...drawn, processes: 1, arrays: drawn.arrays.map((array) => ({ ...array, split })) };
      const own = judge(job, cardMemory).terms.filter(({ name }) => /^(arrays|model)/.test(name));
      const sizes = allocationsOf(job, 256 * MiB);
      expect(sizes.reduce((a, b) => a + b, 0)).toBe(own.reduce((total, { highBytes }) => total + highBytes, 0));
      if (split) expect(Math.max(...sizes)).toBeLessThanOrEqual(256 * MiB);
    }),
  );
});

describe('once the job has ended', () => {
  /** Each step is the used MiB and the holders of one card. The last is from after the job. */
  function afterJob(...steps) {
    const tracker = new PeakTracker(() => false);
    for (const [index, [used, ...holders]] of steps.entries()) {
      if (index === steps.length - 1) tracker.end();
      tracker.add({ deviceId: 'card-0', usedBytes: used * MiB, holders });
    }
    return [tracker.peaks().map(({ bytes }) => bytes / MiB), tracker.neighbourBytes().map((bytes) => bytes / MiB)];
  }

  test("what stays held was a neighbour's, and no workload is made of it", () => {
    expect(afterJob([0], [900, holder(7, 900)], [900, holder(7, 900)])).toEqual([[], [900]]);
    expect(afterJob([0], [900], [900])).toEqual([[], [900]]);
  });

  test('a listed desktop that grows meanwhile is not in the figure', () => {
    const desktop = (size) => holder(7, size, 'graphics');
    expect(afterJob([100, desktop(100)], [1300, desktop(300)], [300, desktop(300)])).toEqual([[1000], []]);
  });
});
