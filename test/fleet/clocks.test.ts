import { MiB } from '@tare/schema';
import { afterAll, test } from 'vitest';
import { runTare } from '../support/tare.ts';
import { AgentHost, CARD, Hub } from './support/fleet.ts';
import { stopAll } from './support/processes.ts';

afterAll(stopAll);

/** The environment of a Node whose wall clock is wrong by so many days. */
function clockOffBy(days: number) {
  const script = `const True = Date, now = () => True.now() + ${days * 86_400_000};
    globalThis.Date = class extends True {
      static now = now;
      constructor(...parts) { super(...(parts.length > 0 ? parts : [now()])); }
    };`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(script)}` };
}

test.concurrent.for([
  ['ahead under the good driver', 400, 0, 0],
  ['behind under the bad driver, and ahead at sending', 0, -3, 400],
])('a regression stays one with a clock that is %s', async ([, goodDays, badDays, sendingDays], { expect }) => {
  const hub = await Hub.start(['coordinator']);
  const machine = await hub.enroll(new AgentHost('lab-01'));
  await hub.process.stop();
  const measure = (days: number) =>
    runTare(machine.agentArgs('--once', '--only', 'capacity', '--wait', '0.1'), clockOffBy(days));
  await measure(goodDays);
  machine.setCard({ driver: '2.0', reservedBytes: CARD.reservedBytes + 900 * MiB });
  await measure(badDays);
  expect(machine.spooledCount()).toBe(2);

  hub.process.start();
  expect((await runTare(machine.agentArgs('--flush'), clockOffBy(sendingDays))).status).toBe(0);
  const { status, stdout } = await hub.tare('drift', '--source', 'simulated');
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^regression .*driver 1\.0 → 2\.0/m)]);
});
