import { GiB, MiB } from '@tare/schema';
import type { EstimatedCard, EstimateEvidence } from './evidence.ts';
import type { OfferedMemory } from './offered.ts';
import type { AssumedSetup } from './setup.ts';
import { type ByteSpan, hull, point, type Step, step } from './span.ts';

/** The working set's share of the RAM from macOS 26 on, up to each size in GiB. */
const NEWER_MAC_SHARES: [mostGiB: number, share: number][] = [
  [24, 0.74],
  [48, 0.78],
  [96, 0.81],
  [192, 0.84],
  [256, 0.87],
  [Infinity, 0.91],
];

function workingSetOf(ramBytes: number, { own }: EstimateEvidence): [ByteSpan, why: string] {
  const older = ramBytes <= 32 * GiB ? 2 / 3 : 3 / 4;
  const [, newer = older] = NEWER_MAC_SHARES.find(([mostGiB]) => ramBytes <= mostGiB * GiB) ?? [];
  const logged = own.map(({ totalBytes }) => point(totalBytes));
  const [before, since] = [older, newer].map((share) => `${Math.round(share * 100)}%`);
  return [
    hull([{ low: ramBytes * older, high: ramBytes * newer }, ...logged]),
    `Metal's default working set is ${before} of this much RAM, and up to ${since} from macOS 26 on. iogpu.wired_limit_mb raises it.`,
  ];
}

function shareOf(card: EstimatedCard, ramBytes: number, { os }: AssumedSetup): [ByteSpan, why: string] {
  const shares = (low: number, high: number): ByteSpan => ({ low: ramBytes * low, high: ramBytes * high });
  if (card.vendor === 'nvidia') {
    return [shares(0.8, 0.96), 'Firmware keeps about a twentieth of the RAM, and the system some GiB more.'];
  }
  if (card.vendor !== 'amd') return [shares(0.5, 1), 'The host is assumed to keep up to half.'];
  return os === 'windows'
    ? [
        shares(0.47, 0.875),
        "It gets the firmware's carve-out, of up to three quarters of the RAM, and half of the rest.",
      ]
    : [
        shares(0.47, 1),
        "It gets the firmware's carve-out, and GTT, which is half of the RAM unless the kernel is told more.",
      ];
}

function gpuShareOf(
  card: EstimatedCard,
  ramBytes: number,
  evidence: EstimateEvidence,
  setup: AssumedSetup,
): [ByteSpan, why: string] {
  if (evidence.device) return [{ low: ramBytes / 2, high: ramBytes }, 'The host is assumed to keep up to half.'];
  return card.vendor === 'apple' ? workingSetOf(ramBytes, evidence) : shareOf(card, ramBytes, setup);
}

/** Of a chip that shares the host's memory. Null where not even the size of that is known. */
export function offeredHostMemoryOf(
  card: EstimatedCard,
  evidence: EstimateEvidence,
  setup: AssumedSetup,
): OfferedMemory | null {
  const { device, own } = evidence;
  const ramBytes = device?.totalBytes ?? card.advertisedBytes;
  if (ramBytes === null) return null;
  const isMac = card.vendor === 'apple';
  const [span, why] = gpuShareOf(card, ramBytes, evidence, setup);
  return {
    total: step(
      point(ramBytes),
      'Total',
      `${device ? 'The driver has reported this. ' : ''}It is shared with the host.`,
    ),
    offered: step(span, 'Offered to programs', why),
    isReported: device !== undefined || (isMac && own.length > 0),
  };
}

export function metalContext(runtime: string): Step {
  return step({ low: 0, high: 64 * MiB }, `${runtime} context`, 'Its queues and code count against the working set.');
}
