import { summarizeTimes } from '../bench/timing.ts';
import type { Probe, ProbeFigures } from '../probe.ts';

const WARM_UPS = 20;
const SAMPLES = 201;

export const launchLatency: Probe = {
  name: 'launch-latency',
  methodVersion: 1,
  description: "launching an empty kernel and waiting for it, by the host's clock",
  runsAlone: 'always',
  async run({ device }): Promise<ProbeFigures> {
    const seconds = await device.ping(WARM_UPS + SAMPLES);
    return { speed: { launchLatencySeconds: summarizeTimes(seconds.slice(WARM_UPS)) } };
  },
};
