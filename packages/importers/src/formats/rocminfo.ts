import { InputError } from '@tare/schema';
import type { DumpedDevice } from '../dump.ts';
import { blocksOf, firstFields } from '../pasted/lines.ts';
import { readRuns } from '../pasted/repeats.ts';
import type { TextFormat } from '../pasted/sections.ts';
import { hexIdOf, knownText, parseCount, parseSizeWithUnit, pciAddressAt, pciIdOf } from '../values.ts';
import { AMD_VENDOR_ID, amdKind } from './amd.ts';

/** Markdown takes the stars around it for emphasis, or joins them to it. */
const AGENT_LINE = /^Agent (\d+)[* ]*$/i;

export const rocminfo: TextFormat = {
  name: 'rocminfo',
  banner: /^(ROCk module .{0,40}is loaded|HSA System Attributes|HSA Agents)$/i,
  sign: AGENT_LINE,
  read: (sections, warn) => readRuns(sections, ({ lines }) => blocksOf(lines, AGENT_LINE).flatMap(readAgent), warn),
};

/** rocminfo repeats each number in hex, as in `12566528(0xbfc000) KB`. */
const withoutHex = (value: string | undefined): string | undefined => value?.replace(/\(0x[\da-f]{1,16}\)/i, '');

/** The other agents are CPUs and NPUs. */
function readAgent(lines: string[]): DumpedDevice[] {
  const index = AGENT_LINE.exec(lines[0] ?? '')?.[1];
  const fields = firstFields(lines);
  const target = knownText(fields.get('name'));
  const type = fields.get('device type');
  if (!(type === undefined ? /^gfx/i.test(target ?? '') : /^gpu$/i.test(type))) return [];
  // The global pools are views of the same memory, so they are never added.
  const pools = blocksOf(lines, /^Segment:/i).filter(([segment]) => /global/i.test(segment ?? ''));
  const pool = pools.find(([segment]) => /coarse/i.test(segment ?? '')) ?? pools[0] ?? [];
  const totalBytes = parseSizeWithUnit(withoutHex(firstFields(pool).get('size')), `agent ${index}'s pool`);
  if (totalBytes === null) throw new InputError(`agent ${index} has no memory pool: is rocminfo's output cut short?`);
  const bdf = parseCount(fields.get('bdfid'));
  const pciAddress = bdf === null ? null : pciAddressAt(0, bdf >> 8, (bdf >> 3) & 31, bdf & 7);
  return [
    {
      uuid: knownText(fields.get('uuid')),
      position: `${index} ${pciAddress}`,
      // Under WSL it gives no address.
      host: { os: pciAddress && 'linux' },
      device: {
        name: knownText(fields.get('marketing name')) ?? target,
        vendor: 'amd',
        // HSA_OVERRIDE_GFX_VERSION makes an APU pass for another target.
        kind: /apu/i.test(fields.get('memory properties') ?? '') ? 'integrated' : amdKind(target),
        pciAddress,
        pciId: pciIdOf(AMD_VENDOR_ID, hexIdOf(withoutHex(fields.get('chip id')))),
        computeUnits: parseCount(fields.get('compute unit')),
      },
      memory: { totalBytes },
    },
  ];
}
