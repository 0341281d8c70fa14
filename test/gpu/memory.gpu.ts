import assert from 'node:assert/strict';
import { test } from 'node:test';
import { waterfall } from '@tare/analysis';
import { localMachine, type Machine } from '@tare/gpu';
import { probeMachine, runProbes } from '@tare/probes';
import { APIS, formatBytes, GiB, KiB, MiB } from '@tare/schema';
import { codesOf, needsGpu, probe, wholeRun } from './support.ts';

const FALSE_ALARMS = ['spill', 'slow-segment', 'corruption', 'busy', 'interrupted', 'above-physical-limit'];

/** A clock that falls while the card is read puts a step in its speed curve. */
function assertEvenCurve({ api, capacity }) {
  const rates = capacity.segments.map(({ bytesPerSecond }) => bytesPerSecond);
  assert.ok(Math.min(...rates) >= 0.85 * Math.max(...rates), `${api} reads ${rates.join(', ')} bytes a second`);
}

test('usable memory and the largest allocation are the same in ten runs', needsGpu, async (t) => {
  const figures = new Set<string>();
  for (let run = 0; run < 10; run++) {
    const [report] = await probe('--api', 'cuda', '--only', 'capacity,largest-allocation');
    assert.deepEqual(codesOf(report), []);
    assert.equal(report.memory.limitedBy, 'driver');
    figures.add(`${formatBytes(report.memory.usableBytes)}, ${formatBytes(report.memory.largestAllocationBytes)}`);
  }
  t.diagnostic([...figures].join('; '));
  assert.equal(figures.size, 1);
});

test('the whole suite gives one device through three APIs, with every byte explained', needsGpu, async () => {
  const reports = await wholeRun();
  assert.deepEqual(
    reports.map(({ api }) => api),
    APIS,
  );
  assert.equal(new Set(reports.map(({ device }) => device.id)).size, 1);
  for (const report of reports) {
    assert.deepEqual(
      report.probes.filter(({ status }) => status === 'failed'),
      [],
    );
    assert.deepEqual(
      codesOf(report).filter((code) => FALSE_ALARMS.includes(code)),
      [],
    );
    assert.ok(Math.abs(waterfall(report).unexplainedBytes ?? Infinity) <= 8 * MiB, report.api);
    assert.ok(report.capacity.segments.length >= 16, report.api);
    const fastest = Math.max(...report.capacity.segments.map(({ bytesPerSecond }) => bytesPerSecond));
    assert.ok(fastest <= report.device.pinBandwidthBytesPerSecond, `${report.api} reads ${fastest} bytes a second`);
    assertEvenCurve(report);
  }
  // The driver reserves local memory for every thread that the card can hold: a multiple of 512 on each multiprocessor.
  const [{ costs, device }] = reports;
  assert.equal(costs.localMemory.includedBytesPerThread, KiB);
  assert.equal(costs.localMemory.residentThreads % (512 * device.computeUnits), 0);
});

test('every API gives the same FP32 rate, within 3%', needsGpu, async () => {
  const rates = (await wholeRun()).map(({ speed }) => speed.fp32FlopsPerSecond.median);
  assert.ok(Math.min(...rates) >= 0.97 * Math.max(...rates), rates.join(', '));
});

test('through WebGPU, an unattended run finds the usable memory of a whole one, within a step', needsGpu, async (t) => {
  const whole = (await wholeRun()).find(({ api }) => api === 'webgpu');
  const { reports } = await runProbes({ apis: ['webgpu'], only: ['capacity', 'largest-allocation'], unattended: true });
  const [wholeBytes, unattendedBytes] = [whole, reports[0]].map(({ memory }) => memory.usableBytes);
  t.diagnostic(`${formatBytes(wholeBytes)} and ${formatBytes(unattendedBytes)}`);
  assert.ok(Math.abs(wholeBytes - unattendedBytes) <= 4 * MiB);
  assertEvenCurve(reports[0]);
});

test('a chunk that is really in host RAM is caught as spill', needsGpu, async (t) => {
  const real = localMachine();
  t.after(() => real.close());
  const spilling: Machine = {
    ...real,
    start(api, environment) {
      const session = real.start(api, environment);
      const open = async (index: number) => {
        const device = await session.open(index);
        let chunks = 0;
        const allocate = (bytes: number) =>
          bytes === GiB && ++chunks === 5 ? device.allocateOnHost(bytes) : device.allocate(bytes);
        return { ...device, allocate };
      };
      return { ...session, open };
    },
  };
  const options = { apis: ['cuda' as const], only: ['capacity'] };
  const [honest] = await probe('--api', 'cuda', '--only', 'capacity');
  const [report] = (await probeMachine(spilling, options)).reports;
  t.diagnostic(report.findings.map(({ message }) => message).join(' '));
  assert.deepEqual(codesOf(report), ['spill']);
  assert.ok(Math.abs(report.memory.spilledBytes - GiB) <= 4 * MiB);
  assert.ok(Math.abs(report.memory.usableBytes - honest.memory.usableBytes) <= 4 * MiB);
});
