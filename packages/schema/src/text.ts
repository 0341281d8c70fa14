import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/**
 * The text of every file and body that a user supplies: UTF-8, or what its byte-order mark says, since Windows
 * PowerShell's > writes UTF-16. This is the "decode" of the WHATWG Encoding Standard.
 */
export function decodeText(bytes: Uint8Array | ArrayBuffer): string {
  return legacyHookDecode(bytes);
}

/** Text that was copied from a chat or an issue keeps its fences. Their lines stay, so that a message counts right. */
export function withoutCodeFences(text: string): string {
  return text.replace(/(?<=^|\n)```\w*(?=\r?\n|$)/g, '');
}
