import { InputError } from '@tare/schema';
import { type DumpedDevice, type Warn, warnOfUnlisted } from '../dump.ts';
import { blocksOf, firstFields } from '../pasted/lines.ts';
import { readRuns } from '../pasted/repeats.ts';
import type { Section, TextFormat } from '../pasted/sections.ts';
import { knownText, parseCount, parseFlag, parseToolSize, pciAddressAt } from '../values.ts';
import { nvidiaKind } from './nvidia.ts';

const DEVICE_LINE = /^Device (\d+): "(.+)"$/i;

/** The CUDA samples' `deviceQuery` and `deviceQueryDrv`. */
export const deviceQuery: TextFormat = {
  name: 'devicequery',
  banner: /^(Detected|Found) \d+ CUDA Capable device|^CUDA Device Query|deviceQuery\S{0,8} Starting/i,
  sign: DEVICE_LINE,
  read: (sections, warn) => readRuns(sections, (section) => readRun(section, warn), warn),
};

/** `7974 MBytes (8361738240 bytes)`, and before CUDA 4 the bytes alone. */
const TOTAL = /^(?:[^(]{1,40}\()?(\d[\d,. ]{0,24}) bytes\)?$/i;

function readRun({ lines }: Section, warn: Warn): DumpedDevice[] {
  const devices = blocksOf(lines, DEVICE_LINE).map(readDevice);
  warnOfUnlisted(
    'deviceQuery',
    parseCount(/^(?:Detected|Found) (\d+)/i.exec(lines[0] ?? '')?.[1]),
    devices.length,
    warn,
  );
  return devices;
}

function readDevice(lines: string[]): DumpedDevice {
  const [, index, shownName] = DEVICE_LINE.exec(lines[0] ?? '') ?? [];
  const fields = firstFields(lines);
  const total = TOTAL.exec(fields.get('total amount of global memory') ?? '')?.[1];
  if (!total) throw new InputError(`device ${index} has no global memory in bytes: is deviceQuery's output cut short?`);
  const name = knownText(shownName);
  const place =
    fields.get('device pci domain id / bus id / location id') ?? fields.get('device pci bus id / pci location id');
  const [slot, bus, domain = 0] = (place?.split('/', 3) ?? []).map(parseCount).toReversed();
  const pciAddress = pciAddressAt(domain, bus, slot, 0);
  const processors = lines.map((line) => /^\( ?(\d+)\) Multiprocessors/i.exec(line)?.[1]).find(Boolean);
  return {
    position: `${index} ${pciAddress}`,
    // CUDA's total is already less what the driver reserves, and the API marks it so.
    api: 'cuda',
    host: { os: fields.has('cuda device driver mode (tcc or wddm)') ? 'windows' : null },
    device: {
      name,
      vendor: 'nvidia',
      kind: parseFlag(fields.get('integrated gpu sharing host memory')) ? 'integrated' : nvidiaKind(name),
      pciAddress,
      ecc: parseFlag(fields.get('device has ecc support') ?? fields.get('device has ecc support enabled')),
      watchdog: parseFlag(fields.get('run time limit on kernels')),
      computeUnits: parseCount(processors),
      cacheBytes: parseCount(fields.get('l2 cache size')?.replace(/ bytes$/i, '')),
    },
    memory: { totalBytes: parseToolSize(total, 'B', 'the global memory') },
  };
}
