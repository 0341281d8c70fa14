import { expect, test } from 'vitest';
import { modelMachine, tamper } from '../../../../test/support/machines.ts';
import { probeMachine } from '../run.ts';

const TOP_HERTZ = 2e9;
const SAMPLED_LAUNCHES = 12;

/** Measures FP32 on a card whose clock, as a share of its top, depends on how far its `round` of samples has come. */
async function measure(clockShareAt: (round: number, launch: number) => number, hasMonitor = true) {
  let [rounds, clockShare] = [0, 1];
  const machine = tamper(modelMachine({ fp32FlopsPerSecond: 4e12 }), (device) => ({
    async run(launches) {
      const isSampling = launches[0].kernel === 'fp32' && launches.length === SAMPLED_LAUNCHES;
      if (isSampling) rounds++;
      const shares = launches.map((_, launch) => (isSampling ? clockShareAt(rounds, launch) : 1));
      clockShare = shares.at(-1);
      const outcomes = await device.run(launches);
      return outcomes.map((outcome, launch) => ({ ...outcome, seconds: outcome.seconds / shares[launch] }));
    },
  }));
  const readConditions = async () =>
    hasMonitor ? { coreClockHertz: clockShare * TOP_HERTZ, maxCoreClockHertz: TOP_HERTZ } : null;
  const [{ speed }] = (await probeMachine({ ...machine, readConditions }, { only: ['arithmetic'] })).reports;
  const { median, mean, spread } = speed.fp32FlopsPerSecond;
  const [medianTeraflops, meanTeraflops] = [median, mean].map((flops) => Number((flops / 1e12).toFixed(1)));
  return { rounds, medianTeraflops, meanTeraflops, spread };
}

const AT_FULL_SPEED = { medianTeraflops: 4, meanTeraflops: 4, spread: 0 };

test('a steady card is sampled once', async () => {
  expect(await measure(() => 1)).toEqual({ rounds: 1, ...AT_FULL_SPEED });
});

test.each([true, false])('samples among which the clock falls are taken again (monitor: %s)', async (hasMonitor) => {
  const figures = await measure((round, launch) => (round === 1 && launch > 4 ? 0.78 : 1), hasMonitor);
  expect(figures).toEqual({ rounds: 2, ...AT_FULL_SPEED });
});

test('samples that agree, but at a clock that fell after the warm-up, are taken again', async () => {
  expect(await measure((round) => (round === 1 ? 0.78 : 1))).toEqual({ rounds: 2, ...AT_FULL_SPEED });
});

test('a card that is never steady gets three tries, and its figure shows the spread', async () => {
  const { rounds, spread } = await measure((_, launch) => (launch % 2 ? 0.8 : 1));
  expect(rounds).toBe(3);
  expect(spread).toBeGreaterThan(0.1);
});

test('latency is that of a warm card, also where it is the first thing measured', async () => {
  let loads = 0;
  const clockShare = () => (loads < 3 ? 0.4 : 1);
  const machine = tamper(modelMachine(), (device) => ({
    async run(launches) {
      const share = clockShare();
      if (launches.every(({ kernel }) => kernel === 'link')) loads++;
      return (await device.run(launches)).map((outcome) => ({ ...outcome, seconds: outcome.seconds / share }));
    },
  }));
  const readConditions = async () => ({ coreClockHertz: clockShare() * TOP_HERTZ, maxCoreClockHertz: TOP_HERTZ });
  const [{ speed }] = (await probeMachine({ ...machine, readConditions }, { only: ['memory-latency'] })).reports;
  expect(speed.memoryLatency.at(-1).seconds).toBe(350e-9);
});
