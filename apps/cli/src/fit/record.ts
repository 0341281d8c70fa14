import { setTimeout as delay } from 'node:timers/promises';
import { describeRecording, type Peak, PeakTracker, workloadFromPeak } from '@tare/analysis';
import { type CardState, surveyHost, watchCards } from '@tare/probes';
import { type Api, formatBytes, messageOf, workloadFromFields } from '@tare/schema';
import type { GlobalOptions } from '../options.ts';
import { printJson, printNote } from '../output.ts';
import { bareContextBytes } from './bare-context.ts';
import { type RunningJob, startJob } from './job.ts';
import { checkWritable, nameOf, newFileName, writeWorkload } from './workload-file.ts';

export interface RecordFlags extends GlobalOptions {
  out?: string;
  name?: string;
  api?: Api;
  simulate?: string;
}

const INTERVAL_MS = 50;
/** How long a driver is given to forget a job that has ended. What it shows after that is a neighbour's. */
const RELEASE_MS = 3000;

/** Without its process ids, a job's memory is known only by its going when the job does. */
async function awaitRelease(tracker: PeakTracker): Promise<void> {
  tracker.end();
  if (!tracker.peaks().some(({ method }) => method === 'card')) return;
  const deadlineMs = performance.now() + RELEASE_MS;
  do await delay(4 * INTERVAL_MS);
  while (tracker.neighbourBytes().length > 0 && performance.now() < deadlineMs);
}

async function report(peaks: Peak[], cards: CardState[], name: string, flags: RecordFlags): Promise<object> {
  const [peak, ...others] = peaks;
  const card = cards.find(({ device }) => device.id === peak?.deviceId);
  if (!peak || !card) {
    printNote('tare: the job was not seen to hold GPU memory, so no workload was written');
    return { file: null, workload: null, method: null, peakBytes: null, contextBytes: null };
  }
  const contextBytes = await bareContextBytes(card.device, flags);
  const workload = workloadFromFields({ name, api: flags.api }, { base: workloadFromPeak(peak, contextBytes ?? 0) });
  const cardName = `${flags.simulate ? 'a simulated ' : ''}${card.device.name}`;
  const notes = describeRecording([peak, ...others], { cardName, contextBytes, intervalMs: INTERVAL_MS });
  printNote(notes.join('\n'));
  const file = writeWorkload(flags.out ?? newFileName(), workload, notes);
  return { file, workload, method: peak.method, peakBytes: peak.bytes, contextBytes };
}

export async function runRecord(words: string[], flags: RecordFlags): Promise<void> {
  checkWritable(flags.out ?? newFileName());
  const name = flags.name ?? nameOf(words);
  // A name that a workload cannot have is refused now, and not after the job.
  workloadFromFields({ name, array: ['1MiB'] });
  const simulateFile = flags.simulate;
  const { cards } = await surveyHost({ simulateFile });
  if (cards.length === 0)
    printNote('tare: no GPU here can be watched (`tare doctor` says why). The job runs all the same');

  let job: RunningJob | undefined;
  const tracker = new PeakTracker((pid) => job?.owns(pid) ?? false);
  const watch = await watchCards((sample) => tracker.add(sample), { intervalMs: INTERVAL_MS, simulateFile });
  try {
    job = await startJob(words, flags.json);
    await job.ended;
    await awaitRelease(tracker);
  } finally {
    await watch.stop().catch((error) => printNote(`tare: sampling ended before the job did: ${messageOf(error)}`));
  }
  const peaks = tracker.peaks();
  const leftOut = peaks[0]?.method === 'processes' ? [] : tracker.neighbourBytes();
  for (const bytes of leftOut) {
    printNote(`tare: ${formatBytes(bytes)} taken on a card stayed held after the job, and count as a neighbour's`);
  }
  const result = await report(peaks, cards, name, flags);
  if (flags.json) printJson(result);
  job.passOnStatus();
}
