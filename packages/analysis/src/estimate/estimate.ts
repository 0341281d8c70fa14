import { type Api, apiLabel, formatBytes, MiB, roundDown, roundUp } from '@tare/schema';
import { contextOf } from './context.ts';
import type { EstimatedCard, EstimateEvidence } from './evidence.ts';
import { eccShownBy, offeredMemoryOf } from './offered.ts';
import {
  type AssumedSetup,
  assumedSetupOf,
  describeAssumed,
  type SetupChoice,
  usualApi,
  usualRuntime,
} from './setup.ts';
import { metalContext, offeredHostMemoryOf } from './shared-memory.ts';
import { type ByteSpan, formatSpan, less } from './span.ts';
import { systemLosses, unassumedDisplayBytes } from './system.ts';

/** Usable memory of a card that nobody has measured: a range, never one figure. */
export interface Estimate {
  basis: 'estimated';
  api: Api;
  /** What a job would run on: the API that was asked for, or else the vendor's own, such as Metal or ROCm. */
  runtime: string;
  assumes: AssumedSetup;
  lowBytes: number;
  highBytes: number;
  /** What the driver would show. */
  totalBytes: ByteSpan;
  /** The total less the driver's reserve, or the GPU's part of memory that the host shares. */
  offeredBytes: ByteSpan;
  /** What each further process would cost. The first one's is already taken off. */
  contextBytes: ByteSpan;
  /** The most that a display would take beyond this, where none is assumed of a card that often drives one. */
  displayBytes: number;
  /** The best evidence that the range rests on. */
  from: 'reported' | 'relatives' | 'assumptions';
  /** The reasoning, a sentence a step. */
  reasons: string[];
}

const wholeBytes = ({ low, high }: ByteSpan): ByteSpan => ({ low: Math.floor(low), high: Math.ceil(high) });

/** For one process on an idle card. Null where not even the card's size is known. */
export function estimateUsable(
  card: EstimatedCard,
  evidence: EstimateEvidence,
  asked: Api | null,
  choice: SetupChoice = {},
): Estimate | null {
  const assumes = assumedSetupOf(card, {
    ...choice,
    ecc: choice.ecc ?? (evidence.device && eccShownBy(evidence.device)),
  });
  const offer = card.sharesHostMemory
    ? offeredHostMemoryOf(card, evidence, assumes)
    : offeredMemoryOf(card, evidence, assumes);
  if (offer === null) return null;

  const { total, offered } = offer;
  const api = asked ?? evidence.device?.api ?? usualApi(card.vendor);
  const runtime = asked ? apiLabel(asked) : usualRuntime(card, api);
  const isMac = assumes.os === 'macos';
  const context = isMac
    ? { ...metalContext(runtime), isMeasured: false }
    : contextOf(card, total.high, evidence, api, runtime);
  const losses = [...(card.sharesHostMemory ? [] : systemLosses(card, total.high, assumes)), context];
  const left = losses.reduce<ByteSpan>(less, offered);
  const low = Math.max(0, roundDown(left.low, MiB));
  const high = Math.max(low, Math.min(Math.floor(total.high), roundUp(left.high, MiB)));
  const displayBytes = choice.display === false ? 0 : unassumedDisplayBytes(card, total.high, assumes);
  const indirectEvidence = context.isMeasured || isMac ? 'relatives' : 'assumptions';
  return {
    basis: 'estimated',
    api,
    runtime,
    assumes,
    lowBytes: low,
    highBytes: high,
    totalBytes: wholeBytes(total),
    offeredBytes: wholeBytes(offered),
    contextBytes: wholeBytes(context),
    displayBytes,
    from: offer.isReported ? 'reported' : indirectEvidence,
    reasons: [
      ...[total, offered, ...losses].map(({ reason }) => reason),
      `That leaves ${formatSpan({ low, high })} for one process on an idle card: ${describeAssumed(assumes)}.`,
      ...(displayBytes > 0
        ? [`Such a card often drives a display, which takes up to ${formatBytes(displayBytes)} more.`]
        : []),
    ],
  };
}
