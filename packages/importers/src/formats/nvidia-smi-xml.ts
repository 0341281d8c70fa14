import { type Holder, InputError, messageOf } from '@tare/schema';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { checkDeviceCount, type DumpedDevice, vgpuProfileOf } from '../dump.ts';
import { type TextFormat, textOfSections } from '../pasted/sections.ts';
import { MAX_NESTING } from '../text.ts';
import { timestampOf } from '../timestamp.ts';
import { asList, at, knownText, parseCount, parseToolSize, pciAddressOf } from '../values.ts';
import { migSlice, nvidiaDevice, nvidiaHolder, nvidiaHost } from './nvidia.ts';
import { xmlHealth } from './nvidia-health.ts';

const parser = new XMLParser({
  ignoreAttributes: false,
  parseTagValue: false,
  processEntities: false,
  maxNestedTags: MAX_NESTING,
  // Thousands of lines that nothing here reads.
  stopNodes: ['*.supported_clocks'],
});

const XML_START = /<\?xml|<!DOCTYPE|<nvidia_smi_log/i;

/** `nvidia-smi -q -x`. A loop or several hosts give one document after another, with any text around them. */
export const nvidiaSmiXml: TextFormat = {
  name: 'nvidia-smi-xml',
  sign: XML_START,
  read: (sections) => readDocuments(textOfSections(sections)),
};

function readDocuments(text: string): DumpedDevice[] {
  checkDeviceCount(text.match(/<(gpu|mig_device)[ >]/gi)?.length ?? 0);
  return text
    .split(/(?<=<\/nvidia_smi_log>)/i)
    .filter((part) => XML_START.test(part))
    .flatMap((part) => readDocument(part.slice(part.search(XML_START))));
}

function readDocument(xml: string): DumpedDevice[] {
  const log = at(parseXml(xml), 'nvidia_smi_log');
  if (log === undefined) throw new InputError('XML, but not from nvidia-smi -q -x: it has no <nvidia_smi_log>');
  return asList(at(log, 'gpu')).flatMap((gpu, index) => {
    const card = readCard(log, gpu, index);
    return [card, ...asList(at(gpu, 'mig_devices', 'mig_device')).map((slice) => readSlice(card, slice))];
  });
}

function parseXml(xml: string): unknown {
  if (/<!ENTITY/i.test(xml)) throw new InputError('the XML declares entities, which are never expanded');
  try {
    const document = parser.parse(xml);
    // The parser accepts a file that is cut short. nvidia-smi does not escape an & in a process's name.
    const verdict = XMLValidator.validate(xml.replaceAll('&', '+'));
    if (verdict !== true) throw new Error(`line ${verdict.err.line}: ${verdict.err.msg}`);
    return document;
  } catch (error) {
    const cause = messageOf(error).replace(/\s+/g, ' ').slice(0, 200);
    if (/maximum nested/i.test(cause)) throw new InputError(`nested more than ${MAX_NESTING} levels deep`);
    throw new InputError(`not valid XML, or cut short: ${cause}`);
  }
}

function readCard(log: unknown, gpu: unknown, index: number): DumpedDevice {
  const name = knownText(at(gpu, 'product_name'));
  const pciAddress = pciAddressOf(at(gpu, 'pci', 'pci_bus_id') ?? at(gpu, '@_id'));
  const isVgpu = /^vgpu$/i.test(knownText(at(gpu, 'gpu_virtualization_mode', 'virtualization_mode')) ?? '');
  return {
    uuid: knownText(at(gpu, 'uuid')),
    position: `${index} ${pciAddress}`,
    dumpedAt: timestampOf(knownText(at(log, 'timestamp')) ?? ''),
    host: nvidiaHost(at(gpu, 'driver_model', 'current_dm'), at(gpu, 'hostname')),
    device: {
      ...nvidiaDevice({
        name,
        driver: knownText(at(log, 'driver_version')) ?? knownText(at(log, 'kmd_version')),
        pciAddress,
        deviceId: at(gpu, 'pci', 'pci_device_id'),
        firmware: at(gpu, 'vbios_version'),
        ecc: at(gpu, 'ecc_mode', 'current_ecc'),
        migMode: at(gpu, 'mig_mode', 'current_mig'),
        display: at(gpu, 'display_active'),
      }),
      partition: isVgpu ? { kind: 'vgpu', profile: vgpuProfileOf(name), parentId: null } : null,
    },
    memory: readMemory(gpu),
    health: xmlHealth(gpu),
    holders: asList(at(gpu, 'processes', 'process_info')).map(readHolder),
  };
}

function readSlice(parent: DumpedDevice, slice: unknown): DumpedDevice {
  return migSlice(parent, {
    gpuInstance: at(slice, 'gpu_instance_id'),
    computeInstance: at(slice, 'compute_instance_id'),
    computeUnits: parseCount(at(slice, 'device_attributes', 'shared', 'multiprocessor_count')),
    memory: readMemory(slice),
  });
}

function readMemory(owner: unknown): DumpedDevice['memory'] {
  // Drivers before 331 call it memory_usage.
  const usage = at(owner, 'fb_memory_usage') ?? at(owner, 'memory_usage');
  const size = (tag: string): number | null => parseToolSize(at(usage, tag), 'MiB', `the memory's <${tag}>`);
  return { totalBytes: size('total'), reservedBytes: size('reserved'), otherProcessBytes: size('used') };
}

function readHolder(process: unknown): Partial<Holder> {
  const [pid, type, name, size] = ['pid', 'type', 'process_name', 'used_memory'].map((tag) => at(process, tag));
  return nvidiaHolder({ pid, type, name, size });
}
