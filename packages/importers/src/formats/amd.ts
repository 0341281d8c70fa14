import type { DeviceInfo } from '@tare/schema';
import { knownText } from '../values.ts';

export const AMD_VENDOR_ID = '1002';

/** The first that is a name. Where AMD's tools cannot look one up, they print a hex id in its place. */
export function amdName(...candidates: unknown[]): string | null {
  return candidates.map(knownText).find((name) => name !== null && !/^0x[\da-f]+$/i.test(name)) ?? null;
}

/** The targets of AMD's APUs, from LLVM's list of AMDGPU processors. */
const APU_TARGET = /^gfx(90[29c]|1013|103[3567]|1103|115\d)$/i;

export function amdKind(target: unknown): DeviceInfo['kind'] {
  const text = knownText(target);
  if (text === null) return null;
  return APU_TARGET.test(text) ? 'integrated' : 'discrete';
}
