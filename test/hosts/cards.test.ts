import { runProbes, surveyHost } from '@tare/probes';
import { GiB, MiB } from '@tare/schema';
import { describe, expect, test } from 'vitest';
import { enterHost } from '../fake-driver/enter.ts';
import { cards, FakeHost, migCard } from '../fake-driver/host.ts';

const MEMORY_PROBES = 'context,capacity,largest-allocation,granularity,fragmentation,extra-contexts,local-memory';
const codesOf = (report) => report.findings.map(({ code }) => code);

/** Just these units were opened, and each was found to give what it has. */
async function expectMeasured(host: FakeHost, units: number[], env = {}) {
  const run = await host.probe('capacity', env);
  expect(run.usable, run.stderr).toEqual(
    host.ids.map((_, unit) => (units.includes(unit) ? host.usableBytes(unit) : null)),
  );
  expect(host.opened()).toEqual(units);
  return run;
}

test.each([
  ['a new driver', {}],
  ['an old driver', { branch: 440 }],
  ['a container', { pidOffset: 5_000_000 }],
  ['a container that shows one id for all', { onePid: 1 }],
])('every memory figure is right with %s', async (_, facts) => {
  const host = new FakeHost([{ ecc: true, pciDomain: 1 }], facts);
  const { status, reports } = await host.probe(MEMORY_PROBES);
  const usableBytes = host.usableBytes(0);
  expect(reports).toMatchObject([
    {
      device: { name: 'NVIDIA Test', pciAddress: '0001:01:00.0', pciId: '10de:2330', ecc: true },
      memory: { contextBytes: 300 * MiB, usableBytes, largestAllocationBytes: usableBytes, limitedBy: 'driver' },
      costs: {
        granularity: { stepBytes: 2 * MiB },
        extraContextBytes: [300 * MiB, 300 * MiB],
        localMemory: { residentThreads: 65_536, includedBytesPerThread: 1024 },
      },
      findings: [],
    },
  ]);
  expect([status, reports[0].lowerBounds]).toEqual([0, undefined]);
});

test('one filling gives both the capacity and the largest allocation', async () => {
  const host = new FakeHost([{}]);
  const [{ memory, findings }] = (await host.probe('capacity,largest-allocation')).reports;
  const usableBytes = host.usableBytes(0);
  expect(memory).toMatchObject({ usableBytes, fullSpeedBytes: usableBytes, largestAllocationBytes: usableBytes });
  expect([findings, host.events('granted').filter(({ freeBytes }) => freeBytes < GiB).length]).toEqual([[], 1]);
});

test("an unattended run's large buffer costs no usable memory, on a card that ends in half a page", async () => {
  const host = new FakeHost([{ totalBytes: 16 * GiB + MiB, allocationMicrosecondsPerGiB: 5000 }]);
  const [{ memory }] = (await host.probe('capacity')).reports;
  enterHost(host);
  const { reports } = await runProbes({ apis: ['cuda'], only: ['capacity', 'largest-allocation'], unattended: true });
  expect(reports[0].memory).toMatchObject({ usableBytes: memory.usableBytes, overheadBytes: 0 });
});

test('a busy card is left alone among cards that CUDA counts in another order', async () => {
  const host = new FakeHost([1, 2, 3].map((speedRank) => ({ speedRank, totalBytes: 4 * speedRank * GiB })));
  const pid = host.addProcess(2, 400 * MiB);
  const busy = (await expectMeasured(host, [0, 1])).reportOf(2);
  expect([codesOf(busy), busy.holders]).toMatchObject([['busy'], [{ pid, kind: 'compute', bytes: 400 * MiB }]]);
});

test.each([580, 460])('each idle MIG slice is measured on R%i, and names its card', async (branch) => {
  const host = new FakeHost([...migCard(3), {}], { branch });
  host.addProcess(1, 400 * MiB);
  const { reportOf } = await expectMeasured(host, [2, 3, 4]);
  expect(reportOf(2).device.partition).toEqual({ kind: 'mig', profile: '1g.4gb', parentId: host.ids[0] });
});

describe('CUDA_VISIBLE_DEVICES', () => {
  test.each([
    ['numbers, up to the first bad one', () => '0,-1,1', [2]],
    ['the start of a UUID', ({ ids }) => `${ids[1].slice(0, 12)},GPU-none,${ids[0]}`, [1]],
    ['a start that several share', () => 'GPU-', []],
  ])('takes %s', async (_, setting, units) => {
    const host = new FakeHost([1, 2, 3].map((speedRank) => ({ speedRank })));
    await expectMeasured(host, units, { CUDA_VISIBLE_DEVICES: setting(host) });
  });

  test.each([
    [580, 'two slices by their paths', (host) => `${host.migPath(2)},${host.migPath(3)}`, [2, 3]],
    [580, "their card's UUID", ({ ids }) => ids[0], [1]],
    [460, 'a path', (host) => host.migPath(2), [2]],
    [460, "their card's number", () => '0', [1]],
  ])('on R%i takes, of MIG slices, %s', async (branch, _, setting, units) => {
    const host = new FakeHost(migCard(3), { branch });
    await expectMeasured(host, units, { CUDA_VISIBLE_DEVICES: setting(host) });
  });
});

describe('a card is', () => {
  const DESKTOP = [{ display: true }];
  const LARGE_SLICE = migCard(1, { name: 'NVIDIA Test MIG 4g.96gb', idleBytes: 256 * MiB });
  const UNIFIED = [{ display: true, unified: true }];
  const XORG = [200, 'g'];

  test.each([
    ['idle', 'a desktop with a GTK program', DESKTOP, {}, [XORG, [30, 'cg']]],
    ['busy', 'a small job on a desktop', DESKTOP, {}, [XORG, [30, 'c']]],
    ['busy', 'a job that also draws', DESKTOP, {}, [XORG, [150, 'cg']]],
    ['busy', 'a program in both lists and no desktop', cards(1), {}, [[20, 'cg']]],
    ['idle', 'nothing on a large slice', LARGE_SLICE, {}, []],
    ['busy', 'an unlisted job on a large slice', LARGE_SLICE, { hidesComputeProcesses: true }, [[64, 'c']]],
    ['idle', 'a desktop in unified memory', UNIFIED, {}, [XORG]],
    ['busy', 'a job in unified memory', UNIFIED, {}, [XORG, [30, 'c']]],
    ['unknown', 'an empty list and no counter', UNIFIED, {}, []],
    ['busy', 'more processes than a first list holds', cards(1), {}, Array(70).fill([0, 'c'])],
  ])('%s with %s', async (occupancy, _, units, facts, processes) => {
    const host = new FakeHost(units, facts);
    for (const [mebibytes, kinds] of processes) host.addProcess(units.length - 1, mebibytes * MiB, kinds);
    enterHost(host);
    expect((await surveyHost()).cards).toMatchObject([{ occupancy }]);
  });
});

test.each([1, 42])("a timer that shows 1/%i of the time gives the card's true bandwidth", async (timerDivisor) => {
  const host = new FakeHost([{ timerDivisor, bytesPerSecond: 100e9, totalBytes: 1600 * MiB }]);
  const [{ speed }] = (await host.probe('bandwidth')).reports;
  const { median, timerScale } = speed.triadBytesPerSecond;
  expect(timerScale === undefined).toBe(timerDivisor === 1);
  // The host's clock also counts the host's own delays, which can only lower the figure.
  expect(median).toBeLessThanOrEqual(100e9);
  expect(median).toBeGreaterThan(timerDivisor === 1 ? 99e9 : 30e9);
});
