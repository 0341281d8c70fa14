import { type Api, formatNumber, KiB, MiB } from '@tare/schema';
import {
  closestRelatives,
  type EstimatedCard,
  type EstimateEvidence,
  hasHbm,
  isBuiltOn,
  namesOf,
  type Observation,
} from './evidence.ts';
import { type ByteSpan, capped, formatSpan, hull, point, type Step, step } from './span.ts';

/** A loss that was measured on another model may be this many times smaller or larger here. */
const SLACK = 1.5;
const DEFAULT_STACK_BYTES = KiB;
/** Code, queues and a program's first library, and the last few MiB, which are free but refused. */
const FIXED_BYTES = { low: 16 * MiB, high: 96 * MiB };
const ASSUMED_MOST_BYTES = 768 * MiB;

/** From the table of compute capabilities in CUDA's programming guide. */
function threadsPerProcessor(card: EstimatedCard): number {
  if (isBuiltOn(card, /turing|tesla/i)) return 1024;
  return isBuiltOn(card, /fermi|ampere|ada|blackwell/i) && !hasHbm(card) ? 1536 : 2048;
}

/** The default stack of every thread that the card can hold. On an H100 it is half of the context. */
function stacksOf(card: EstimatedCard, sizeBytes: number): ByteSpan {
  const { processors, architecture } = card;
  if (!processors) return { low: Math.min(sizeBytes / 1000, 200 * MiB), high: Math.min(sizeBytes / 90, 320 * MiB) };
  const bytesAt = (threads: number): number => processors * threads * DEFAULT_STACK_BYTES;
  return architecture ? point(bytesAt(threadsPerProcessor(card))) : { low: bytesAt(1024), high: bytesAt(2048) };
}

function ruleOf(card: EstimatedCard, sizeBytes: number, api: Api): [ByteSpan, why: string] {
  const { vendor, processors } = card;
  const count = `the card's ${processors ? `${formatNumber(processors)} ` : ''}processors`;
  if (hasStacks(card, api)) {
    const { low, high } = stacksOf(card, sizeBytes);
    const why = `It is about twice the stacks of all the threads that ${count} can hold.`;
    return [{ low: 1.75 * low + FIXED_BYTES.low, high: 2 * high + FIXED_BYTES.high }, why];
  }
  if (vendor === 'amd' && processors) {
    return [{ low: 0, high: (256 + 1.5 * processors) * MiB }, `Its queues and scratch memory grow with ${count}.`];
  }
  const mostBytes = vendor === 'intel' ? 256 * MiB : ASSUMED_MOST_BYTES;
  return [{ low: 0, high: mostBytes }, 'This is an assumption: Tare has measured no card of its kind this way.'];
}

/** NVIDIA's OpenCL makes the same context as CUDA. */
function hasStacks({ vendor }: EstimatedCard, api: Api): boolean {
  return vendor === 'nvidia' && api !== 'webgpu';
}

function measuredSpan(
  card: EstimatedCard,
  sizeBytes: number,
  api: Api,
  rule: ByteSpan,
  measured: Observation[],
): ByteSpan {
  return hull(
    measured.map((seen) => {
      const bytes = seen.processBytes ?? 0;
      if (!hasStacks(card, api)) {
        return { low: (bytes * Math.min(1, sizeBytes / seen.totalBytes)) / SLACK, high: bytes * SLACK };
      }
      // The rule stands, and is stretched by as much as a measurement lay outside it.
      const [theirs] = ruleOf(seen, seen.totalBytes, api);
      return { low: rule.low * Math.min(1, bytes / theirs.low), high: rule.high * Math.max(1, bytes / theirs.high) };
    }),
  );
}

/** What one process takes before its first allocation, and whether a probe of a relative bears on it. */
export function contextOf(
  card: EstimatedCard,
  sizeBytes: number,
  { own, others }: EstimateEvidence,
  api: Api,
  runtime: string,
): Step & { isMeasured: boolean } {
  const states = (seen: Observation): boolean => seen.api === api && seen.processBytes !== null;
  const spanOf = (observations: Observation[]): ByteSpan =>
    hull(observations.map((seen) => point(seen.processBytes ?? 0)));
  const [rule, cause] = ruleOf(card, sizeBytes, api);
  const probed = [...own, ...others].filter((seen) => states(seen) && !seen.isGathered);
  const measured = closestRelatives(card, sizeBytes, probed);
  const isMeasured = measured.length > 0;
  const expected = isMeasured ? measuredSpan(card, sizeBytes, api, rule, measured) : rule;
  // A log that shows far more than a context shows a neighbour too.
  const logged = own.filter((seen) => states(seen) && seen.isGathered && (seen.processBytes ?? 0) <= 2 * rule.high);
  const why = [
    (!isMeasured || hasStacks(card, api)) && cause,
    isMeasured && `Tare measured ${formatSpan(spanOf(measured))} on ${namesOf(measured)}.`,
    logged.length > 0 && `Others' logs of this model show ${formatSpan(spanOf(logged))}.`,
  ];
  const span = capped(logged.length > 0 ? hull([expected, spanOf(logged)]) : expected, sizeBytes);
  return {
    ...step(span, `${runtime} context, and what is free but refused`, why.filter(Boolean).join(' ')),
    isMeasured,
  };
}
