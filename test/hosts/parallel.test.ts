import { existsSync } from 'node:fs';
import { runProbes } from '@tare/probes';
import { GiB } from '@tare/schema';
import { expect, test } from 'vitest';
import { enterHost } from '../fake-driver/enter.ts';
import { cards, FakeHost, migCard } from '../fake-driver/host.ts';
import { until } from '../fleet/support/processes.ts';

/** The units that events came from, with repeats in a row left out: each is there once if they took turns. */
const turnsOf = (events) => events.map(({ unit }) => unit).filter((unit, index, all) => unit !== all[index - 1]);

/** No paused card can finish, so all being open proves that they run side by side. */
async function resumeOnceOpen(host: FakeHost, units: number[]) {
  await until('the cards to be open together', () => host.opened().length === units.length);
  expect(host.opened()).toEqual(units);
  for (const unit of host.ids.keys()) host.set(unit, { paused: false });
}

test('cards are measured side by side, with their transfers in turn, and reported in order', async () => {
  const host = new FakeHost(cards(3, { paused: true }));
  const running = host.probe('capacity,transfer');
  await resumeOnceOpen(host, [0, 1, 2]);
  const { status, reports, usable, stderr } = await running;
  expect([status, usable]).toEqual([0, [0, 1, 2].map((unit) => host.usableBytes(unit))]);
  expect(reports.map(({ device }) => device.id)).toEqual(host.ids);
  expect(stderr.trim().split('\n').sort()).toEqual(
    [1, 2, 3].map((bus) => `0000:0${bus}:00.0 NVIDIA Test through CUDA: 15,828 MiB usable (measured)`),
  );

  const work = host.events().filter(({ what }) => what !== 'read');
  const transfers = work.filter(({ what }) => what.startsWith('transfer'));
  expect(turnsOf(transfers).sort()).toEqual([0, 1, 2]);
  // Nor does any other card allocate meanwhile.
  for (const unit of [0, 1, 2]) {
    const own = transfers.filter((event) => event.unit === unit);
    expect(turnsOf(work.slice(work.indexOf(own[0]), work.indexOf(own.at(-1))))).toEqual([unit]);
  }
});

test('the slices of a card take turns, beside another card', async () => {
  const host = new FakeHost([...migCard(2, { paused: true }), { paused: true }]);
  const running = host.probe('capacity');
  await resumeOnceOpen(host, [1, 3]);
  expect((await running).usable.slice(1)).toEqual([1, 2, 3].map((unit) => host.usableBytes(unit)));
  expect(turnsOf(host.events('granted').filter(({ unit }) => unit !== 3))).toEqual([1, 2]);
});

test.each([
  ['with --parallel 1', {}, ['--parallel', '1']],
  ["whose memory is the host's", { unified: true }, ['--budget', '64MiB']],
])('cards %s take turns', async (_, card, flags) => {
  const host = new FakeHost(cards(2, card));
  await host.probe('capacity', {}, ...flags);
  expect(turnsOf(host.events('granted'))).toEqual([0, 1]);
});

test('an unattended run fills one card at a time', async () => {
  const host = new FakeHost(cards(2, { paused: true }));
  enterHost(host);
  const running = runProbes({ apis: ['cuda'], only: ['context', 'capacity'], unattended: true });
  await resumeOnceOpen(host, [0, 1]);
  await running;
  expect(turnsOf(host.events('granted').filter(({ freeBytes }) => freeBytes < 15 * GiB)).sort()).toEqual([0, 1]);
});

test("a newcomer stops only its own card's run, even one that waits for its turn", async () => {
  const host = new FakeHost([{ paused: true }, {}, {}], { pidOffset: 5_000_000 });
  enterHost(host);
  const running = runProbes({ apis: ['cuda'], only: ['context', 'capacity', 'transfer'] });
  // Card 0 is stuck in its first probe, so no transfer can start.
  await until('a card to wait', () => host.opened().length === 3 && host.events('refused').length > 0);
  const { unit } = host.events('refused')[0];
  const { pid } = host.events('opened').find((event) => event.unit === unit);
  host.addProcess(unit, 0);
  await until('its process to end', () => !existsSync(`/proc/${pid}`));
  host.set(0, { paused: false });

  const { reports } = await running;
  for (const [index, { findings, probes }] of reports.entries()) {
    const outcome = [findings.map(({ code }) => code), probes.at(-1).status];
    expect(outcome).toEqual(index === unit ? [['interrupted'], 'skipped'] : [[], 'ok']);
  }
  expect(reports).toHaveLength(3);
});
