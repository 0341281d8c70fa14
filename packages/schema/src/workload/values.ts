import { closest, distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { InputError } from '../errors.ts';
import { formatNumber, parseSize } from '../units.ts';
import { TYPE_ALIASES } from './types.ts';

const MAX_QUOTED_LENGTH = 60;
/** Far above any size, count or shape. It bounds the work of the patterns that read them. */
const MAX_FIELD_LENGTH = 200;

export function quoted(value: unknown): string {
  if (value === null) return 'an empty value';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  const text = String(value);
  return `"${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text}"`;
}

function plainSpelling(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}

/** The nearest choice where one is near, else all of them. */
export function suggestion(typed: string, choices: readonly string[]): string {
  const word = plainSpelling(typed.slice(0, MAX_QUOTED_LENGTH));
  const spellings = choices.map(plainSpelling);
  const nearest = closest(word, spellings);
  const isNear =
    distance(word, nearest) <= Math.max(1, nearest.length / 3) || (word.length > 3 && nearest.includes(word));
  const completion = word.length > 3 ? spellings.find((spelling) => spelling.startsWith(word)) : undefined;
  // Two swapped letters count as two edits, which is too far for a short word.
  const letters = (text: string): string => [...text].sort().join('');
  const swapped = spellings.find((spelling) => letters(spelling) === letters(word));
  const meant = swapped ?? (isNear ? nearest : completion);
  return meant ? `Did you mean "${choices[spellings.indexOf(meant)]}"?` : `Use one of ${choices.join(', ')}.`;
}

/** A field read by a function that throws InputError. */
export function field<Value>(read: (value: unknown) => Value, maxLength = MAX_FIELD_LENGTH): z.ZodType<Value> {
  return z.unknown().transform((value, context) => {
    try {
      if (value === undefined) throw new InputError('this is missing, and has no default.');
      if (typeof value === 'string' && value.trim().length > maxLength) {
        throw new InputError(`this is too long: the limit is ${maxLength} characters.`);
      }
      return read(value);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  });
}

/** A mapping whose unknown keys are errors that suggest a known one. */
export function mapping<Shape extends z.ZodRawShape>(
  shape: Shape,
  example: string,
): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `unknown key. ${suggestion(String(issue.keys[0]), Object.keys(shape))}`
        : `expected keys and values, as in ${example}, but found ${quoted(issue.input)}.`,
  });
}

export function choiceField<Choice extends string>(choices: readonly Choice[], kind: string): z.ZodType<Choice> {
  return field((value) => {
    const typed = typeof value === 'string' ? plainSpelling(value) : '';
    const choice = choices.find((name) => plainSpelling(name) === (TYPE_ALIASES.get(typed) ?? typed));
    if (choice) return choice;
    throw new InputError(`${quoted(value)} is not ${kind}. ${suggestion(typed, choices)}`);
  });
}

