import type { DeviceInfo } from '@tare/schema';
import type { Card } from './card.ts';
import { LAPTOP_PCI_IDS } from './cards/pci-ids.ts';
import type { Catalog } from './catalog.ts';
import { cardsCutTo, isTruncatedName } from './cut-name.ts';
import { readSpelling, type Spelling, vendorOfName } from './spelling.ts';

export type DeviceIdentity = Partial<
  Pick<DeviceInfo, 'name' | 'boardName' | 'vendor' | 'driver' | 'kind' | 'pciId' | 'pciRevision' | 'partition'>
>;

/** ECC, the driver's share and a second heap take up to this much from the total that a tool shows. */
const LEAST_SHARE_SHOWN = 0.8;
/** A few cards show a little more than the box says. */
const MOST_SHARE_SHOWN = 1.03;

/** The desktop cards are "GeForce GTX 1060 6GB", "NVIDIA T1000" and, in capitals, "GeForce RTX 2080 SUPER". */
const LAPTOP_NAMES = [/\b(GeForce GTX 1060|Quadro T1000)$/i, /\bGeForce RTX 20[78]0 Super$/];

/** The catalogue's model for a device, or null where none is certain. A slice of a card is never its parent. */
export function identifyCard(catalog: Catalog, device: DeviceIdentity, totalBytes: number | null): Card | null {
  if (device.kind === 'software' || device.partition) return null;
  // AMD's OpenCL gives the chip as the name, and the product beside it.
  const name = (device.boardName || device.name)?.trim() ?? '';
  const chosen =
    catalog.byTeamAlias.get(name.toLowerCase()) ?? catalog.byTeamAlias.get(device.name?.toLowerCase() ?? '');
  if (chosen) return chosen;
  if (isTruncatedName(name)) return bySize(cardsCutTo(catalog.cards, name, totalBytes), totalBytes);
  const spelling = readSpelling(name);
  const named = byName(catalog, name, spelling, device);
  // A name that is unknown but definite may be another product on the same chip, so the PCI id cannot overrule it.
  const vague = spelling.key === '' || name.includes('/');
  const variants =
    named.length === 0 && vague ? byPciId(catalog, { ...device, pciId: device.pciId ?? intelIdIn(name) }) : named;
  const sized = variants.filter((card) => hasSize(card, spelling.sizeBytes));
  // Apple's OpenCL, whose driver calls itself 1.2, shows a share of the memory that can equal a smaller variant.
  const showsShare = spelling.vendor === 'apple' && device.driver?.startsWith('1.2');
  return bySize(sized, showsShare ? null : totalBytes);
}

function byName(catalog: Catalog, name: string, spelling: Spelling, device: DeviceIdentity): Card[] {
  const isLaptop = LAPTOP_PCI_IDS.has(device.pciId ?? '') || LAPTOP_NAMES.some((laptop) => laptop.test(name));
  const unmarkedLaptop = isLaptop && !spelling.key.endsWith('laptop');
  const vendor = spelling.vendor ?? vendorOfName(device.vendor ?? '');
  const cards = catalog.bySpelling.get(unmarkedLaptop ? `${spelling.key}laptop` : spelling.key) ?? [];
  return cards.filter((card) => vendor === null || card.vendor === null || card.vendor === vendor);
}

export function hasSize(card: Card, sizeBytes: number | null): boolean {
  if (sizeBytes === null || sizeBytes === card.advertisedBytes) return true;
  return card.aliases.some((alias) => readSpelling(alias).sizeBytes === sizeBytes);
}

/** Intel's runtime calls a card that is newer than itself "Intel(R) Graphics [0xe223]". */
function intelIdIn(name: string): string | null {
  const id = /^Intel.*\[0x(\w{4})\]$/.exec(name)?.[1];
  return id ? `8086:${id.toLowerCase()}` : null;
}

function byPciId(catalog: Catalog, { pciId, pciRevision }: DeviceIdentity): Card[] {
  return catalog.cards.filter((card) => card.pciIds.some((id) => id === pciId || id === `${pciId}:${pciRevision}`));
}

function bySize(variants: Card[], totalBytes: number | null): Card | null {
  if (totalBytes === null) return only(variants);
  // More than the box says is another variant, or a modified card.
  const roomy = variants.filter((card) => totalBytes <= card.advertisedBytes * MOST_SHARE_SHOWN);
  if (variants.length === 1) return only(roomy);
  // An AMD APU shows the part of the system's memory that its firmware sets aside, which can be any part.
  if (roomy.every((card) => card.vendor === 'amd' && card.segment === 'system')) {
    return only(roomy.filter((card) => totalBytes < card.advertisedBytes));
  }
  const [smallest] = roomy.toSorted((a, b) => a.advertisedBytes - b.advertisedBytes);
  if (!smallest || totalBytes < smallest.advertisedBytes * LEAST_SHARE_SHOWN) return null;
  return only(roomy.filter((card) => card.advertisedBytes === smallest.advertisedBytes));
}

function only(cards: Card[]): Card | null {
  return cards.length === 1 ? (cards[0] ?? null) : null;
}
