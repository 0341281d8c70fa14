import { MiB } from '@tare/schema';
import { type EstimatedCard, isBuiltOn } from './evidence.ts';
import { type ByteSpan, capped } from './span.ts';

/** What a vendor's driver keeps of a card with memory of its own. docs/estimates.md gives the grounds of each figure. */
export interface DriverLosses {
  /** Left out of the total that it shows. */
  hidden: ByteSpan;
  /** Shown in the total, and offered to no program. */
  reserve: ByteSpan;
  /** How far another release may move the reserve. */
  driftBytes: number;
  /** What the reserve is for. */
  cause: string;
}

/** Newer chips keep firmware's tables out of sight, and those grow with the memory. */
function hiddenOf(card: EstimatedCard, sizeBytes: number, hiding: RegExp): ByteSpan {
  if (isBuiltOn(card, hiding)) return { low: sizeBytes * 0.003, high: sizeBytes * 0.006 };
  return { low: 0, high: card.architecture ? 16 * MiB : sizeBytes * 0.006 };
}

function nvidiaLosses(card: EstimatedCard, sizeBytes: number): DriverLosses {
  const isBeforeGsp = isBuiltOn(card, /tesla|fermi|kepler|maxwell|pascal|volta/i);
  const leastBytes = (isBeforeGsp || !card.architecture ? 32 : 150) * MiB;
  const mostMiBWithGsp = card.segment === 'datacenter' ? 480 : 400;
  const mostBytes = (isBeforeGsp ? 160 : mostMiBWithGsp) * MiB;
  return {
    hidden: hiddenOf(card, sizeBytes, /hopper|blackwell/i),
    reserve: capped({ low: leastBytes + sizeBytes * 0.002, high: mostBytes + sizeBytes * 0.0065 }, sizeBytes),
    driftBytes: 256 * MiB,
    cause: `for tables that grow with the memory${isBeforeGsp ? '' : ', and for firmware that only some releases load'}`,
  };
}

export function driverLossesOf(card: EstimatedCard, sizeBytes: number): DriverLosses {
  if (card.vendor === 'nvidia') return nvidiaLosses(card, sizeBytes);
  if (card.vendor === 'amd') {
    const hidden = hiddenOf(card, sizeBytes, /rdna ?4/i);
    return { hidden, reserve: { low: 0, high: 0 }, driftBytes: 32 * MiB, cause: "as AMD's total is what it offers" };
  }
  if (card.vendor === 'intel') {
    const reserve = { low: 0, high: sizeBytes / 20 };
    const cause = "as Intel's runtime mostly offers 95% of the memory";
    return { hidden: { low: 0, high: sizeBytes * 0.01 }, reserve, driftBytes: reserve.high, cause };
  }
  const reserve = capped({ low: 0, high: 1024 * MiB }, sizeBytes);
  return { hidden: { low: 0, high: sizeBytes * 0.03 }, reserve, driftBytes: reserve.high / 2, cause: 'by assumption' };
}
