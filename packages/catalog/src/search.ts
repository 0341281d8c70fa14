import { GiB } from '@tare/schema';
import type { Card } from './card.ts';
import { hasSize } from './identify.ts';
import { readSpelling, vendorOfName } from './spelling.ts';
import { isBrand, readTypedName, type TypedName, wordsOf } from './typed-name.ts';

/** Best first: the text is the card's name, is whole words of it, or only begins some of them. */
const GRADES = ['name', 'words', 'start'] as const;
export type Grade = (typeof GRADES)[number];

/** Words of a name that people leave out, and that tell no two cards apart. */
const OFTEN_LEFT_OUT = new Set('rtx gtx rx arc ai data center blackwell gpu one die or'.split(' '));

interface Name {
  words: string[];
  /** The places of the words that a text must have to be this name. */
  telling: number[];
  key: string;
}

interface Searchable {
  names: Name[];
  /** Facts that can narrow a search, though the name lacks them. */
  traits: string[];
  /** All of these without their spaces, which rules most cards out at once. */
  letters: string;
}

/** "RTX 6000" is said of three generations, so the Quadro's own word is needed to mean it. */
const NEEDS_BRAND = /\bQuadro RTX\b/;

function readName(name: string, card: Card): Name {
  // A driver's name for two models, as in "MI50/MI60", must not make one of them answer to the other.
  const words = name !== card.name && name.includes('/') ? [] : wordsOf(name);
  const isLeftOut = (word: string): boolean =>
    OFTEN_LEFT_OUT.has(word) ||
    (isBrand(word) && !(word === 'quadro' && NEEDS_BRAND.test(name))) ||
    (word === 'pro' && (card.vendor === 'amd' || card.vendor === 'intel')) ||
    (word === 'workstation' && words.includes('maxq'));
  const telling = words.flatMap((word, at) => (isLeftOut(word) ? [] : [at]));
  return { words, telling, key: readSpelling(name).key };
}

const searchables = new WeakMap<Card, Searchable>();

function searchableOf(card: Card): Searchable {
  const known = searchables.get(card);
  if (known) return known;
  const { vendor, memoryType, architecture, segment, formFactor } = card;
  const moduleSocket = vendor === 'nvidia' ? 'sxm' : 'oam';
  const socket = formFactor === 'module' ? moduleSocket : formFactor === 'pcie' && 'pcie';
  const use = segment === 'laptop' ? 'maxq' : segment === 'desktop' && segment;
  const names = [card.name, ...card.aliases].map((name) => readName(name, card));
  const facts = [vendor, memoryType, architecture, socket, use, card.advertisedBytes / GiB];
  const traits = wordsOf(facts.filter(Boolean).join(' '));
  const searchable = { names, traits, letters: [...names.flatMap(({ words }) => words), ...traits].join('') };
  searchables.set(card, searchable);
  return searchable;
}

/** The places of the words that `typed` is, or begins, with the spaces left out. */
function placesOf(typed: string, words: string[], isWhole: boolean): number[] | null {
  for (const [start, first] of words.entries()) {
    // A model's number is also given without its letters, as in "6000" for the A6000.
    let joined = isWhole || !/^\d{3}/.test(typed) ? first : first.replace(/^\p{L}+/u, '');
    if (joined[0] !== typed[0]) continue;
    const places = [start];
    while (joined.length < typed.length && start + places.length < words.length) {
      joined += words[start + places.length];
      places.push(start + places.length);
    }
    if (isWhole ? joined === typed : joined.startsWith(typed)) return places;
  }
  return null;
}

function gradeName({ words, telling }: Omit<Name, 'key'>, typed: TypedName, traits: string[]): Grade | null {
  const found = new Set(typed.spareWords.map((word) => words.indexOf(word)));
  let isWhole = true;
  for (let at = 0; at < typed.words.length; at++) {
    const [word = '', next] = typed.words.slice(at, at + 2);
    // A space too many, as in "MI 300X".
    const pair = next ? placesOf(word + next, words, true) : null;
    if (pair) at++;
    const places = pair ?? placesOf(word, words, true) ?? (traits.includes(word) ? [] : null);
    if (!places && !placesOf(word, words, false)) return null;
    isWhole &&= places !== null;
    for (const place of places ?? []) found.add(place);
  }
  if (!isWhole) return 'start';
  return telling.length > 0 && telling.every((place) => found.has(place)) ? 'name' : 'words';
}

export function gradeCard(card: Card, typed: TypedName): Grade | null {
  const { families, sizeBytes, spelling, vendor } = typed;
  if (!hasSize(card, sizeBytes) || (vendor !== null && card.vendor !== null && vendor !== card.vendor)) return null;
  const { names, traits, letters } = searchableOf(card);
  if (names.some(({ key }) => key !== '' && key === spelling.key) && isSpelled(card, typed)) return 'name';
  if (!typed.words.every((word) => letters.includes(word))) return null;
  // A renamed card keeps its former name among its aliases.
  if (!families.every((family) => [card.name, ...card.aliases].some((name) => family.test(name)))) return null;
  const grades = names.map((name) => gradeName(name, typed, traits));
  return GRADES.find((grade) => grades.includes(grade)) ?? null;
}

/** Whether a text with the card's key means it. */
export function isSpelled(card: Card, { spareWords }: TypedName): boolean {
  return !NEEDS_BRAND.test(card.name) || spareWords.includes('quadro');
}

/** The cards of each grade, best first. */
function gradeCards(cards: Card[], text: string): Card[][] {
  const typed = readTypedName(text);
  if (typed.words.length + typed.families.length === 0 && typed.sizeBytes === null) return [];
  const grades = cards.map((card) => gradeCard(card, typed));
  const [named = [], worded = [], begun = []] = GRADES.map((grade) => cards.filter((_, at) => grades[at] === grade));
  // That Apple's M4 begins the Tesla M40 is chance.
  const vendors = new Set([...named, ...worded].map(({ vendor }) => vendor));
  return [named, worded, begun.filter(({ vendor }) => vendors.size === 0 || vendor === null || vendors.has(vendor))];
}

/** The cards that a text may be about, best first. */
export function searchCards(cards: Card[], text: string): Card[] {
  return text.trim() === '' ? cards.slice() : gradeCards(cards, text).flat();
}

/** Those of `searchCards` that match equally best: the L4 for "L4", and each H100 for "H100". */
export function bestCards(cards: Card[], text: string): Card[] {
  return gradeCards(cards, text).find((graded) => graded.length > 0) ?? [];
}

/** As `searchCards` decides, for a device that has only a name. Its size, where that is known, must be the typed one. */
export function nameMatches(name: string, text: string, sizeBytes: number | null = null): boolean {
  const typed = readTypedName(text);
  const sizesInName = [...name.matchAll(/(\d+) ?gi?b\b/gi)].map(([, size]) => Number(size) * GiB);
  const sizes = sizeBytes === null ? sizesInName : [sizeBytes];
  const ownVendor = vendorOfName(name);
  if (typed.sizeBytes !== null && !sizes.includes(typed.sizeBytes)) return false;
  if (typed.vendor !== null && ownVendor !== null && typed.vendor !== ownVendor) return false;
  if (!typed.families.every((family) => family.test(name))) return false;
  return gradeName({ words: wordsOf(name), telling: [] }, typed, []) !== null;
}
