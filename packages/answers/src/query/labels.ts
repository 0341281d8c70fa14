import { InputError } from '@tare/schema';

const KEY = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,62}$/u;
const MAX_VALUE_LENGTH = 200;

export type Label = [key: string, value: string];

/** A key has no letter case, and a value is kept as it is typed. */
export function checkLabel([typedKey, typedValue]: Label): Label {
  const key = typedKey.trim().toLowerCase();
  const value = typedValue.trim();
  const typed = JSON.stringify(`${typedKey}=${typedValue}`.slice(0, 80));
  if (!KEY.test(key)) throw new InputError(`${typed}: a label's key is up to 63 letters, digits, ".", "-" and "_"`);
  if (value.length > MAX_VALUE_LENGTH || /\p{Cc}/u.test(value)) {
    throw new InputError(`${typed}: a label's value is one line of up to ${MAX_VALUE_LENGTH} characters`);
  }
  return [key, value];
}

export function parseLabel(text: string): Label {
  const at = text.indexOf('=');
  if (at < 0)
    throw new InputError(`${JSON.stringify(text.slice(0, 80))} is not a label: write KEY=VALUE, as in room=B12`);
  return checkLabel([text.slice(0, at), text.slice(at + 1)]);
}
