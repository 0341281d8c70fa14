import { type Holder, InputError } from '@tare/schema';
import { checkDeviceCount, type DumpedDevice, type Warn } from '../dump.ts';
import { cellsOf } from '../pasted/lines.ts';
import { readRuns } from '../pasted/repeats.ts';
import type { Section, TextFormat } from '../pasted/sections.ts';
import { parseCount, parseFlag, parseMemoryCell, pciAddressOf } from '../values.ts';
import { migSlice, nvidiaHolder, nvidiaHost, nvidiaKind } from './nvidia.ts';

/** The plain `nvidia-smi`, since the drivers of 2013. */
export const nvidiaSmiTable: TextFormat = {
  name: 'nvidia-smi-table',
  banner: /\| ?NVIDIA-SMI \d/i,
  sign: /\| ?Fan Temp Perf |^\| ?\d+ (NVIDIA|GeForce|Tesla|Quadro|TITAN|GRID) [^|]{1,60}\| ?[\da-f]{4,8}:/i,
  read: (sections, warn) => readRuns(sections, (section) => readTable(section, warn), warn),
};

/** The index, the name, and the persistence mode or Windows's driver model. */
const NAME_CELL = /^(\d+) (.{1,80}?) ?(?<![a-z\d])(On|Off|N\/A|ERR!|(WDDM|TCC|MCDM))\*?$/i;
/** The bus address and whether a display is active. A Jetson has neither. */
const BUS_CELL = /^([\da-f]{4,8}:[\da-f]{2}:[\da-f]{2}\.\d|N\/A) ?(On|Off|N\/A|ERR!)$/i;
const BUS_ADDRESS = /^[\da-f]{4,8}:[\da-f]{2}:[\da-f]{2}\.\d/i;
/** The GPU, its GPU and compute instances, and the slice's index. */
const SLICE_CELL = /^(\d+) (\d+) (\d+) \d+$/;
/** The instances came with driver 450, and the type with 340. */
const PROCESS_CELL =
  /^(\d+) (?:(?:\d+|N\/A) (?:\d+|N\/A) )?(\d+) (?:([CGMO](?:\+[CGM])*) )?(.{1,512}) (\d+ ?Mi?B|N\/A)$/i;

function readTable({ lines, printedAt }: Section, warn: Warn): DumpedDevice[] {
  const cells = cellsOf(lines);
  const devices: DumpedDevice[] = [];
  const cards = new Map<string, DumpedDevice>();
  let driver: string | null = null;
  for (const [at, cell] of cells.entries()) {
    if (/^NVIDIA-SMI /i.test(cell)) driver = /(?:Driver|KMD) Version: ?(\d[\d.]*)/i.exec(cell)?.[1] ?? null;
    const index = /^\d+/.exec(cell)?.[0] ?? '';
    const card = cards.get(index);
    const [, , gpuInstance, computeInstance] = SLICE_CELL.exec(cell) ?? [];
    const next = cells[at + 1] ?? '';
    if (NAME_CELL.test(cell) && BUS_CELL.test(next)) {
      const found = { ...readCard(cells.slice(at, at + 7), driver, warn), dumpedAt: printedAt };
      cards.set(index, found);
      checkDeviceCount(devices.push(found));
    } else if (BUS_ADDRESS.test(next) && next.includes(' ')) {
      throw new InputError(`the row "${cell.slice(0, 60)}" of nvidia-smi's table is damaged: run nvidia-smi -q`);
    } else if (card && gpuInstance) {
      const memory = parseMemoryCell(next, `a MIG slice of GPU ${index}`);
      const computeUnits = parseCount(cells[at + 2]?.split(' ')[0]);
      checkDeviceCount(devices.push(migSlice(card, { gpuInstance, computeInstance, computeUnits, memory })));
    } else card?.holders?.push(...holdersOf(cell));
  }
  return devices;
}

/** A card has two lines of three cells each, and since driver 450 a third line with its MIG mode. */
function readCard(cells: string[], driver: string | null, warn: Warn): DumpedDevice {
  const [nameCell = '', busCell = '', eccCell = '', , memoryCell, , migCell] = cells;
  const [, index, shownName = '', , driverModel] = NAME_CELL.exec(nameCell) ?? [];
  const [, address, display = ''] = BUS_CELL.exec(busCell) ?? [];
  const name = /^(ERR!|N\/A|Unknown Error)$/i.test(shownName) ? null : shownName;
  if (cells.slice(0, 6).some((cell) => cell.includes('ERR!'))) {
    warn(`nvidia-smi shows ERR! for GPU ${index}, which may be faulty: nvidia-smi -q says more.`);
  }
  // With ECC on, the cell counts the uncorrectable errors. A star marks a change that waits for a restart.
  const ecc = eccCell.replace('*', '');
  const uncorrectableErrors = parseCount(ecc);
  const pciAddress = pciAddressOf(address);
  return {
    position: `${index} ${pciAddress}`,
    host: nvidiaHost(driverModel, null),
    device: {
      name,
      vendor: 'nvidia',
      driver,
      kind: nvidiaKind(name),
      pciAddress,
      ecc: uncorrectableErrors === null ? switchOf(ecc) : true,
      migEnabled: /^(en|dis)abled/i.test(migCell ?? '') ? parseFlag(migCell?.replace('*', '')) : null,
      display: switchOf(display),
    },
    memory: parseMemoryCell(memoryCell, `GPU ${index}`),
    health: { uncorrectableErrors },
    holders: [],
  };
}

function switchOf(text: string): boolean | null {
  return /^(on|off)$/i.test(text) ? text.toLowerCase() === 'on' : null;
}

function holdersOf(cell: string): Partial<Holder>[] {
  const [, , pid, type, name, size] = PROCESS_CELL.exec(cell) ?? [];
  return pid === undefined ? [] : [nvidiaHolder({ pid, type, name, size })];
}
