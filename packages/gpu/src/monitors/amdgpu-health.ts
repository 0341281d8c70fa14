import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type DriverFault, type HealthCounters, MiB } from '@tare/schema';
import { entries, readNumber, readText } from './files.ts';

/** amdgpu allows a card one bad page for each 100 MiB, and warns at nine tenths of that (amdgpu_ras_eeprom.c). */
const BYTES_PER_BAD_PAGE = 100 * MiB;
const WARNING_SHARE = 0.9;
/** The PCI classes of Instinct cards: "other display controller" and "processing accelerator". */
const ACCELERATOR_CLASS = /^0x(0380|12)/;

export const sensorsOf = (card: string): string => entries(join(card, 'device/hwmon'), /^hwmon\d+$/)[0] ?? card;

/** The firmware slows the card when its edge, junction or memory reaches its critical temperature. */
export function amdgpuThrottleReasonsOf(card: string): string[] | null {
  const sensors = sensorsOf(card);
  const marginsMillicelsius = [1, 2, 3].flatMap((sensor) => {
    const [now, critical] = [readNumber(sensors, `temp${sensor}_input`), readNumber(sensors, `temp${sensor}_crit`)];
    return now !== null && critical ? [critical - now] : [];
  });
  if (marginsMillicelsius.length === 0) return null;
  return Math.min(...marginsMillicelsius) <= 0 ? ['thermal'] : [];
}

export function amdgpuHealthOf(card: string): HealthCounters {
  const ras = join(card, 'device/ras');
  // A file for each block of the chip, with lines such as "ue: 0" and "ce: 3".
  const blocks = entries(ras, /_err_count$/).flatMap((file) => readText(file) ?? []);
  const errors = (kind: string): number | null => {
    const counts = blocks.map((text) => Number(new RegExp(`^${kind}: *(\\d+)`, 'm').exec(text)?.[1] ?? 0));
    return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : null;
  };
  // A line for each bad page, which ends in R (reserved), P (pending) or F (cannot be reserved).
  const pages: string[] = readText(ras, 'gpu_vram_bad_pages')?.match(/[RPF]$/gm) ?? [];
  const totalBytes = readNumber(card, 'device/mem_info_vram_total');
  return {
    uncorrectableErrors: errors('ue'),
    correctedErrors: errors('ce'),
    ...(existsSync(join(ras, 'gpu_vram_bad_pages')) && {
      retiredPages: pages.length,
      retiredPageLimit: totalBytes && Math.ceil((WARNING_SHARE * totalBytes) / BYTES_PER_BAD_PAGE),
      pageRetirementPending: pages.includes('P'),
      rowRemapFailed: pages.includes('F'),
    }),
    throttleReasons: amdgpuThrottleReasonsOf(card),
  };
}

/** A device that has left the bus reads as all ones, while the driver's own files go on answering. */
function isOffTheBus(card: string): boolean {
  const header = Buffer.alloc(16);
  let file: number | undefined;
  try {
    file = openSync(join(card, 'device/config'), 'r');
    readSync(file, header);
  } catch {
    // A sandbox may hide this file, which says nothing of the card.
  }
  if (file !== undefined) closeSync(file);
  return header.every((byte) => byte === 0xff);
}

/** The names are those that the card had when it was listed. */
export function lossOf(card: string, deviceId: string, pciAddress: string): DriverFault | undefined {
  if (existsSync(join(card, 'device/mem_info_vram_total')) && !isOffTheBus(card)) return undefined;
  const message = `AMD card ${deviceId} at ${pciAddress} is lost: it has fallen off the bus`;
  const advice =
    'See what dmesg says of amdgpu, and power-cycle the host. If it recurs, check its power, cooling and seat.';
  return { code: 'card-lost', message, advice, vendor: 'amd', deviceId, pciAddress };
}

/** Accelerators that no driver has taken. A processor's own graphics are often left so on purpose, and do not count. */
export function driverlessCards(sysfs: string): DriverFault[] {
  return entries(join(sysfs, 'bus/pci/devices'), /:/)
    .filter(
      (device) => readText(device, 'vendor') === '0x1002' && ACCELERATOR_CLASS.test(readText(device, 'class') ?? ''),
    )
    .filter((device) => entries(device, /^driver$/).length === 0)
    .map((device) => ({
      code: 'driver-broken',
      message: `The AMD card at ${basename(device)} has no driver`,
      advice: 'See what dmesg says of amdgpu. After a kernel upgrade, the module may need building again.',
      vendor: 'amd',
      deviceId: null,
      pciAddress: basename(device),
    }));
}
