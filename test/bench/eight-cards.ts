// How much longer eight idle cards take than one, over the fake drivers with the delays of an H100. Needs no GPU.
//   npm run bench -- eight-cards [--runs 3]
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { GiB, MiB } from '@tare/schema';
import { quantile } from '../../packages/probes/src/bench/timing.ts';
import { cards, FakeHost, type Unit } from '../fake-driver/host.ts';

/** All that the fakes serve. Those that they lack run side by side, and would lower the ratio. */
const PROBES = [
  'context,capacity,largest-allocation,granularity,fragmentation,extra-contexts,local-memory',
  'bandwidth,transfer,launch-latency',
].join(',');
const H100: Unit = {
  totalBytes: 80 * GiB,
  contextBytes: 524 * MiB,
  bytesPerSecond: 3.1e12,
  contextMicroseconds: 200_000,
  allocationMicrosecondsPerGiB: 2500,
  pinnedBytesPerSecond: 45e9,
  pageableBytesPerSecond: 7e9,
};
const CUDA_INIT_MICROSECONDS = 200_000;

const { values } = parseArgs({ options: { runs: { type: 'string', default: '3' } } });

async function secondsFor(cardCount: number) {
  const host = new FakeHost(cards(cardCount, H100), { cudaInitMicroseconds: CUDA_INIT_MICROSECONDS });
  const startMs = performance.now();
  const { status, stderr, usable } = await host.probe(PROBES);
  const isRight = usable.every((bytes, unit) => bytes === host.usableBytes(unit));
  if (status !== 0 || !isRight) throw new Error(`not every card was measured:\n${stderr}`);
  return (performance.now() - startMs) / 1000;
}

const seconds = { one: [], eight: [] };
for (let run = 0; run < Number(values.runs); run++) {
  seconds.one.push(await secondsFor(1));
  seconds.eight.push(await secondsFor(8));
}
const [one, eight] = [quantile(seconds.one, 0.5), quantile(seconds.eight, 0.5)];
console.log(`Medians of ${values.runs} runs on ${availableParallelism()} cores`);
console.log(
  `One card ${one.toFixed(2)} s, eight cards ${eight.toFixed(2)} s: ${(eight / one).toFixed(2)} times as long`,
);
