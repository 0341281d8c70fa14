const LEAST_CHARACTERS = 4;

/** For a label with no room for an id: its end, with enough of it to tell the card from the others shown. */
export function shortId(id: string, shownIds: string[]): string {
  const others = shownIds.filter((other) => other !== id);
  for (let length = LEAST_CHARACTERS; length < id.length; length++) {
    const end = id.slice(-length);
    if (!others.some((other) => other.endsWith(end))) return `…${end}`;
  }
  return id;
}
