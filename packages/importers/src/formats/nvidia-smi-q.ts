import { type Holder, InputError } from '@tare/schema';
import { checkDeviceCount, type DumpedDevice, vgpuProfileOf, type Warn, warnOfUnlisted } from '../dump.ts';
import { blocksOf, fieldOf, firstFields } from '../pasted/lines.ts';
import { readRuns } from '../pasted/repeats.ts';
import type { Section, TextFormat } from '../pasted/sections.ts';
import { timestampOf } from '../timestamp.ts';
import { knownText, parseCount, parseSizeWithUnit, pciAddressOf } from '../values.ts';
import { migSlice, nvidiaDevice, nvidiaHolder, nvidiaHost } from './nvidia.ts';
import { queryHealth } from './nvidia-health.ts';

const CARD_LINE = /^GPU [\da-f]{1,8}:[\da-f]{1,2}:[\da-f]{1,2}(\.\d)?$/i;

/** `nvidia-smi -q`, whole or with `-d MEMORY`. */
export const nvidiaSmiQuery: TextFormat = {
  name: 'nvidia-smi-q',
  banner: /^=* ?NVSMI LOG ?=*$/i,
  sign: CARD_LINE,
  read: (sections, warn) => readRuns(sections, (section) => readLog(section, warn), warn),
};

/** Values by `heading/label`, and by the label alone. Headings and not indentation place a line, since forums drop that. */
type Fields = Map<string, string>;

const ECC_SPAN = /^(volatile|aggregate)$/;
const ECC_BITS = /^(single|double) bit$/;
/** Drivers before 331 say "Memory Usage", and a slice's is "Shared" since 580. */
const MEMORY_HEADING = /^(shared )?(fb )?memory usage$/;

function readLog({ lines }: Section, warn: Warn): DumpedDevice[] {
  const log = firstFields(lines);
  const blocks = blocksOf(lines, CARD_LINE);
  const devices = blocks.flatMap((block) => readGpu(block, log));
  checkDeviceCount(devices.length);
  if (devices.length > 0) warnOfUnlisted('nvidia-smi', parseCount(log.get('attached gpus')), blocks.length, warn);
  return devices;
}

function sortLines(lines: string[]): { card: Fields; slices: Fields[]; processes: Fields[] } {
  const [card, slices, processes]: [Fields, Fields[], Fields[]] = [new Map(), [], []];
  let [owner, heading, span] = [card, '', ''];
  for (const line of lines) {
    const [label, value] = fieldOf(line);
    if (label === 'mig device' && value === null) {
      owner = new Map();
      checkDeviceCount(slices.push(owner));
    } else if (label === 'process id' && heading === 'processes') {
      owner = new Map();
      processes.push(owner);
    } else if (label === 'accounting mode' || (MEMORY_HEADING.test(label) && owner.has('memory/total'))) owner = card;
    if (value !== null) {
      for (const key of [`${heading}/${label}`, label]) if (!owner.has(key)) owner.set(key, value);
      continue;
    }
    if (ECC_SPAN.test(label)) span = label;
    heading = MEMORY_HEADING.test(label) ? 'memory' : ECC_BITS.test(label) ? `${span} ${label}` : label.slice(0, 64);
  }
  return { card, slices, processes };
}

function readGpu([title = '', ...lines]: string[], log: Fields): DumpedDevice[] {
  const { card: fields, slices, processes } = sortLines(lines);
  const get = (key: string): string | null => knownText(fields.get(key));
  const name = get('product name');
  const isVgpu = /^vgpu$/i.test(get('virtualization mode') ?? '');
  if (!fields.has('memory/total') && !fields.has('fb memory usage') && !isVgpu) {
    // Another choice of -d.
    if (!fields.has('product name')) return [];
    throw new InputError(`${title} has no FB Memory Usage: is the output of nvidia-smi -q cut short?`);
  }
  const pciAddress = pciAddressOf(title);
  const card: DumpedDevice = {
    uuid: get('gpu uuid'),
    position: title.toLowerCase(),
    dumpedAt: timestampOf(log.get('timestamp')?.slice(0, 64) ?? ''),
    host: nvidiaHost(get('driver model/current'), get('hostname')),
    device: {
      ...nvidiaDevice({
        name,
        // Since 610 a note follows the number.
        driver: knownText((log.get('driver version') ?? log.get('kmd version'))?.split(' ')[0]),
        pciAddress,
        deviceId: get('pci/device id'),
        firmware: get('vbios version'),
        ecc: get('ecc mode/current'),
        migMode: get('mig mode/current'),
        display: get('display active'),
      }),
      partition: isVgpu ? { kind: 'vgpu', profile: vgpuProfileOf(name), parentId: null } : null,
    },
    memory: memoryOf(fields),
    health: queryHealth(get),
    holders: processes.map(holderOf),
  };
  const sliceOf = (slice: Fields): DumpedDevice =>
    migSlice(card, {
      gpuInstance: slice.get('gpu instance id'),
      computeInstance: slice.get('compute instance id'),
      computeUnits: parseCount(slice.get('multiprocessor count')),
      memory: memoryOf(slice),
    });
  return [card, ...slices.map(sliceOf)];
}

function memoryOf(fields: Fields): DumpedDevice['memory'] {
  const size = (label: string): number | null =>
    parseSizeWithUnit(fields.get(`memory/${label}`), `the memory's ${label}`);
  return { totalBytes: size('total'), reservedBytes: size('reserved'), otherProcessBytes: size('used') };
}

function holderOf(fields: Fields): Partial<Holder> {
  const size = fields.get('used gpu memory');
  return nvidiaHolder({ pid: fields.get('process id'), type: fields.get('type'), name: fields.get('name'), size });
}
