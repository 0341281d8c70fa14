import { InputError } from '@tare/schema';
import { checkDeviceCount, type DumpedDevice } from '../dump.ts';
import {
  asList,
  at,
  hexIdOf,
  isRecord,
  knownText,
  parseCount,
  parseToolSize,
  pciAddressOf,
  pciIdOf,
} from '../values.ts';
import { AMD_VENDOR_ID, amdKind, amdName } from './amd.ts';

/** By release and subcommand. */
const TOTAL_PATHS = ['vram.size', 'vram.vram_size_mb', 'mem_usage.total_vram', 'vram_total', 'fb_usage.vram_total'];
const USED_PATHS = ['mem_usage.used_vram', 'vram_used', 'fb_usage.vram_used'];

/** Before ROCm 7 the list of GPUs is the whole file. */
function gpusOf(json: unknown): unknown[] {
  return asList(at(json, 'gpu_data') ?? json).filter((gpu) => parseCount(at(gpu, 'gpu')) !== null);
}

export function isAmdSmi(json: unknown): boolean {
  return gpusOf(json).length > 0;
}

/** Reads `amd-smi static`, `metric` or `monitor` with `--json`. */
export function readAmdSmi(json: unknown): DumpedDevice[] {
  const gpus = gpusOf(json);
  checkDeviceCount(gpus.length);
  const devices = gpus.map(readGpu);
  if (devices.some(({ device, memory }) => device.name || memory.totalBytes !== null)) return devices;
  throw new InputError('amd-smi output with no name and no memory size: run amd-smi static --json');
}

function readGpu(gpu: unknown): DumpedDevice {
  const asic = at(gpu, 'asic');
  const pciAddress = pciAddressOf(at(gpu, 'bus', 'bdf') ?? at(gpu, 'bdf'));
  return {
    position: `${parseCount(at(gpu, 'gpu'))} ${pciAddress} ${knownText(at(asic, 'asic_serial'))}`,
    device: {
      name: amdName(at(asic, 'market_name'), at(gpu, 'board', 'product_name')),
      vendor: 'amd',
      driver: knownText(at(gpu, 'driver', 'version') ?? at(gpu, 'driver', 'driver_version')),
      kind: amdKind(at(asic, 'target_graphics_version')),
      pciAddress,
      pciId: pciIdOf(AMD_VENDOR_ID, hexIdOf(at(asic, 'device_id'))),
      pciRevision: hexIdOf(at(asic, 'rev_id'), 2),
      firmware: knownText(at(gpu, 'vbios', 'part_number') ?? at(gpu, 'ifwi', 'part_number')),
      computeUnits: parseCount(at(asic, 'num_compute_units')),
    },
    memory: {
      totalBytes: firstSize(gpu, TOTAL_PATHS),
      otherProcessBytes: firstSize(gpu, USED_PATHS),
    },
    health: { uncorrectableErrors: errorsOf(gpu, 'uncorrectable'), correctedErrors: errorsOf(gpu, 'correctable') },
  };
}

/** Of `metric --ecc`, whose names change by release. */
function errorsOf(gpu: unknown, kind: string): number | null {
  return parseCount([`total_${kind}_count`, `total_${kind}`, kind].map((name) => at(gpu, 'ecc', name)).find(knownText));
}

/** A size is `{ value, unit }`, or in early releases `"65520 MB"` or a bare number of MiB. */
function firstSize(gpu: unknown, paths: string[]): number | null {
  const sizes = paths.map((path) => {
    const size = at(gpu, ...path.split('.'));
    return parseToolSize(isRecord(size) ? at(size, 'value') : size, knownText(at(size, 'unit')) ?? 'MB', path);
  });
  return sizes.find((size) => size !== null) ?? null;
}
