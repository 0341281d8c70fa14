import { InputError } from '@tare/schema';
import { checkDeviceCount, type DumpedDevice, type Warn } from '../dump.ts';
import { blocksOf, cellsOf, firstFields } from '../pasted/lines.ts';
import { readRuns } from '../pasted/repeats.ts';
import type { Section, TextFormat } from '../pasted/sections.ts';
import {
  asList,
  at,
  hexIdOf,
  knownText,
  parseFlag,
  parseMemoryCell,
  parseSizeWithUnit,
  parseToolSize,
  pciAddressOf,
  pciIdOf,
} from '../values.ts';

const INTEL_VENDOR_ID = '8086';
/** The table wraps a name after so many characters, also within a word. */
const NAME_WIDTH = 22;
const BUS_CELL = /^([\da-f]{4}:[\da-f]{2}:[\da-f]{2}\.\d)(?: |$)/i;

/** The plain table of version 2, and `xpu-smi discovery -d N` of every version. */
export const xpuSmiText: TextFormat = {
  name: 'xpu-smi',
  banner: /\| ?(Intel XPU-SMI v\d|Device ID ?\| ?Device Information)/i,
  sign: /^\| ?\d+ (Intel\(R\) |\| ?Device (Type|Name):)/i,
  read,
};

/** The table spells a card's name and driver in its own way, and says less, so discovery stands for a card in both. */
function read(sections: Section[], warn: Warn): DumpedDevice[] {
  const discoveries = new Set(sections.filter(({ lines }) => lines.some((line) => /\| ?Device Name:/i.test(line))));
  const tables = sections.filter((section) => !discoveries.has(section));
  const discovered = readRuns([...discoveries], ({ lines }) => readDiscovery(cellsOf(lines)), warn);
  // A copy often starts just below a prompt, and the next prompt is the same machine's.
  const firstMachine = sections.find(({ machine }) => machine !== null)?.machine;
  const placeOf = ({ machine, device }: DumpedDevice): string => `${machine ?? firstMachine} ${device.pciAddress}`;
  const places = new Set(discovered.map(placeOf));
  const listed = readRuns(tables, ({ lines }) => readTable(cellsOf(lines)), warn);
  return [...discovered, ...listed.filter((dumped) => !places.has(placeOf(dumped)))];
}

/** The list of all devices, without -d, has no sizes. That of virtual functions has sizes, and no names. */
function readDiscovery(cells: string[]): DumpedDevice[] {
  return blocksOf(cells, /^\d+$/).flatMap((block) => {
    const fields = firstFields(block);
    if (!fields.has('device name') || !fields.has('memory physical size')) return [];
    return intelDevice({
      name: fields.get('device name'),
      address: fields.get('pci bdf address'),
      deviceId: fields.get('pci device id'),
      driver: fields.get('driver version'),
      ecc: fields.get('ecc state'),
      memory: {
        totalBytes: parseSizeWithUnit(fields.get('memory physical size'), 'the memory physical size'),
        claimedMaxAllocationBytes: parseSizeWithUnit(fields.get('max mem alloc size'), 'the max mem alloc size'),
      },
    });
  });
}

/** Its display column always says Off, and its processes' sizes can exceed the card's, so neither is read. */
function readTable(cells: string[]): DumpedDevice[] {
  const driver = /(?:Driver|KMD Version): ?(\S+)/i.exec(cells.find((cell) => /XPU-SMI/i.test(cell)) ?? '')?.[1];
  const rows = cells.flatMap((cell, at) => (BUS_CELL.test(cell) ? [at] : []));
  checkDeviceCount(rows.length);
  return rows.map((at) => {
    const [, index, start] = /^(\d+) (.{1,80}?)(?: On| Off)?$/i.exec(cells[at - 1] ?? '') ?? [];
    if (!start) throw new InputError("a row of xpu-smi's table is damaged: run xpu-smi discovery -d 0");
    const ecc = parseFlag(cells[at + 1]) === null ? undefined : cells[at + 1];
    const below = cells.slice(ecc ? at + 2 : at + 1, at + 9);
    // The fan's speed opens the last line of a card.
    const fanAt = below.findIndex((cell) => /^(N\/A|\d+%) /i.test(cell));
    return intelDevice({
      name: joinName([start, ...below.slice(0, Math.max(0, fanAt))]),
      address: BUS_CELL.exec(cells[at] ?? '')?.[1],
      driver,
      ecc,
      memory: parseMemoryCell(fanAt < 0 ? undefined : below[fanAt + 1], `GPU ${index}`),
    });
  });
}

/** A full line was cut within a word, unless the next one starts with a word that names end in. */
function joinName(parts: string[]): string {
  const isCutInWord = (at: number): boolean =>
    parts[at - 1]?.length === NAME_WIDTH && !/^(Graphics|GPU|\[)/i.test(parts[at] ?? '');
  return parts.map((part, at) => (at === 0 || isCutInWord(at) ? part : ` ${part}`)).join('');
}

function devicesOf(json: unknown): unknown[] {
  return asList(at(json, 'device_list') ?? json).filter((device) => at(device, 'device_name') !== undefined);
}

export function isXpuSmiJson(json: unknown): boolean {
  return devicesOf(json).some((device) => at(device, 'device_id') !== undefined);
}

/** Reads `xpu-smi discovery -d N -j`. */
export function readXpuSmiJson(json: unknown): DumpedDevice[] {
  const devices = devicesOf(json).filter((device) => at(device, 'memory_physical_size_byte') !== undefined);
  checkDeviceCount(devices.length);
  return devices.map((device) => {
    const size = (field: string): number | null => parseToolSize(at(device, field), 'B', field);
    return intelDevice({
      name: at(device, 'device_name'),
      address: at(device, 'pci_bdf_address') ?? at(device, 'device_id'),
      deviceId: at(device, 'pci_device_id'),
      driver: at(device, 'driver_version'),
      ecc: at(device, 'memory_ecc_state'),
      memory: {
        totalBytes: size('memory_physical_size_byte'),
        claimedMaxAllocationBytes: size('max_mem_alloc_size_byte'),
      },
    });
  });
}

type Shown = Partial<Record<'name' | 'address' | 'deviceId' | 'driver' | 'ecc', unknown>> &
  Pick<DumpedDevice, 'memory'>;

/** Intel makes a UUID from the address and the model, so it proves nothing. */
function intelDevice({ name, address, deviceId, driver, ecc, memory }: Shown): DumpedDevice {
  const pciAddress = pciAddressOf(address);
  return {
    position: String(pciAddress ?? knownText(address)),
    device: {
      name: knownText(name),
      vendor: 'intel',
      driver: knownText(driver),
      // Intel's built-in graphics always has this address.
      kind: pciAddress === null ? null : pciAddress === '0000:00:02.0' ? 'integrated' : 'discrete',
      pciAddress,
      pciId: pciIdOf(INTEL_VENDOR_ID, hexIdOf(deviceId)),
      ecc: parseFlag(ecc),
    },
    // Where it cannot reach the memory, it says 0.00 MiB.
    memory: { ...memory, totalBytes: memory.totalBytes || null },
  };
}
