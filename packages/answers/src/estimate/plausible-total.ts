import { type Card, type Catalog, type DeviceIdentity, findCards, identifyCard } from '@tare/catalog';
import { formatBytes, type Memory, MiB } from '@tare/schema';

export type ReportedDevice = DeviceIdentity & { ecc?: boolean | null; migEnabled?: boolean | null };

/** Firmware hides up to this much of every card. The most in the catalogue's reported totals is 0.52%. */
const HIDDEN_SHARE = 0.01;
/** Intel's drivers keep about a twentieth out of sight. */
const INTEL_HIDDEN_SHARE = 0.07;
/** The box of a card with HBM may be rounded down. */
const HBM_SURPLUS_SHARE = 0.02;
const SURPLUS_SHARE = 0.002;
/** The only consumer cards on which ECC can be turned on. */
const CONSUMER_WITH_ECC = /RTX (3090 Ti|4090)/;

/** Why a total cannot be right for the device's model, as after a mistyped digit. Null if it can, or nobody can tell. */
export function whyTotalIsImplausible(
  catalog: Catalog,
  device: ReportedDevice,
  { totalBytes, reservedBytes }: Pick<Memory, 'totalBytes' | 'reservedBytes'>,
): string | null {
  // A slice has any size, and so has the part of a host's memory that is set aside for its GPU.
  if (totalBytes === null || device.partition || device.kind === 'integrated' || device.kind === 'software')
    return null;
  const variants = variantsOf(catalog, device, totalBytes);
  if (variants.length === 0 || variants.some(({ segment }) => segment === 'system')) return null;

  const isNear = (card: Card, sizeBytes: number): boolean => {
    const isRoundedDown = hasHbm(card) && card.reported.length === 0;
    if (totalBytes > sizeBytes * (1 + (isRoundedDown ? HBM_SURPLUS_SHARE : SURPLUS_SHARE))) return false;
    // With MIG on, an API shows one slice under the card's name.
    return device.migEnabled === true || totalBytes >= sizeBytes - mostUnseenBytes(card, sizeBytes, reservedBytes);
  };
  if (variants.some((card) => sizesOf(card, device).some((sizeBytes) => isNear(card, sizeBytes)))) return null;

  const usual = variants.map((card) => {
    const [reported] = card.reported;
    const shown = reported ? ` and usually shows ${formatBytes(reported.totalBytes)}` : '';
    return `the ${card.name} is sold with ${formatBytes(card.advertisedBytes)}${shown}`;
  });
  return `A total of ${formatBytes(totalBytes)} is implausible: ${usual.join('; ')}.`;
}

/** The total cannot be trusted to pick among the sizes of a model. */
function variantsOf(catalog: Catalog, device: ReportedDevice, totalBytes: number): Card[] {
  const card = identifyCard(catalog, device, totalBytes) ?? identifyCard(catalog, device, null);
  return card ? [card] : findCards(catalog, device.boardName || device.name || '');
}

function hasHbm({ memoryType }: Card): boolean {
  return /hbm/i.test(memoryType ?? '');
}

/** Every size that a sound card of this model can start from. */
function sizesOf(card: Card, { ecc }: ReportedDevice): number[] {
  const shares = [1, ...eccShares(card, ecc ?? null), ...dieShares(card)];
  return [...shares.map((share) => share * card.advertisedBytes), ...card.reported.map(({ totalBytes }) => totalBytes)];
}

/** Check bits take a sixteenth of GDDR, and an eighth on the oldest cards. HBM has spare cells for them. */
function eccShares(card: Card, ecc: boolean | null): number[] {
  const isConsumer = card.segment === 'desktop' || card.segment === 'laptop';
  const mayBeOn = ecc ?? (!isConsumer || CONSUMER_WITH_ECC.test(card.name));
  if (!mayBeOn || hasHbm(card)) return [];
  return card.memoryType === 'GDDR5' ? [15 / 16, 7 / 8] : [15 / 16];
}

/** AMD's and Intel's data-centre cards can show each die or partition as a device. A tool may add up a board's GPUs. */
function dieShares({ vendor, segment, name }: Card): number[] {
  if (/, one (die|GPU)$/.test(name)) return [2, 4];
  return segment === 'datacenter' && vendor !== 'nvidia' ? [1 / 2, 1 / 4, 1 / 8] : [];
}

/** A tool that states no reserved part may have taken it off the total. The H100's is 479 MiB, and the A100's 869. */
function mostUnseenBytes({ vendor }: Card, sizeBytes: number, reservedBytes: number | null): number {
  const hiddenBytes = sizeBytes * (vendor === 'intel' ? INTEL_HIDDEN_SHARE : HIDDEN_SHARE);
  const mostReservedBytes = Math.min(sizeBytes / 8, 512 * MiB + sizeBytes / 200);
  return reservedBytes ? hiddenBytes : hiddenBytes + mostReservedBytes;
}
