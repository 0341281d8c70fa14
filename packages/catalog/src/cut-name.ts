// nvidia-smi's table ends a name that is too long for its column in three dots.
import { GiB } from '@tare/schema';
import type { Card } from './card.ts';

/** ECC and the driver's share take up to this much from the total in the table. */
const LEAST_SHARE_SHOWN = 0.87;
/** Below this size NVIDIA has sold many models that the catalogue lacks, so a brand and a size prove nothing. */
const LEAST_TELLING_BYTES = 10 * GiB;

export function isTruncatedName(name: string): boolean {
  return name.endsWith('...');
}

/** The names that NVIDIA's drivers give a card, without the "NVIDIA" that the newer ones put before them. */
function driverNames({ name, aliases, id }: Card): string[] {
  return [name, ...aliases].flatMap((listed) => {
    const sized = listed.replace(/^NVIDIA /i, '');
    const [, model = sized, size = ''] = /^(.*?)( \d+GB)?$/.exec(sized) ?? [];
    const full = model.replace(/ Ada\b/, '$& Generation').replace(/ (Server|Workstation)$/, '$& Edition');
    const chip = full.replace(/ Laptop$/, '');
    if (chip === full)
      return id.includes('geforce-rtx') ? [full] : [full, full + size, full.replace(/(?<=^A\d00) PCIe$/, `${size}$&`)];
    const isUnmarked = /\b(GTX|Quadro|GeForce RTX 20)/.test(chip);
    return isUnmarked ? [chip, `${chip} with Max-Q Design`] : [`${full} GPU`, `${chip}${size} Laptop GPU`];
  });
}

function plain(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z0-9]/g, ' ')
    .replace(/sxm\d?/, 'sxm#');
}

/** The cards whose name would be cut to this one, and that can show this total. */
export function cardsCutTo(cards: Card[], shown: string, totalBytes: number | null): Card[] {
  const start = plain(shown.slice(0, -3));
  if (totalBytes === null || (!/\d/.test(start) && totalBytes < LEAST_SHARE_SHOWN * LEAST_TELLING_BYTES)) return [];
  // A name that fits the column is not cut, which tells "RTX 4070 SUPER" from "RTX 4070 Ti".
  const isCutToIt = (name: string): boolean => name.length > start.length + 3 && name.startsWith(start);
  return cards.filter(
    (card) =>
      card.vendor === 'nvidia' &&
      totalBytes >= card.advertisedBytes * LEAST_SHARE_SHOWN &&
      driverNames(card).some((name) => [name, `NVIDIA ${name}`].map(plain).some(isCutToIt)),
  );
}
