import { formatBytes } from '@tare/schema';
import type { Peak } from './recording-card.ts';

interface RecordingFacts {
  cardName: string;
  contextBytes: number | null;
  intervalMs: number;
}

function describeOtherCards(others: Peak[]): string {
  const sizes = others.map(({ bytes }) => formatBytes(bytes)).join(', ');
  if (others.every(({ method }) => method === 'processes')) return `The job also used other cards: ${sizes}.`;
  return `Others were using cards here, or the job used several: memory also rose by ${sizes}. CUDA_VISIBLE_DEVICES keeps the job and the recording to the same cards.`;
}

/** The first peak is the highest, which the workload is made of. */
export function describeRecording(
  [peak, ...others]: [Peak, ...Peak[]],
  { cardName, contextBytes, intervalMs }: RecordingFacts,
): string[] {
  const processes = peak.processes > 1 ? ` in ${peak.processes} processes` : '';
  const byCard = "It is the rise in the card's used memory, since the driver listed none of the job's process ids.";
  return [
    `Recorded on ${cardName}: a peak of ${formatBytes(peak.bytes)}${processes}, sampled every ${intervalMs} ms.`,
    peak.method === 'card' ? byCard : "It is what the driver counts for the job's own processes.",
    peak.method === 'card' && peak.wasShared ? 'Others were using the card, and their changes are in the figure.' : [],
    contextBytes === null
      ? "This card's bare context is not known, so it is still in the size, and `tare fit` errs on the safe side."
      : `The size is one process's share less a bare context (${formatBytes(contextBytes)}), which \`tare fit\` adds for each card.`,
    others.length > 0 ? describeOtherCards(others) : [],
  ].flat();
}
