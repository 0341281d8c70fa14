import quickselect from 'quickselect';

export interface Summary {
  count: number;
  median: number;
  min: number;
  max: number;
}

/** Null where there is nothing to sum up. */
export function summarize(values: number[]): Summary | null {
  return summarizeInPlace(new Float64Array(values));
}

/** It reorders the values. */
export function summarizeInPlace(values: Float64Array): Summary | null {
  const count = values.length;
  if (count === 0) return null;
  let min = Infinity;
  let max = -Infinity;
  // An iterator would box each value, which doubles the garbage of a comparison.
  for (let index = 0; index < count; index++) {
    const value = values[index] as number;
    if (value >= min && value <= max) continue;
    min = Math.min(min, value);
    max = Math.max(max, value);
  }
  // Memory is exact, so most of a cohort's sizes are all one value.
  if (min === max) return { count, median: min, min, max };
  const high = selectRank(values, count >> 1);
  // The smaller half now comes first, so of an even count the other middle value is the largest there.
  let low = count % 2 === 1 ? high : min;
  for (let index = 0; index < count >> 1 && low < high; index++) low = Math.max(low, values[index] as number);
  return { count, median: (low + high) / 2, min, max };
}

/** What a sort would put at this index, in a quarter of the time. It reorders the values. */
export function selectRank(values: Float64Array, rank: number): number {
  // It only reads and swaps by index, although its type asks for an array.
  quickselect(values as unknown as number[], rank);
  return values[rank] as number;
}

export function medianOf(values: number[]): number {
  return summarize(values)?.median ?? Number.NaN;
}

export function knownValues<Item>(items: Item[], read: (item: Item) => number | null): number[] {
  const values: number[] = [];
  for (const item of items) {
    const value = read(item);
    if (value !== null) values.push(value);
  }
  return values;
}