/** Digits alone, or in threes, as in 32,768. */
const WHOLE_NUMBER = /^(\d+|[1-9]\d{0,2}([,_' \u00a0\u202f]\d{3})+)$/;

export function readCount(value: unknown, max: number): number {
  const isDigits = typeof value === 'string' && WHOLE_NUMBER.test(value.trim());
  const count = isDigits ? Number(value.replace(/\D/g, '')) : value;
  if (typeof count === 'number' && count > max) {
    throw new InputError(`${quoted(value)} is too large: the limit is ${formatNumber(max)}.`);
  }
  if (typeof count === 'number' && Number.isInteger(count) && count >= 1) return count;
  throw new InputError(`${quoted(value)} is not a count. Write a whole number from 1 up, in digits alone.`);
}

export function countUpTo(max: number): z.ZodType<number> {
  return field((value) => readCount(value, max));
}

const MAX_TOKENS = 1e9;

/** A model's "32k" is 32,768 tokens. */
export const tokensField = field((value) => {
  const typed = typeof value === 'string' ? value.trim().replace(/ ?tokens$/i, '') : value;
  const [, digits, suffix] = /^(\d+(?:\.\d)?) ?([km])$/i.exec(String(typed)) ?? [];
  if (!suffix) return readCount(typed, MAX_TOKENS);
  return readCount(Math.round(Number(digits) * (suffix.toLowerCase() === 'k' ? 2 ** 10 : 2 ** 20)), MAX_TOKENS);
});

export const fractionField = field((value) => {
  const [, digits = 'none', percent] = /^((?:\d*[.,])?\d+) ?(%)?$/.exec(String(value).trim()) ?? [];
  const fraction = Number(digits.replace(',', '.')) / (percent ? 100 : 1);
  if (fraction > 0 && fraction <= 1) return fraction;
  throw new InputError(`${quoted(value)} is not a share of the card. Write 0.9 or 90%.`);
});

export const sizeField = field((value) => {
  if (typeof value === 'string' || typeof value === 'number') return parseSize(String(value));
  throw new InputError(`${quoted(value)} is not a size. Write 512MiB, 1.5 GB or 2GiB.`);
});

export const switchField = field((value) => {
  const typed = String(value).toLowerCase();
  if (['true', 'yes', 'false', 'no'].includes(typed)) return typed === 'true' || typed === 'yes';
  throw new InputError(`${quoted(value)} is neither true nor false.`);
});

export function textUpTo(maxLength: number): z.ZodType<string> {
  return field((value) => {
    const text = typeof value === 'object' ? '' : String(value).trim();
    if (text === '') throw new InputError(`expected some text, but found ${quoted(value)}.`);
    return text;
  }, maxLength);
}

/** "7,000" could be one side or two, unless every comma of the text is a bare one between sides. */
export function refuseGroupedDigits(text: string): void {
  const grouped = /\b\d{1,2},\d{3}\b/.exec(text)?.[0];
  if (grouped && /,\s|,0|[x×*^]|\b1,/i.test(text)) {
    throw new InputError(
      `"${grouped}" could be one side or two. Write ${grouped.replace(',', '')} or ${grouped.replace(',', ', ')}.`,
    );
  }
}

const MAX_DIMENSIONS = 6;

function sidesOf(value: unknown): unknown[] {
  if (typeof value !== 'string') return Array.isArray(value) ? value : [value];
  refuseGroupedDigits(value);
  const text = value.replace(/^\s*\[|\]\s*$/g, '').trim();
  const [, side, power] = /^(\d+) ?\^ ?([1-6])$/.exec(text.replace('²', '^2').replace('³', '^3')) ?? [];
  if (power) return Array(Number(power)).fill(side);
  if (!/^[\d\s]+$/.test(text)) return text.split(/[x×*,;]| by /i);
  if (/\s0\d\d\b|^\d\s\d{3}$/.test(text)) {
    throw new InputError(
      `${quoted(text)} could be one side or several. Put an x between sides, and no space within one.`,
    );
  }
  return text.split(/\s+/);
}

/** `[512, 512, 512]`, `512x512x512`, `512 512 512` or `512^3`. */
export const shapeField = field((value) => {
  const sides = sidesOf(value);
  if (sides.length === 0 || sides.length > MAX_DIMENSIONS) {
    throw new InputError(`give 1 to ${MAX_DIMENSIONS} sides, as in [512, 512, 512].`);
  }
  return sides.map((side) => readCount(side, Number.MAX_SAFE_INTEGER));
});

const PARAMETER_SCALES: Record<string, number> = {
  m: 1e6,
  million: 1e6,
  b: 1e9,
  bn: 1e9,
  billion: 1e9,
  t: 1e12,
  trillion: 1e12,
};
const MIN_PARAMETERS = 1e4;
const MAX_PARAMETERS = 1e15;

export const parametersField = field((value) => {
  const typed = String(value)
    .trim()
    .toLowerCase()
    .replace(/ ?param(eter)?s$/, '');
  const ungrouped = WHOLE_NUMBER.test(typed) ? typed.replace(/\D/g, '') : typed;
  const [, digits, suffix = ''] = /^(\d+(?:\.\d+)?(?:e\d+)?) ?([mbt]|bn|[mb]illion|trillion)?$/.exec(ungrouped) ?? [];
  const count = Math.round(Number(digits) * (PARAMETER_SCALES[suffix] ?? 1));
  if (count >= MIN_PARAMETERS && count <= MAX_PARAMETERS) return count;
  throw new InputError(`${quoted(value)} is not a model's parameter count. Write 350M, 7B or 1.5T.`);
});
