// Which card a row of a file is about: one that the catalogue has, or a new one.
import { type Card, cardId, cardsLikelyMeant, nearCards, vendorOfName } from '@tare/catalog';
import { formatNumber, GiB, InputError } from '@tare/schema';
import { parseCardFields } from './card-fields.ts';
import { type CardsRow, HEADINGS, type Layout } from './cards-columns.ts';
import { addEntry, amendEntry, type CardChanges, type EntriesEdit, writeEntry } from './edit.ts';
import { requireCard, WhichCardError } from './entries.ts';

const HOW_TO_ADD = `write yes under a heading "${HEADINGS.isNew[0]}"`;

function saysYes(cell = ''): boolean {
  if (/^(|n|no|false|0)$/i.test(cell)) return false;
  if (/^(y|yes|x|true|1)$/i.test(cell)) return true;
  throw new InputError(`"${cell.slice(0, 20)}" under "${HEADINGS.isNew[0]}" is neither yes nor no`);
}

export function applyRow(
  edit: EntriesEdit,
  row: CardsRow,
  named: Card[],
  changes: CardChanges,
  { isExport }: Layout,
): { id: string; isNew: boolean } {
  const { card: text = '' } = row;
  const { catalog } = edit;
  const { name, advertisedBytes } = changes;
  // An export's own cards come back as they were, whatever this release would take their names for.
  if (isExport && name !== null && advertisedBytes !== null && text === cardId(text) && !catalog.byId.has(text)) {
    writeEntry(edit, { ...changes, id: text });
    return { id: text, isNew: true };
  }
  const add = (): { id: string; isNew: boolean } => ({
    id: addEntry(edit, { ...changes, name: name ?? text }, cardId(text)),
    isNew: true,
  });
  if (saysYes(row.isNew) && named[0]?.origin !== 'team') return add();
  // The memory column picks among variants. It changes a built-in card's size only where the row gives its id.
  const sized = named.find((card) => card.advertisedBytes === advertisedBytes);
  const isCorrection = named.length === 1 && (named[0]?.id === text || named[0]?.origin === 'team');
  if (named.length === 0 && advertisedBytes !== null) {
    const meant = name === null ? cardsLikelyMeant(catalog, text, advertisedBytes) : [];
    if (meant.length > 0) throw new WhichCardError(text, meant, `. If it is a new card, ${HOW_TO_ADD}`);
    return add();
  }
  if (named.length === 0) {
    const near = nearCards(catalog, text);
    if (near.length > 0) throw new WhichCardError(text, near, '. If it is a new card, give its memory');
    throw new InputError(`the catalogue has no card "${text.slice(0, 200)}": give its memory to add it`);
  }
  if (advertisedBytes !== null && !sized && !isCorrection) {
    const sizes = named.map((card) => formatNumber(card.advertisedBytes / GiB, 3)).join(' or ');
    throw new InputError(
      `"${text}" has ${sizes} GB, not ${formatNumber(advertisedBytes / GiB, 3)}. For a variant, end the name in its size`,
    );
  }
  const card = sized ?? requireCard(catalog, text);
  const given = isExport || card.origin === 'team' ? changes : withSellerInNote(changes, row);
  amendEntry(edit, card.id, sized ? { ...given, advertisedBytes: null } : given);
  return { id: card.id, isNew: false };
}

/** In a list of quotes, "vendor" is who sells the card. Taken for its maker, it would cost an NVIDIA card its CUDA. */
function withSellerInNote(changes: CardChanges, { vendor = '' }: CardsRow): CardChanges {
  const seller = vendorOfName(vendor) === null ? vendor : '';
  const note = [seller, changes.quoteNote].filter(Boolean).join(': ');
  return { ...changes, vendor: null, quoteNote: parseCardFields({ note }).quoteNote };
}
