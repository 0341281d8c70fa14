import { formatRange } from '@tare/schema';

/** The least and the most bytes. */
export interface ByteSpan {
  low: number;
  high: number;
}

/** One step from the box down to usable memory, with the sentence that justifies it. */
export interface Step extends ByteSpan {
  reason: string;
}

export function formatSpan({ low, high }: ByteSpan): string {
  return formatRange({ lowBytes: low, highBytes: high });
}

export function step({ low, high }: ByteSpan, what: string, why: string): Step {
  return { low, high, reason: `${what}: ${formatSpan({ low, high })}. ${why}` };
}

export function point(bytes: number): ByteSpan {
  return { low: bytes, high: bytes };
}

/** The narrowest span that holds them all. */
export function hull(spans: ByteSpan[]): ByteSpan {
  return spans.reduce((a, b) => ({ low: Math.min(a.low, b.low), high: Math.max(a.high, b.high) }));
}

export function less(span: ByteSpan, loss: ByteSpan): ByteSpan {
  return { low: span.low - loss.high, high: span.high - loss.low };
}

export function widened({ low, high }: ByteSpan, bytes: number): ByteSpan {
  return { low: low - bytes, high: high + bytes };
}

export function clampedTo({ low, high }: ByteSpan, bounds: ByteSpan): ByteSpan {
  const clamp = (bytes: number): number => Math.min(bounds.high, Math.max(bounds.low, bytes));
  return { low: clamp(low), high: clamp(high) };
}

/** A large card's losses say little about a small one: no part of the driver takes more than an eighth of a card. */
export function capped(loss: ByteSpan, sizeBytes: number): ByteSpan {
  return clampedTo(loss, { low: 0, high: sizeBytes / 8 });
}
