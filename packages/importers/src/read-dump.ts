import { InputError } from '@tare/schema';
import { checkDeviceCount, type Dump, type DumpedDevice, type Warn } from './dump.ts';
import { isAmdSmi, readAmdSmi } from './formats/amd-smi.ts';
import { clinfoText, isClinfoJson, readClinfoJson } from './formats/clinfo.ts';
import { deviceQuery } from './formats/device-query.ts';
import { nvidiaSmiCsv } from './formats/nvidia-smi-csv.ts';
import { nvidiaSmiQuery } from './formats/nvidia-smi-q.ts';
import { nvidiaSmiTable } from './formats/nvidia-smi-table.ts';
import { nvidiaSmiXml } from './formats/nvidia-smi-xml.ts';
import { isRocmSmi, readRocmSmi } from './formats/rocm-smi.ts';
import { rocmSmiText } from './formats/rocm-smi-text.ts';
import { rocminfo } from './formats/rocminfo.ts';
import { isVulkanReport, readVulkanReport } from './formats/vulkan-gpuinfo.ts';
import { vulkaninfo } from './formats/vulkaninfo.ts';
import { isXpuSmiJson, readXpuSmiJson, xpuSmiText } from './formats/xpu-smi.ts';
import { adviceFor, adviceForMissed } from './pasted/near-misses.ts';
import { withEachCardOnce } from './pasted/same-cards.ts';
import { type Section, splitIntoSections, type TextFormat } from './pasted/sections.ts';
import { MAX_NESTING, parseJsonValues } from './text.ts';

const TEXT_FORMATS: TextFormat[] = [
  nvidiaSmiXml,
  nvidiaSmiTable,
  nvidiaSmiQuery,
  nvidiaSmiCsv,
  deviceQuery,
  rocmSmiText,
  rocminfo,
  xpuSmiText,
  vulkaninfo,
  clinfoText,
];

const JSON_FORMATS = [
  { name: 'rocm-smi', matches: isRocmSmi, read: readRocmSmi },
  { name: 'amd-smi', matches: isAmdSmi, read: readAmdSmi },
  { name: 'clinfo', matches: isClinfoJson, read: readClinfoJson },
  { name: 'xpu-smi', matches: isXpuSmiJson, read: readXpuSmiJson },
  { name: 'vulkan-gpuinfo', matches: isVulkanReport, read: readVulkanReport },
];

const UNKNOWN_JSON = 'JSON with no report of Tare, rocm-smi, amd-smi, xpu-smi, clinfo or vulkan.gpuinfo.org in it';

/** The devices of each vendor's tool whose output stands in a text. */
export function readDumps(text: string, warn: Warn): Dump[] {
  const sections = splitIntoSections(text, TEXT_FORMATS, warn);
  const byFormat = new Map<string, DumpedDevice[]>();
  let count = 0;
  const add = (format: string, devices: DumpedDevice[]): void => {
    count += devices.length;
    checkDeviceCount(count);
    if (devices.length > 0) byFormat.set(format, (byFormat.get(format) ?? []).concat(devices));
  };
  for (const format of TEXT_FORMATS) {
    const own = sections.filter((section) => section.format === format);
    if (own.length > 0) add(format.name, format.read(own, warn));
  }
  let hasUnknownJson = false;
  for (const value of sections.flatMap(jsonValuesOf)) {
    const format = JSON_FORMATS.find(({ matches }) => matches(value));
    if (format) add(format.name, format.read(value));
    else hasUnknownJson = true;
  }
  if (count === 0) {
    const cause = hasUnknownJson ? UNKNOWN_JSON : sections.length > 0 ? 'the output lists no device' : undefined;
    throw new InputError(adviceFor(text, cause));
  }
  if (hasUnknownJson) warn(`A part was left out: ${UNKNOWN_JSON}.`);
  for (const advice of adviceForMissed(text, [...byFormat.values()].flat())) warn(`A part was left out: ${advice}.`);
  return withEachCardOnce(
    [...byFormat].map(([format, devices]) => ({ format, devices })),
    warn,
  );
}

function jsonValuesOf({ format, rawLines, firstLine }: Section): unknown[] {
  return format === 'json' ? parseJsonValues(rawLines.join('\n'), firstLine, MAX_NESTING) : [];
}
