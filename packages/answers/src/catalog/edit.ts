import { type CardEntry, type Catalog, cardId, cardsSpelled, vendorOfName } from '@tare/catalog';
import { formatNumber, InputError } from '@tare/schema';
import { deleteCardEntry, readCardEntries, readCatalog, type Store, writeCardEntry } from '@tare/store';
import { FieldError, parseCardFields } from './card-fields.ts';

/** As many as one file may hold, so that whatever a team has entered can be exported and loaded again. */
export const MAX_ENTRIES = 10_000;

export type CardChanges = Omit<CardEntry, 'id'>;

/** One transaction over the team's entries. It reads them once, however many it writes. */
export interface EntriesEdit {
  store: Store;
  /** As it was when the edit began. */
  catalog: Catalog;
  /** By card id, with this edit's changes. */
  entries: Map<string, CardEntry>;
  /** The id of the card that each name and each alias of the team's, in lower case, belongs to now. */
  idOfName: Map<string, string>;
  idOfAlias: Map<string, string>;
}

export function editEntries<Result>(store: Store, change: (edit: EntriesEdit) => Result): Result {
  return store.transaction(() => {
    const entries = new Map(readCardEntries(store).map((entry) => [entry.id, entry]));
    const catalog = readCatalog(store);
    const idOfName = new Map(catalog.cards.map(({ id, name }) => [name.toLowerCase(), id]));
    const idOfAlias = new Map(
      [...entries.values()].flatMap(({ id, aliases }) => aliases.map((alias) => [alias.toLowerCase(), id])),
    );
    return change({ store, catalog, entries, idOfName, idOfAlias });
  });
}

export function blankEntry(id: string): CardEntry {
  return { id, ...parseCardFields({}) };
}

/** Adds a card of the team's own, and gives its id. */
export function addEntry(edit: EntriesEdit, changes: CardChanges, id: string = cardId(changes.name ?? '')): string {
  const { name, vendor } = changes;
  if (name === null || id === '') throw new FieldError('name', 'a new card needs a name with a letter or digit in it');
  // A card that was renamed has an id of its own, and may go by any name that is free.
  const spellings = cardId(name) === id ? [name, id] : [id];
  const [existing] = spellings.flatMap((text) => cardsSpelled(edit.catalog, text));
  if (existing) {
    throw new FieldError('name', `the catalogue already has ${existing.name}. For a variant, end the name in its size`);
  }
  writeEntry(edit, { ...changes, id, vendor: vendor ?? vendorOfName(name) });
  return id;
}

/** Changes the fields that are given, and adds to the aliases. */
export function amendEntry(edit: EntriesEdit, id: string, changes: CardChanges): void {
  const entry = edit.entries.get(id) ?? blankEntry(id);
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== null));
  writeEntry(edit, { ...entry, ...given, aliases: [...entry.aliases, ...changes.aliases] });
}

export function writeEntry(edit: EntriesEdit, entry: CardEntry): void {
  const card = edit.catalog.byId.get(entry.id);
  const isOwn = card === undefined || card.origin === 'team';
  if (isOwn && (entry.name === null || entry.advertisedBytes === null)) {
    throw new FieldError(
      entry.name === null ? 'name' : 'memory',
      'a card that is not built in needs a name and its memory, such as 24 GB',
    );
  }
  if (edit.entries.size >= MAX_ENTRIES && !edit.entries.has(entry.id)) {
    throw new InputError(`a team may have entries for up to ${formatNumber(MAX_ENTRIES)} cards: remove some first`);
  }
  claimName(edit, entry);
  // Devices that matched a card of the team's by its name must still match after it is renamed.
  const formerName = isOwn && card && cardId(card.name) !== cardId(entry.name ?? '') ? [card.name] : [];
  const aliases = [...new Set([...entry.aliases, ...formerName])];
  claimAliases(edit, entry.id, aliases);
  saveOrDrop(edit, { ...entry, aliases });
}

function claimName({ catalog, entries, idOfName }: EntriesEdit, { id, name }: CardEntry): void {
  if (name === null) return;
  const nameOf = (card: string): string | undefined => entries.get(card)?.name ?? catalog.byId.get(card)?.name;
  const holderId = idOfName.get(name.toLowerCase()) ?? id;
  if (holderId !== id) throw new FieldError('name', `another card is already called ${nameOf(holderId)}`);
  idOfName.delete(nameOf(id)?.toLowerCase() ?? '');
  idOfName.set(name.toLowerCase(), id);
}

/** A name means one card, so giving it to another takes it from the first. */
function claimAliases(edit: EntriesEdit, takerId: string, aliases: string[]): void {
  for (const taken of aliases.map((alias) => alias.toLowerCase())) {
    const holder = edit.entries.get(edit.idOfAlias.get(taken) ?? takerId);
    edit.idOfAlias.set(taken, takerId);
    if (!holder || holder.id === takerId) continue;
    saveOrDrop(edit, { ...holder, aliases: holder.aliases.filter((alias) => alias.toLowerCase() !== taken) });
  }
}

function saveOrDrop({ store, entries }: EntriesEdit, entry: CardEntry): void {
  const { id, aliases, ...figures } = entry;
  entries.set(id, entry);
  const isEmpty = aliases.length === 0 && Object.values(figures).every((value) => value === null);
  if (isEmpty) deleteCardEntry(store, id);
  else writeCardEntry(store, entry);
}
