// Reads the options that a user types, such as "2 x H200 NVL".
import { type Catalog, cardId, findCards } from '@tare/catalog';
import { InputError } from '@tare/schema';
import type { Estimator } from '../estimate/estimator.ts';
import type { Candidate } from '../fit/candidates.ts';
import { cardsNamed } from '../fit/card-filter.ts';
import { modelKeyOf, modelNameOf } from './models.ts';
import { MAX_OPTION_CARDS } from './query.ts';

const MAX_ENTRIES = 40;
const MAX_ENTRY_LENGTH = 200;
const MOST_MATCHES = 12;

export interface TypedOption {
  name: string;
  /** Null for the fewest that hold the jobs. */
  count: number | null;
}

/** An X that is part of a name, as in "7900 XTX", "RX 9070 XT" or "MI300X", gives no count. */
const COUNT_FIRST = [/^(\d+) ?[×*] ?(.+)$/, /^(\d+) ?x (.+)$/i, /^(\d{1,2}) ?x(.+)$/i, /^(\d{1,2}) (?!Gi?B\b)(.+)$/i];
const COUNT_LAST = /^(.+?)(?: x| ?[×*]) ?(\d+)$/i;

const COUNT_WORDS = new Map([
  ['a', '1'],
  ['an', '1'],
  ...'one two three four five six seven eight'.split(' ').map((word, index) => [word, `${index + 1}`] as const),
]);

export function parseOption(typed: string): TypedOption {
  const text = typed
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^(?:[-•] |and |or )/i, '')
    .replace(/^[a-z]+(?= )/i, (word) => COUNT_WORDS.get(word.toLowerCase()) ?? word);
  const first = COUNT_FIRST.map((pattern) => pattern.exec(text)).find(Boolean);
  const last = COUNT_LAST.exec(text);
  const [digits, name = text] = first ? [first[1], first[2]] : [last?.[2], last?.[1]];
  if (cardId(name) === '' || /^\d+ ?[x×*]$/i.test(text)) throw new InputError(`"${text}" names no card`);
  const count = digits === undefined ? null : Number(digits);
  if (count !== null && (count < 1 || count > MAX_OPTION_CARDS)) {
    throw new InputError(`"${text}": an option has from 1 to ${MAX_OPTION_CARDS} cards`);
  }
  return { name, count };
}

/** One on a line, or several with commas, semicolons or "and". A few names have a comma of their own. */
function splitEntries(texts: string[], catalog: Catalog): string[] {
  const lines = texts.flatMap((text) => text.split(/[\r\n;]/)).filter((line) => line.trim() !== '');
  const entries = lines.slice(0, MAX_ENTRIES + 1).flatMap((line) => {
    if (line.length > MAX_ENTRY_LENGTH) throw new InputError(`a line has at most ${MAX_ENTRY_LENGTH} characters`);
    const isOneName = catalog.cards.some(({ name }) => name.includes(',') && cardId(line).includes(cardId(name)));
    return isOneName ? line : line.split(/,(?!\s*one (?:die|GPU)\b)| and /i).filter((part) => part.trim() !== '');
  });
  if (entries.length > MAX_ENTRIES) throw new InputError(`a shortlist has at most ${MAX_ENTRIES} options`);
  return entries;
}

/** "L4" is a word of "NVIDIA L4", and only the start of one in "NVIDIA L40S". */
function hasWholeWords(name: string, text: string): boolean {
  const words = new Set(cardId(name).split('-'));
  return cardId(text)
    .split('-')
    .every((word) => words.has(word));
}

function modelsNamed(models: Candidate[], text: string, estimator: Estimator): Candidate[] {
  const [only, second] = findCards(estimator.catalog, text);
  // Among desktop cards "RTX 4090" is a whole name. Among the others, "H200" may well mean the H200 NVL.
  const isWholeName = (model: Candidate): boolean =>
    [modelKeyOf(model), modelNameOf(model)].some((name) => cardId(name) === cardId(text)) ||
    (!second && only?.segment === 'desktop' && model.card?.id === only.id && only.id.endsWith(cardId(text)));
  const whole = models.filter(isWholeName);
  if (whole.length > 0) return whole;
  const matches = cardsNamed(models, text, estimator);
  const byWords = matches.filter((model) => hasWholeWords(modelNameOf(model), text));
  return byWords.length > 0 ? byWords : matches;
}

export interface Shortlist {
  options: { key: string; count: number | null }[];
  /** Says which names were open. */
  notes: string[];
}

export function readShortlist(texts: string[], models: Candidate[], estimator: Estimator): Shortlist {
  const shortlist: Shortlist = { options: [], notes: [] };
  for (const { name, count } of splitEntries(texts, estimator.catalog).map(parseOption)) {
    const matches = modelsNamed(models, name, estimator);
    if (matches.length > MOST_MATCHES) {
      const examples = matches.slice(0, 3).map(modelNameOf).join('; ');
      throw new InputError(`"${name}" can be any of ${matches.length} models, such as ${examples}. Say which.`);
    }
    if (matches.length > 1)
      shortlist.notes.push(`“${name}” can be any of ${matches.length} models, so each is an option.`);
    shortlist.options.push(...matches.map((model) => ({ key: modelKeyOf(model), count })));
  }
  return shortlist;
}
