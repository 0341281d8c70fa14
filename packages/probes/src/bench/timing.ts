import type { LaunchShape } from '@tare/gpu';
import type { Timing } from '@tare/schema';
import { Skip } from '../skip.ts';
import type { Bench } from './bench.ts';
import { type PlainLaunch, sumOf } from './memory.ts';

/** More digits than these are noise, and would only fill the store. */
export const rounded = (value: number): number => Number(value.toPrecision(5));

export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const [below = 0, above = 0] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

/** The timing of samples that each did `work`, as a rate. With no work given, it is of the seconds themselves. */
export function summarizeTimes(seconds: number[], work?: number): Timing {
  if (!seconds.every((each) => each > 0)) throw new Error("the device's timer did not advance");
  const figureOf = (each: number): number => (work === undefined ? each : work / each);
  const figures = seconds.map(figureOf);
  const median = quantile(figures, 0.5);
  return {
    median: rounded(median),
    best: rounded(figureOf(Math.min(...seconds))),
    mean: rounded(figureOf(sumOf(seconds) / seconds.length)),
    spread: Number(((quantile(figures, 0.75) - quantile(figures, 0.25)) / median).toFixed(4)),
    samples: seconds.length,
    pinShare: null,
  };
}

/** As `summarizeTimes`, for times from the device's timer, which are corrected if the host's clock has shown it wrong. */
export function summarizeKernels({ memory }: Bench, seconds: number[], work: number): Timing {
  const { scale } = memory.timer;
  const timing = summarizeTimes(
    seconds.map((each) => each * scale),
    work,
  );
  return scale === 1 ? timing : { ...timing, timerScale: rounded(scale) };
}

/** The launch to time. It may differ from one sample to the next, so that no cache holds its data. */
export type LaunchOfSample = (sample: number) => PlainLaunch;

export async function secondsOf(
  { device, memory }: Bench,
  trial: LaunchOfSample,
  count: number,
  shape?: LaunchShape,
): Promise<number[]> {
  if (!device.traits.hasDeviceTimer) throw new Skip('this device has no timer');
  // One more, since the first also waits for the host to queue it.
  const launches = Array.from({ length: count + 1 }, (_, sample) => ({
    ...trial(sample),
    shape: shape ?? memory.defaultShape,
  }));
  return (await memory.run(launches)).slice(1).map(({ seconds }) => seconds);
}
