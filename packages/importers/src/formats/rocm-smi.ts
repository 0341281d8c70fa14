import { InputError } from '@tare/schema';
import { checkDeviceCount, type DumpedDevice } from '../dump.ts';
import { at, hexIdOf, isRecord, knownText, parseToolSize, pciAddressOf, pciIdOf } from '../values.ts';
import { AMD_VENDOR_ID, amdKind, amdName } from './amd.ts';

/** Those of a card that are read here. */
export const ROCM_SMI_FIELDS = new Set([
  ...['card series', 'card model', 'device name', 'device id', 'device rev', 'gpu id', 'gfx version', 'unique id'],
  ...['pci bus', 'vbios version', 'vram total memory (b)', 'vram total used memory (b)'],
]);

function cardsOf(json: unknown): [string, unknown][] {
  return Object.entries(isRecord(json) ? json : {}).filter(([key]) => /^card\d+$/i.test(key));
}

export function isRocmSmi(json: unknown): boolean {
  return cardsOf(json).length > 0;
}

/** Reads `rocm-smi --json`. GTT is host RAM, and is left out. */
export function readRocmSmi(json: unknown): DumpedDevice[] {
  const cards = cardsOf(json);
  checkDeviceCount(cards.length);
  const driver = knownText(at(json, 'system', 'driver version'));
  const devices = cards.map(([key, card]): DumpedDevice => {
    const size = (field: string): number | null =>
      parseToolSize(at(card, `${field} (b)`) ?? at(card, field), 'B', field);
    const pciAddress = pciAddressOf(at(card, 'pci bus'));
    return {
      position: `${key.toLowerCase()} ${pciAddress} ${knownText(at(card, 'unique id'))}`,
      host: { os: 'linux' },
      device: {
        name: amdName(at(card, 'card series'), at(card, 'device name')),
        vendor: 'amd',
        driver,
        kind: amdKind(at(card, 'gfx version')),
        pciAddress,
        pciId: pciIdOf(AMD_VENDOR_ID, hexIdOf(deviceIdOf(card))),
        pciRevision: hexIdOf(at(card, 'device rev'), 2),
        firmware: knownText(at(card, 'vbios version')),
      },
      memory: { totalBytes: size('vram total memory'), otherProcessBytes: size('vram total used memory') },
    };
  });
  if (devices.some(({ device, memory }) => device.name || device.pciId || memory.totalBytes !== null)) return devices;
  throw new InputError('rocm-smi output with no name and no memory size: add --showproductname --showmeminfo vram');
}

/** "Card model" is the device only in the releases that also give a GFX version. Before, it is the board's id. */
function deviceIdOf(card: unknown): unknown {
  return at(card, 'device id') ?? at(card, 'gpu id') ?? (at(card, 'gfx version') && at(card, 'card model'));
}
