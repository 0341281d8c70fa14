import { readFileSync } from 'node:fs';
import { cardMemoryFromReport, fitCard } from '@tare/analysis';
import { GiB, MiB, parseWorkload } from '@tare/schema';
import { cardReport } from './workloads.ts';

/** The H100's, which a need leaves out and a process's figure includes. */
const CONTEXT_BYTES = 527 * MiB;

export const readLines = (path: string) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
export const medianOf = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

const roomOf = (usableBytes: number) =>
  cardMemoryFromReport(cardReport(usableBytes, { memory: { contextBytes: CONTEXT_BYTES } }));

/** Each measured run beside Tare's range for it. `measured` replaces the file's figures, by id. */
export function judgeRuns(path = 'test/data/model-runs.json', measured = []) {
  const { configs, runs } = JSON.parse(readFileSync(path, 'utf8'));
  const room = roomOf(1000 * GiB);
  return runs.map(({ id, model, reserveGiB: _, round, liveBytes, processBytes, ...options }) => {
    const workload = parseWorkload(
      JSON.stringify({ model: { config: configs[model], precision: 'bfloat16', ...options } }),
    );
    const { needLowBytes, needBytes } = fitCard(workload, room);
    const peaks = { liveBytes, processBytes, ...measured.find((one) => one.id === id) };
    const holds = needLowBytes <= peaks.liveBytes && peaks.processBytes <= needBytes + CONTEXT_BYTES;
    return {
      id,
      model,
      ...options,
      round,
      ...peaks,
      needLowBytes,
      needBytes,
      holds,
      width: needBytes / needLowBytes - 1,
    };
  });
}

/** Each vLLM log beside the cache that Tare gives its card. */
export function judgeLogs(path = 'test/data/vllm-logs.jsonl') {
  return readLines(path).map((log) => {
    const workload = parseWorkload(JSON.stringify({ model: { ...log.model, task: 'serve' }, cards: log.cards }));
    const { cacheBytes, maxSequences } = fitCard(workload, roomOf(Math.round(log.totalGiB * GiB) - CONTEXT_BYTES));
    return { ...log, maxSequences, error: cacheBytes / GiB / log.cacheGiB - 1 };
  });
}
