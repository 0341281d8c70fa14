import { readPlainText } from './text.ts';

/** @deprecated Use `readPlainText`. */
export const decodeText = readPlainText;
