import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/**
 * The text of every file and body that a user supplies: UTF-8, or what its byte-order mark says, since Windows
 * PowerShell's > writes UTF-16. This is the "decode" of the WHATWG Encoding Standard.
 */
export function decodeText(bytes: Uint8Array | ArrayBuffer): string {
  return legacyHookDecode(bytes);
}
