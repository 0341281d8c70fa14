import { mostCardsFor, type Workload } from '@tare/schema';
import { largestPassing } from './bisect.ts';
import type { CardMemory } from './card-memory.ts';
import { smoothAtMost } from './fft.ts';
import { product } from './range.ts';
import { holds, judge } from './verdict.ts';

export function holdsOn(workload: Workload, cardMemory: CardMemory): boolean {
  return holds(judge(workload, cardMemory).verdict);
}

/** The grid's proportions with another longest side. A side of 1 is no dimension, and stays 1. */
function scaled(grid: number[], longestSide: number): number[] {
  const longest = Math.max(...grid);
  const scale = (side: number): number => Math.max(1, Math.round((side / longest) * longestSide));
  return grid.map((side) => (side === 1 && longest > 1 ? 1 : scale(side)));
}

/** The largest grid of the same proportions that is sure to hold. Null where none is, or nothing depends on it. */
export function largestGrid(workload: Workload, cardMemory: CardMemory): number[] | null {
  const { grid, fft, arrays } = workload;
  const hasGridFft = fft !== undefined && fft.shape === undefined;
  if (!grid || !(hasGridFft || arrays.some((array) => array.type))) return null;

  // The searches meet the same grids again and again, since many sides round down to one smooth side.
  const tried = new Map<string, boolean>();
  const passes = (candidate: number[]): boolean => {
    const key = candidate.join();
    const doesHold = tried.get(key) ?? holdsOn({ ...workload, grid: candidate }, cardMemory);
    tried.set(key, doesHold);
    return doesHold;
  };
  const divides = (candidate: number[]): boolean =>
    typeof workload.cards !== 'number' || workload.cards <= mostCardsFor({ ...workload, grid: candidate });
  const search = (gridOf: (side: number) => number[]): number[] =>
    gridOf(
      Math.max(
        1,
        largestPassing((side) => passes(gridOf(side)), Number.MAX_SAFE_INTEGER - 1),
      ),
    );

  const candidates = [search((side) => scaled(grid, side))];
  if (hasGridFft) {
    // An FFT's need does not rise steadily: smooth sides and measured shapes reach past their neighbours.
    const measured = (cardMemory.costs.fft?.plans ?? []).map(({ shape }) => shape);
    candidates.push(
      grid,
      search((side) => scaled(grid, side).map(smoothAtMost)),
      ...measured.filter((shape) => String(shape) === String(scaled(grid, Math.max(...shape)))),
    );
  }
  return (
    candidates
      .filter(passes)
      .filter(divides)
      .sort((a, b) => product(b) - product(a))[0] ?? null
  );
}
