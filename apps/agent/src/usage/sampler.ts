import type { HostMonitor } from '@tare/probes';
import { LastingFault, type Log, messageOf, pause } from '@tare/schema';
import type { HealthWatch } from '../health.ts';
import { type RecorderOptions, UsageRecorder } from './recorder.ts';

interface SamplerOptions extends RecorderOptions {
  monitor: HostMonitor;
  health: HealthWatch;
  log: Log;
  signal: AbortSignal;
}

const nowMs = (): number => Math.round(performance.now());

/** Samples the cards until `signal` aborts, and then records what it has. */
export async function sampleUsage({ monitor, health, log, signal, ...options }: SamplerOptions): Promise<void> {
  const recorder = new UsageRecorder(options);
  const problem = new LastingFault(log, 'the cards are being sampled again');
  while (!signal.aborted) {
    const startMs = nowMs();
    try {
      const sample = await monitor.sample();
      health.noteSample(sample);
      recorder.add(sample.cards, nowMs());
      if (sample.cards.length > 0) problem.clear();
    } catch (error) {
      if (signal.aborted) break;
      problem.raise(`cannot sample the cards, so their usage has a gap: ${messageOf(error)}`);
      recorder.add([], nowMs());
    }
    await pause(Math.max(0, startMs + options.sampleMs - nowMs()), signal);
  }
  recorder.close(nowMs());
}
